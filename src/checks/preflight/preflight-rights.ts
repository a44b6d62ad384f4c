import { defineCheck, fromProbe, type View } from '../../engine/index.ts';
import { Namespace } from '../../k8s/kinds/index.ts';
import type { Right } from '../../k8s/probes/helm.ts';
import { listOf } from '../../text/index.ts';
import { callerLacks, describeRights, grantToCaller, wholeCluster } from '../../facts/rights.ts';
import { failedLine, passed, untestedLine, type Line } from './lib/line.ts';
import { preflights, type Requirements } from './lib/requirements.ts';

/** What nearly every chart makes, and what Helm needs for its own records. */
function usualRights(view: View, namespace: string): Right[] {
  const made = ['deployments.apps', 'services', 'configmaps', 'secrets', 'serviceaccounts'];
  const isNew = view.optional(() => !view.get(Namespace, undefined, namespace));
  return [
    ...(isNew ? [{ verb: 'create', resource: 'namespaces' }] : []),
    ...made.map((resource) => ({ verb: 'create', resource, namespace })),
    ...['list', 'update'].map((verb) => ({ verb, resource: 'secrets', namespace })),
  ];
}

export function rightsLine(view: View, { namespace, rights: asked }: Requirements): Line {
  const lacking = callerLacks(view, asked ?? usualRights(view, namespace));
  if (!lacking) return untestedLine('not tested: see Skipped');
  const granted = asked ? listOf(asked.map(({ verb, resource }) => `${verb} ${resource}`)) : 'install a plain chart';
  if (lacking.length === 0) return passed(`you may ${granted}`);
  return failedLine(`you may not ${describeRights(lacking)}`, {
    object: wholeCluster(view),
    severity: 'error',
    confidence: asked ? 'confirmed' : 'likely',
    summary: `Some of what an install in ${namespace} does is forbidden for you`,
    evidence: [fromProbe(`The API server says that you may not ${describeRights(lacking)}`)],
    fixes: [grantToCaller(view, lacking)],
  });
}

export const rights = defineCheck({
  id: 'preflight-rights',
  title: 'You lack rights that the install needs',
  explanation:
    'The API server is asked about each --can. Without that flag: creating Deployments, Services, ConfigMaps, Secrets and service accounts in the namespace, listing and updating Secrets as Helm does, and creating the namespace if it is new.',
  subject: preflights,
  aspect: 'availability',
  run: (view, requirements) => rightsLine(view, requirements).fault,
});
