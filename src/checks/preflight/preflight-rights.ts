import { fromObject, fromProbe, refOf, type View } from '../../engine/index.ts';
import { kubectl } from '../../fixes/index.ts';
import { Namespace } from '../../k8s/kinds/index.ts';
import type { Right } from '../../k8s/probes/helm.ts';
import { listOf } from '../../text/index.ts';
import { callerLacks, describeRights, grantToCaller, wholeCluster } from '../helm/lib/rights.ts';
import { failed, passed, untested, type Item } from './lib/item.ts';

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

export const rights: Item = {
  label: 'Your rights',
  finding: {
    id: 'preflight-rights',
    title: 'You lack rights that the install needs',
    explanation:
      'The API server is asked about each --can. Without that flag: creating Deployments, Services, ConfigMaps, Secrets and service accounts in the namespace, listing and updating Secrets as Helm does, and creating the namespace if it is new.',
  },
  judge(view, { namespace, rights: asked }) {
    const lacking = callerLacks(view, asked ?? usualRights(view, namespace));
    if (!lacking) return untested('not tested: see Skipped');
    const granted = asked ? listOf(asked.map(({ verb, resource }) => `${verb} ${resource}`)) : 'install a plain chart';
    if (lacking.length === 0) return passed(`you may ${granted}`);
    return failed(`you may not ${describeRights(lacking)}`, {
      object: wholeCluster(view),
      severity: 'error',
      confidence: asked ? 'confirmed' : 'likely',
      summary: `You are forbidden some of what an install in ${namespace} does`,
      evidence: [fromProbe(`The API server says that you may not ${describeRights(lacking)}`)],
      fixes: [grantToCaller(view, lacking)],
    });
  },
};

export const namespace: Item = {
  label: 'Namespace',
  finding: {
    id: 'preflight-namespace',
    title: 'The namespace is being deleted',
    explanation: 'Nothing can be created in a namespace that is Terminating. One that does not exist yet is no fault.',
  },
  judge(view, { namespace: name }) {
    const found = view.get(Namespace, undefined, name);
    if (!found) return passed(`${name} does not exist yet: the install must create it`);
    if (!found.metadata.deletionTimestamp) return passed(`${name} exists`);
    return failed(`${name} is being deleted`, {
      object: refOf(found),
      severity: 'error',
      confidence: 'confirmed',
      summary: 'It is Terminating, so nothing can be created in it',
      evidence: [fromObject(`Its deletion began at ${found.metadata.deletionTimestamp}`)],
      fixes: [
        {
          summary: `Wait until it has gone; "kubectl doctor namespace/${name}" says what holds it`,
          risk: 'safe',
          commands: [kubectl(undefined, 'wait', '--for=delete', `namespace/${name}`, '--timeout=5m')],
        },
      ],
    });
  },
};
