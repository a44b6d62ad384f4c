import type { Redactor } from '../redact/index.ts';
import { compareText, getOrAdd, isRecord } from './collections.ts';
import type { Kind, KubeObject } from './kind.ts';
import { ObjectStore } from './object-store.ts';
import type { Probe, StoreAddress } from './probe.ts';
import { type Query, queryKey } from './query.ts';
import { isKind, type Ref } from './ref.ts';
import type { Skipped } from './report.ts';

export interface Provenance {
  /** cluster: read from an API server, now or earlier. dump: kubectl's output. manifests: never applied, so no status. */
  origin: 'cluster' | 'dump' | 'manifests';
  context: string;
  /** The namespace that was asked about; none for all. */
  namespace?: string;
  takenAt: string;
  /** The `--grace` and `--prometheus` that it was saved with. */
  graceMs?: number;
  prometheus?: 'off' | StoreAddress;
  /** Where no clock in a dump tells when it was taken: the names of the objects that its newest timestamps are about. */
  datedBy?: string[];
  /** Something that was given could not be used, and may hold a fault: its namespaces, or "" for any. */
  unusedIn?: string[];
  /** What was assumed or left out in reading files. Every report names these under `skipped`. */
  caveats?: Skipped[];
}

/** One attempt to read objects. With a gap, the snapshot holds some or none of them, and absence proves nothing. */
export interface Read {
  kind: string;
  query: Query;
  gap?: Skipped;
  /** A List does not say how it was asked for, and was taken to be whole. */
  isAssumed?: boolean;
}

/** One attempt to probe. It has a result, or a gap, or neither where the probe level ruled it out. */
export interface Observation {
  probe: string;
  request: unknown;
  /** When it was answered. Without one, that is when the snapshot was taken. */
  at?: string;
  result?: unknown;
  gap?: Skipped;
}

/** What a diagnosis needs and the snapshot lacks. */
export type Want = ObjectWant | ProbeWant;
export interface ObjectWant {
  kind: Kind;
  query: Query;
}
export interface ProbeWant {
  probe: Probe<never, unknown>;
  request: unknown;
  /** The probe would explain a fault already seen, so it goes first when a budget is short. */
  suspect?: boolean;
}

function sortKeys(_key: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b))) : value;
}

export function observationKey(probe: string, request: unknown): string {
  return `${probe} ${JSON.stringify(request, sortKeys)}`;
}

/** All that has been learnt about one cluster, and a record of what that covers. */
export class Snapshot {
  provenance: Provenance;
  /** The run's. All that the snapshot holds has passed through it. */
  readonly redactor: Redactor;
  readonly stores = new Map<string, ObjectStore>();
  readonly reads = new Map<string, Read>();
  readonly observations = new Map<string, Observation>();
  /** By kind, the fields that were kept when it was saved. Empty unless it came from a snapshot file or a paste. */
  readonly savedFields = new Map<string, readonly string[]>();
  /** By `refKey`, where each manifest is written. */
  readonly writtenIn = new Map<string, string>();
  /** By kind, a read of all its objects that succeeded. It settles nearly every query of a sweep. */
  readonly #wholeReads = new Map<string, Read>();

  constructor(provenance: Provenance, redactor: Redactor) {
    this.redactor = redactor;
    this.provenance = provenance;
  }

  /** How many objects it holds. */
  get size(): number {
    return [...this.stores.values()].reduce((sum, { size }) => sum + size, 0);
  }

  store(kind: string): ObjectStore {
    return getOrAdd(this.stores, kind, () => new ObjectStore());
  }

  addRead(read: Read, objects: Iterable<KubeObject> = []): void {
    const store = this.store(read.kind);
    for (const object of objects) store.put(object);
    const key = queryKey(read.query);
    this.reads.set(`${read.kind} ${key}`, read);
    if (key !== queryKey({})) return;
    if (read.gap) this.#wholeReads.delete(read.kind);
    else this.#wholeReads.set(read.kind, read);
  }

  addObservation(observation: Observation): void {
    this.observations.set(observationKey(observation.probe, observation.request), observation);
  }

  /** The read that settles a query: a wider one that succeeded, or else its own, successful or not. */
  readOf(kind: Kind, query: Query): Read | undefined {
    const lookUp = (scope: Query) => this.reads.get(`${kind.id} ${queryKey(scope)}`);
    const wider = this.#wholeReads.get(kind.id) ?? lookUp({ namespace: query.namespace });
    return wider && !wider.gap ? wider : lookUp(query);
  }

  keepsField(kind: Kind, path: string): boolean {
    const saved = this.savedFields.get(kind.id);
    return !saved || saved.some((field) => path === field || path.startsWith(`${field}.`));
  }

  /** The object, if it happens to have been read. */
  find(target: Ref): KubeObject | undefined {
    for (const store of this.stores.values()) {
      const object = store.get(target.namespace, target.name);
      if (isKind(object, target)) return object;
    }
    return undefined;
  }
}
