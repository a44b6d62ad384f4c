import type { Probe } from '../../engine/index.ts';
import type { PodPort } from './network.ts';

export interface Tunnel {
  /**
   * held: it lasted, or the pod ended it in good order. failed: the node could not connect it. dropped: it was cut.
   * unopened: the API server did not open it.
   */
  outcome: 'held' | 'failed' | 'dropped' | 'unopened';
  message?: string;
  elapsedMs: number;
}

/** A port-forward that is left idle. Each `attempt` is a new one. */
export const heldForward: Probe<PodPort & { holdMs: number; attempt: number }, Tunnel> = {
  id: 'held-forward',
  what: 'Port-forwards to tiller',
  level: 'connect',
};

export interface Right {
  verb: string;
  /** As RBAC names it: "deployments.apps", "pods/portforward". */
  resource: string;
  /** None for all, and for what is outside namespaces. */
  namespace?: string;
}

export const callerMay: Probe<Right, { allowed: boolean }> = { id: 'caller-may', what: 'Your rights', level: 'off' };

/** `account` is a service account in the right's namespace. */
export const accountMay: Probe<Required<Right> & { account: string }, { allowed: boolean }> = {
  id: 'account-may',
  what: "Tiller's rights",
  level: 'off',
};

/** No name where the server is too old to tell. */
export const callerName: Probe<Record<string, never>, { username?: string }> = {
  id: 'caller-name',
  what: 'Your user name',
  level: 'off',
};
