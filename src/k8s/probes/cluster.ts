import type { Probe } from '../../engine/index.ts';

/** An object of any kind, reduced to what holds up its deletion. */
export interface Leftover {
  apiVersion?: string;
  kind: string;
  name: string;
  finalizers: string[];
  /** The programs that wrote its finalizers, where the API server recorded them. */
  managers: string[];
  deletionTimestamp?: string;
}

/** The first few objects of a resource, such as "widgets.example.com", that a terminating namespace still has. */
export const leftovers: Probe<{ namespace: string; resource: string }, { objects: Leftover[] }> = {
  id: 'leftovers',
  what: 'Objects left in a terminating namespace',
  level: 'off',
};
