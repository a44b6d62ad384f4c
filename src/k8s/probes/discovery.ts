import type { Probe } from '../../engine/index.ts';
import type { ServedKind } from '../kinds/index.ts';

export interface Discovered {
  /** Those that can be listed, each in its preferred version, in the order in which kubectl tries them. */
  kinds: ServedKind[];
  /** API versions that are registered but do not answer: "metrics.k8s.io/v1beta1". */
  down?: string[];
}

export const discovery: Probe<Record<string, never>, Discovered> = {
  id: 'discovery',
  what: 'Custom resources',
  level: 'off',
  essential: true,
};

export interface Collection {
  apiVersion: string;
  plural: string;
}

/** Of kinds with no status subresource, the places in the request of those whose first objects have no status either. */
export const kindsInUse: Probe<{ namespace?: string; kinds: Collection[] }, { withoutStatus: number[] }> = {
  id: 'kinds-in-use',
  what: 'Custom resources with no status subresource',
  level: 'off',
  essential: true,
};

export interface Columns {
  /** The printer columns whose names say that they hold a state. */
  names: string[];
  /** By "namespace/name". */
  rows: Record<string, string[]>;
}

/** What `kubectl get` shows. The server works it out, so the CRD need not be read. */
export const printerColumns: Probe<Collection & { namespace?: string }, Columns> = {
  id: 'printer-columns',
  what: 'Printer columns',
  level: 'off',
};
