import type { Area } from '../../engine/index.ts';
import { claims } from './lib/subject.ts';
import { attachedElsewhere } from './storage-attached-elsewhere.ts';
import { claimInUse } from './storage-claim-in-use.ts';
import { claimLost } from './storage-claim-lost.ts';
import { claimMissing } from './storage-claim-missing.ts';
import { binding } from './storage-claim-pending.ts';
import { driverMissing } from './storage-driver-not-registered.ts';
import { mountFailed } from './storage-mount-failed.ts';
import { claimWaits, podWaits } from './storage-pod-waits-for-claim.ts';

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
