import type { Probe } from '../../engine/index.ts';
import type { Right } from './helm.ts';
import type { LogRequest } from './reads.ts';

/** An error that a running container keeps logging. */
export interface Complaint {
  /** Which known failure it is, such as "log-connection-refused". */
  id: string;
  /** What its lines name: host, port, user, database. */
  names: Partial<Record<string, string>>;
  /** The latest of them, credentials masked. */
  line: string;
  /** Other lines of that message, where the line itself names no host. */
  context?: string[];
  count: number;
  /** By the node's clock. */
  first: string;
  last: string;
  /** It goes back as far as the log was read, so it may have begun earlier. */
  isFromStart?: boolean;
  /** Its part in all messages since the first, from 0 to 1. */
  share: number;
  /** The program logs it below the level of an error. */
  isMild?: boolean;
}

export interface RecentLog {
  complaints: Complaint[];
  /** It was not read, to keep within a sweep's time. */
  isLeftOut?: boolean;
}

/** Of a running container's last minutes, only the errors that repeat and still go on. */
export const recentLog: Probe<Omit<LogRequest, 'previous'>, RecentLog> = {
  id: 'recent-log',
  what: 'Logs of Ready pods',
  level: 'off',
};

export interface ConfigValue {
  /** None for a key that is missing, is too long to print, or holds anything that may be a credential. */
  value?: string;
  /** What `kubectl apply` last gave it, where that differs. */
  applied?: string;
  isImmutable?: boolean;
}

/** One value of a ConfigMap, for a finding to quote or a fix to rewrite. */
export const configValue: Probe<{ namespace: string; name: string; key: string }, ConfigValue> = {
  id: 'config-value',
  what: 'Values of ConfigMaps',
  level: 'off',
};

/** Which keys of a ConfigMap hold a word that a log complains of. */
export const configKeys: Probe<{ namespace: string; name: string; word: string }, { keys: string[] }> = {
  id: 'config-keys',
  what: 'Values of ConfigMaps',
  level: 'off',
};

/** `home` is the namespace of the service account. */
export const podMay: Probe<Right & { account: string; home: string }, { allowed: boolean }> = {
  id: 'pod-may',
  what: "Service accounts' rights",
  level: 'off',
};
