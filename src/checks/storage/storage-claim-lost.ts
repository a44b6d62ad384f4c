import { byHand } from '../../actions/index.ts';
import { defineCheck, fromObject, refOf } from '../../engine/index.ts';
import { claims } from '../../facts/subjects/claims.ts';

export const claimLost = defineCheck({
  id: 'storage-claim-lost',
  title: "A claim's volume is gone",
  explanation:
    'The PersistentVolume that the claim was bound to has been deleted, or given to another claim. The disk itself may still ' +
    'exist: a volume of the same name that points to it brings the claim back. No new pod can mount it until then.',
  subject: claims,
  aspect: 'availability',
  *run(_view, claim) {
    if (claim.status?.phase !== 'Lost' || claim.metadata.deletionTimestamp) return;
    const { namespace, name, uid } = claim.metadata;
    const volume = claim.spec?.volumeName ?? '';
    yield {
      object: refOf(claim),
      severity: 'error',
      confidence: 'confirmed',
      summary: `It has lost its volume, ${volume}`,
      evidence: [fromObject(`its phase is Lost: PersistentVolume ${volume} was deleted, or names another claim`)],
      fixes: [
        byHand(
          `Create the PersistentVolume ${volume} again`,
          // A claim that was bound before takes a claimRef with no uid for another claim's.
          `Point it to the same disk or a restored copy, with the claimRef ${JSON.stringify({ namespace, name, uid })}`,
        ),
        { ...byHand('Start again with an empty volume', 'Delete the claim, and create it again'), risk: 'destructive' },
      ],
    };
  },
});
