import type { Area } from '../../engine/check.ts';
import { attachedElsewhere } from './storage-attached-elsewhere.ts';
import { binding } from './storage-claim-pending.ts';
import { claimInUse } from './storage-claim-in-use.ts';
import { claimLost } from './storage-claim-lost.ts';
import { claimMissing } from './storage-claim-missing.ts';
import { driverMissing } from './storage-driver-not-registered.ts';
import { mountFailed } from './storage-mount-failed.ts';
import { claimWaits, podWaits } from './storage-pod-waits-for-claim.ts';
import { claims } from './lib/subject.ts';

export const storageArea: Area = {
  subjects: [claims],
  checks: [
    claimMissing,
    ...binding.checks,
    claimLost,
    claimInUse,
    podWaits,
    claimWaits,
    attachedElsewhere,
    driverMissing,
    mountFailed,
  ],
};
