import { fromObject, refOf } from '../../engine/index.ts';
import { firstThatHolds } from '../../engine/reasons.ts';
import { byHand, quote } from '../../fixes/index.ts';
import { eventEvidence } from '../../k8s/events.ts';
import { earliest, latest, MINUTE } from '../../text/index.ts';
import { nearestVolume } from './lib/static-volumes.ts';
import { claims } from './lib/subject.ts';
import { isPending, unboundOf, type Reason } from './lib/unbound.ts';
import { classMissing } from './storage-class-missing.ts';
import { noDefaultClass } from './storage-no-default-class.ts';
import { volumeMismatch } from './storage-no-matching-volume.ts';
import { notProvisioned, provisionerDown } from './storage-provisioner-down.ts';
import { provisioningFailed } from './storage-provisioning-failed.ts';
import { schedulerBypassed } from './storage-scheduler-bypassed.ts';
import { volumeReleased } from './storage-volume-released.ts';

const stillPending: Reason = {
  id: 'storage-claim-pending',
  title: 'A claim does not bind, and classes or volumes could not be read to tell why',
  explanation:
    'Someone with rights in one namespace sees neither StorageClasses nor PersistentVolumes. What the events say is quoted, for ' +
    "the cluster's administrator.",
  judge(view, { className, events: [event], awaitsPlacement, consumers }) {
    // With no word of it and no pod that wants it, it may only be waiting for one.
    if (awaitsPlacement || (!event && consumers.length === 0)) return undefined;
    return {
      confidence: 'likely',
      summary: `It is Pending${event?.message ? `: ${quote(event.message)}` : ''}`,
      evidence: [event ? eventEvidence(view, event) : fromObject('it has no volume, and no event says why')],
      fixes: [
        byHand(
          `Ask the cluster's administrator for a volume ${className ? `of the class ${className}` : 'without a class'}`,
        ),
      ],
    };
  },
};

export const binding = firstThatHolds(
  [
    volumeReleased,
    volumeMismatch,
    classMissing,
    noDefaultClass,
    provisionerDown,
    provisioningFailed,
    notProvisioned,
    schedulerBypassed,
    stillPending,
  ],
  {
    subject: claims,
    aspect: 'availability',
    caseOf(view, claim) {
      if (!isPending(claim)) return undefined;
      const unbound = unboundOf(view, claim);
      if (unbound.awaitsPlacement) return unbound.consumers.length > 0 ? unbound : undefined;
      // Kubernetes binds a volume that fits within seconds.
      const nearest = nearestVolume(view, unbound);
      return nearest?.mismatches.length === 0 && !nearest.isReleased ? undefined : unbound;
    },
    faultOf(view, { claim, consumers, storageClass }, verdict) {
      const bindsLate = storageClass?.volumeBindingMode === 'WaitForFirstConsumer';
      const firstUse = earliest(consumers.map(({ metadata }) => metadata.creationTimestamp));
      return {
        object: refOf(claim),
        ...verdict,
        severity: consumers.length > 0 || !view.scope.sweep ? 'error' : 'warning',
        grace: { since: latest([claim.metadata.creationTimestamp, bindsLate ? firstUse : undefined]), ms: MINUTE },
      };
    },
  },
);
