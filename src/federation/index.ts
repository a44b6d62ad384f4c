import type { Explanation } from '../engine/index.ts';
import { drift } from './checks/federation-drift.ts';
import { exportFailed } from './checks/federation-export-failed.ts';
import { memberNotReady } from './checks/federation-member-not-ready.ts';
import { missing } from './checks/federation-object-missing.ts';
import { perCluster } from './checks/federation-per-cluster-values.ts';
import { propagationFailed } from './checks/federation-propagation-failed.ts';
import { waitsForStaticIp } from './checks/federation-waits-for-static-ip.ts';

export const federationExplanations: readonly Explanation[] = [
  drift,
  missing,
  perCluster,
  waitsForStaticIp,
  memberNotReady,
  propagationFailed,
  exportFailed,
];
