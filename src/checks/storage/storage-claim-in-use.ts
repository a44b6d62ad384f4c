import { byHand, deletePods } from '../../actions/index.ts';
import { defineCheck, fromObject, refOf, type View } from '../../engine/index.ts';
import { dependenciesOfStuck, isStuck } from '../../facts/stuck-pods.ts';
import { claims } from '../../facts/subjects/claims.ts';
import { podsNaming } from '../../k8s/claims.ts';
import type { PersistentVolumeClaim, Pod } from '../../k8s/kinds/index.ts';
import { hasEnded } from '../../k8s/pods.ts';
import { ownersOf } from '../../k8s/workload.ts';
import { listOf, MINUTE } from '../../text/index.ts';

/** The pods that keep a deleted claim: any that was placed on a node, even if it has ended, but for those about to go. */
function podsKeeping(view: View, claim: PersistentVolumeClaim): Pod[] {
  if (!claim.metadata.deletionTimestamp) return [];
  return podsNaming(view, claim).filter(
    (pod) => pod.spec?.nodeName && (!pod.metadata.deletionTimestamp || isStuck(view, pod)),
  );
}

export const claimInUse = defineCheck({
  id: 'storage-claim-in-use',
  title: 'A deleted claim is kept for a pod that still uses it',
  explanation:
    'The finalizer kubernetes.io/pvc-protection keeps a claim while any pod on a node names it, even a finished one. No new pod ' +
    'may use it meanwhile, and its data may be deleted once the last pod goes. Removing the finalizer would pull the disk from ' +
    'under a running pod.',
  subject: claims,
  aspect: 'availability',
  *run(view, claim) {
    const pods = podsKeeping(view, claim);
    if (pods.length === 0) return;
    const { namespace, deletionTimestamp } = claim.metadata;
    const names = pods.map(({ metadata }) => metadata.name);
    const volume = claim.spec?.volumeName ?? '';
    yield {
      object: refOf(claim),
      severity: 'warning',
      confidence: 'confirmed',
      summary: `It is stuck terminating, because it is still used by pod ${listOf(names)}`,
      evidence: [
        fromObject(
          `kubernetes.io/pvc-protection keeps it until no pod names it${pods.every(hasEnded) ? ', finished pods included' : ''}`,
        ),
      ],
      fixes: [
        {
          summary: 'Let the deletion finish; the data goes with it, unless the volume is retained',
          risk: 'destructive',
          actions: [deletePods(namespace, names)],
        },
        byHand(
          'If it was deleted by mistake, keep the data first',
          `Set persistentVolumeReclaimPolicy to Retain on PersistentVolume ${volume}`,
          `Delete the pods, create the claim again with volumeName: ${volume}, and clear the uid in that volume's claimRef`,
        ),
      ],
      affects: ownersOf(view, pods),
      grace: { since: deletionTimestamp, ms: MINUTE },
      dependsOn: pods.every(({ metadata }) => metadata.deletionTimestamp) ? dependenciesOfStuck(view, pods) : [],
    };
  },
});
