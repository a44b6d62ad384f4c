import { defineCheck, fromObject, fromProbe, unique } from '../../engine/index.ts';
import { overviews } from './lib/overview.ts';
import { describeRights, grantToCaller, wholeCluster } from '../../facts/rights.ts';
import { callerLacksForTiller, seesPodsOf } from '../../facts/subjects/tillers.ts';

export const tillerCallerForbidden = defineCheck({
  id: 'tiller-caller-forbidden',
  title: 'You may not port-forward to tiller',
  explanation:
    "A Helm 2 client lists the pods of tiller's namespace and opens a port-forward to one, both with your own rights. Only the helm command reports this, and only where it sees a tiller or was told its namespace.",
  subject: overviews,
  aspect: 'availability',
  *run(view, { tillers, question }) {
    const told = question.tillerNamespace?.name;
    const isHidden = told && !seesPodsOf(view, told);
    const namespaces = unique([...tillers.map(({ namespace }) => namespace), ...(isHidden ? [told] : [])]);
    for (const namespace of namespaces) {
      const lacking = callerLacksForTiller(view, namespace) ?? [];
      if (lacking.length === 0) continue;
      yield {
        object: wholeCluster(view),
        key: namespace,
        severity: 'error',
        confidence: 'confirmed',
        summary: `You are forbidden to reach tiller in ${namespace}, so Helm 2 fails for you`,
        evidence: [
          fromProbe(`The API server says that you may not ${describeRights(lacking)} in ${namespace}`),
          fromObject("Helm 2 lists tiller's pods, then opens a port-forward to one"),
        ],
        affects: tillers.filter((tiller) => tiller.namespace === namespace).map(({ workload }) => workload),
        fixes: [grantToCaller(view, lacking, "Whoever reaches tiller can use all of tiller's rights")],
      };
    }
  },
});
