import { create } from '../../actions/index.ts';
import { defineCheck, fromLog, fromProbe, ref, type ProposedFix, type View } from '../../engine/index.ts';
import { describeRights } from '../../facts/rights.ts';
import { isAskedAbout, tillerLacks, tillers } from '../../facts/subjects/tillers.ts';
import { accountOf, storageOf, type Tiller } from '../../k8s/helm/tiller.ts';
import { RoleBinding, ServiceAccount } from '../../k8s/kinds/index.ts';
import { podTarget } from '../../k8s/pods.ts';
import { podLog } from '../../k8s/probes/reads.ts';
import { clip } from '../../text/index.ts';

const OWN_ACCOUNT = 'tiller';

/** For a caller who may not review others' rights: tiller's last word on its storage. */
function loggedRefusal(view: View, { pod, container }: Tiller): string | undefined {
  const lines = pod && view.observe(podLog, { ...podTarget(pod), container: container?.name ?? '' })?.lines;
  const last = lines?.findLast((line) => line.includes('[storage'));
  return last && /(configmaps|secrets) is forbidden/.test(last) ? clip(last) : undefined;
}

function grant(view: View, tiller: Tiller): ProposedFix {
  const { namespace, workload, deployment } = tiller;
  const current = accountOf(tiller);
  const spare =
    current === OWN_ACCOUNT ? undefined : view.optional(() => view.get(ServiceAccount, namespace, OWN_ACCOUNT));
  const switchOver = { type: 'account' as const, target: workload, account: OWN_ACCOUNT };
  const change = `set serviceAccountName to ${OWN_ACCOUNT}`;
  if (deployment && spare && tillerLacks(view, tiller, OWN_ACCOUNT)?.length === 0) {
    const summary = `Run it as the service account "${OWN_ACCOUNT}", which has the rights`;
    return { summary, risk: 'disruptive', actions: [switchOver], change };
  }
  // Rights given to "default" would go to every pod that names no account.
  const needsOwn = current === 'default' && deployment !== undefined;
  const account = needsOwn ? OWN_ACCOUNT : current;
  const binding = [`${account}-admin`, '--clusterrole=admin', `--serviceaccount=${namespace}:${account}`];
  return {
    summary: `Let ${needsOwn ? 'an account of its own' : 'its account'} manage namespace ${namespace}`,

    steps: ['Make the same binding in every other namespace that tiller installs into'],
    actions: [
      ...(needsOwn && !spare ? [create(ref(ServiceAccount, namespace, account))] : []),
      create(ref(RoleBinding, namespace, binding[0] ?? ''), ...binding.slice(1)),
      ...(needsOwn ? [switchOver] : []),
    ],
    ...(needsOwn && { change }),
  };
}

export const tillerForbidden = defineCheck({
  id: 'tiller-forbidden',
  title: 'Tiller may not keep its releases',
  explanation:
    'Tiller acts with its own service account, and keeps releases as ConfigMaps or Secrets in its namespace. Without those rights even "helm list" fails with "configmaps is forbidden". The API server is asked; where the caller may not ask, tiller\'s log is read. Rights in the namespaces that it installs into are not checked.',
  subject: tillers,
  aspect: 'availability',
  *run(view, tiller) {
    if (!tiller.pod) return;
    const lacking = tillerLacks(view, tiller);
    const logged = !lacking && isAskedAbout(tiller) ? loggedRefusal(view, tiller) : undefined;
    if (!lacking?.length && !logged) return;
    const account = accountOf(tiller);
    const denied = `service account ${account} may not ${describeRights(lacking ?? [])} in ${tiller.namespace}`;
    yield {
      object: tiller.workload,
      severity: 'error',
      confidence: logged ? 'likely' : 'confirmed',
      summary: `Tiller's service account "${account}" is forbidden to use the ${storageOf(tiller) ?? 'objects'} that hold its releases`,
      evidence: [logged ? fromLog(logged) : fromProbe(`The API server says that ${denied}`)],
      fixes: [grant(view, tiller)],
    };
  },
});
