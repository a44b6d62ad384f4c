import { availabilityOf, defineCheck, fromObject, refOf } from '../../engine/index.ts';
import { claims } from '../../facts/subjects/claims.ts';
import { consumersOf } from '../../k8s/claims.ts';
import { conditionOf } from '../../k8s/kinds/index.ts';
import { ownersOf } from '../../k8s/workload.ts';
import { failsToBind } from './lib/binding.ts';
import { isPending } from './lib/unbound.ts';

export const claimWaits = defineCheck({
  id: 'storage-claim-waits-for-pod',
  title: 'A claim waits for a pod that cannot be scheduled',
  explanation:
    'A claim of a WaitForFirstConsumer class stays Pending until a pod that uses it is placed. With no such pod that is healthy. ' +
    "With one that fits no node it is a symptom, and the pod's own fault is reported in its place.",
  subject: claims,
  // The pod's scheduling may depend on this claim's availability, and must not be explained by its own symptom.
  aspect: 'upkeep',
  *run(view, claim) {
    if (!isPending(claim) || failsToBind(view, claim)) return;
    const pods = consumersOf(view, claim).filter((pod) => conditionOf(pod, 'PodScheduled')?.status === 'False');
    const [pod] = pods;
    if (!pod) return;
    yield {
      object: refOf(claim),
      severity: 'info',
      confidence: 'confirmed',
      summary: `It binds once pod ${pod.metadata.name} is scheduled`,
      evidence: [fromObject(conditionOf(pod, 'PodScheduled')?.message ?? 'the pod has no node')],
      fixes: [],
      dependsOn: ownersOf(view, pods).map(availabilityOf),
    };
  },
});
