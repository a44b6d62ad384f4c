import type { Probe } from '../../engine/index.ts';
import type { Dialled } from './network.ts';

export interface VolumeTrial {
  /** written: a pod wrote to it. mounted: the pod's image then failed to start, so nothing was written. */
  outcome: 'written' | 'mounted' | 'read-only' | 'unbound' | 'unmounted';
  /** The last warning about the claim or its pod. */
  message?: string;
  elapsedMs: number;
}

/** A small claim and a pod that mounts it. Each of the two steps may take `patienceMs`. */
export const volumeTrial: Probe<{ namespace: string; storageClass: string; patienceMs: number }, VolumeTrial> = {
  id: 'volume-trial',
  what: 'The trial volume',
  level: 'deep',
};

export interface NodeTrial {
  node: string;
  /** A connection to the API server's Service, by name. */
  byName: Dialled['outcome'];
  /** A connection to the pod on the next node; none where there is one node. */
  across?: { node: string; outcome: Dialled['outcome'] };
}

export const TRIAL_HOST = 'kubernetes.default.svc';

/** A pod on each of these nodes. */
export const networkTrial: Probe<{ namespace: string; nodes: string[] }, { trials: NodeTrial[] }> = {
  id: 'network-trial',
  what: 'The network trial',
  level: 'deep',
};
