import { availabilityOf, defineCheck, doctor, fromObject, refOf, unique, uniqueBy } from '../../engine/index.ts';
import type { View } from '../../engine/index.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { claimNamesOf, consumersOf } from '../../k8s/claims.ts';
import { conditionOf, PersistentVolumeClaim, type Pod } from '../../k8s/kinds/index.ts';
import { isActive } from '../../k8s/pods.ts';
import { ownersOf, type Workload } from '../../k8s/workload.ts';
import { MINUTE } from '../../text/index.ts';
import { claims } from './lib/subject.ts';
import { isPending } from './lib/unbound.ts';
import { binding } from './storage-claim-pending.ts';

/** One waiting pod for each set of claims. */
export function pendingPods({ pods }: Workload): Pod[] {
  const waiting = pods.filter(
    (pod) => pod.status?.phase === 'Pending' && isActive(pod) && claimNamesOf(pod).length > 0,
  );
  return uniqueBy(waiting, (pod) => claimNamesOf(pod).join());
}

function isUnusable(view: View, claim: PersistentVolumeClaim): boolean {
  return (
    Boolean(claim.metadata.deletionTimestamp) ||
    claim.status?.phase === 'Lost' ||
    binding.faultIn(view, claim) !== undefined
  );
}

export const podWaits = defineCheck({
  id: 'storage-pod-waits-for-claim',
  title: 'A pod waits for a claim that cannot be used',
  explanation:
    'A pod starts only once its claims are bound. This is a symptom: what is wrong with the claim is reported in its place.',
  subject: workloads,
  aspect: 'availability',
  *run(view, workload) {
    const pods = pendingPods(workload);
    const named = view.each(unique(pods.flatMap(claimNamesOf)), (name) =>
      view.get(PersistentVolumeClaim, workload.ref.namespace, name),
    );
    for (const claim of named) {
      if (!claim || !isUnusable(view, claim)) continue;
      const { namespace, name, deletionTimestamp } = claim.metadata;
      const state = deletionTimestamp ? 'being deleted' : (claim.status?.phase ?? '');
      yield {
        object: workload.ref,
        key: name,
        severity: 'error',
        confidence: 'confirmed',
        summary: `A pod waits for the claim ${name}, which is ${state}`,
        evidence: [fromObject(`PersistentVolumeClaim ${name} is ${state}`)],
        fixes: [{ summary: 'Look at the claim', risk: 'safe', commands: [doctor(namespace, `pvc/${name}`)] }],
        grace: { since: pods[0]?.metadata.creationTimestamp, ms: MINUTE },
        dependsOn: [availabilityOf(refOf(claim))],
      };
    }
  },
});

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
    if (!isPending(claim) || binding.faultIn(view, claim)) return;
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
