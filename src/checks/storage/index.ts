import type { Area } from '../../engine/index.ts';
import { claims } from '../../facts/subjects/claims.ts';
import { whyAClaimIsPending } from './lib/binding.ts';
import { attachedElsewhere } from './storage-attached-elsewhere.ts';
import { claimInUse } from './storage-claim-in-use.ts';
import { claimLost } from './storage-claim-lost.ts';
import { claimMissing } from './storage-claim-missing.ts';
import { claimWaits } from './storage-claim-waits-for-pod.ts';
import { driverMissing } from './storage-driver-not-registered.ts';
import { mountFailed } from './storage-mount-failed.ts';
import { podWaits } from './storage-pod-waits-for-claim.ts';
import { expansionStuck } from './storage-resize-stuck.ts';

export const storageArea: Area = {
  subjects: [claims],
  checks: [
    claimMissing,
    ...whyAClaimIsPending,
    claimLost,
    claimInUse,
    podWaits,
    claimWaits,
    attachedElsewhere,
    driverMissing,
    mountFailed,
    expansionStuck,
  ],
};
