import { basename, dirname } from 'node:path';
import { groupBy, only, unique, type Kind, type Read } from '../../engine/index.ts';
import { DaemonSet, Deployment, Event, Node, Pod, ReplicaSet, Service } from '../../k8s/kinds/index.ts';
import type { Listing } from './contents.ts';

/** `kubectl cluster-info dump` writes the nodes, then these for each namespace, in this order and never filtered. */
const DUMPED: readonly Kind[] = [Event, Service, DaemonSet, Deployment, ReplicaSet, Pod];

/** The lists of each namespace: a folder's files, or a run of a stream that begins with its events. */
function sections(listings: readonly Listing[]): Listing[][] {
  const typed = listings.filter(({ of, paged }) => of && of !== Node.kind && !paged);
  const byFile = groupBy(typed, ({ file }) => file);
  let runs = 0;
  const sectionOf = ({ file, of }: Listing) =>
    byFile.get(file)?.length === 1 ? dirname(file) : `${file} ${(runs += Number(of === Event.kind))}`;
  return [...groupBy(typed, sectionOf).values()].filter((section) =>
    DUMPED.every(({ kind }) => section.some(({ of }) => of === kind)),
  );
}

function namespaceOf(section: readonly Listing[]): string | undefined {
  const named = unique(section.flatMap(({ items }) => items.map(({ object }) => object.metadata.namespace)));
  const files = unique(section.map(({ file }) => file));
  return named.length === 0 && files.length > 1 ? basename(dirname(files[0] ?? '')) : only(named);
}

/** What the lists of a cluster-info dump cover, and which lists those are. */
export function dumpCoverage(listings: readonly Listing[]): { reads: Read[]; dumped: Set<Listing> } {
  const found = sections(listings);
  if (found.length === 0) return { reads: [], dumped: new Set() };
  const namespaces = found.map(namespaceOf);
  // Only --all-namespaces brings the two that are in every cluster and hold nothing. A stream does not name them.
  const idle = namespaces.filter((name) => !name || name === 'kube-public' || name === 'kube-node-lease');
  const isAll = idle.length >= 2 && namespaces.includes('default') && namespaces.includes('kube-system');
  const queries = isAll ? [{}] : namespaces.flatMap((namespace) => (namespace ? [{ namespace }] : []));
  const nodes = listings.filter(({ of, paged }) => of === Node.kind && !paged);
  return {
    reads: [
      ...DUMPED.flatMap(({ id }) => queries.map((query) => ({ kind: id, query }))),
      ...nodes.map(() => ({ kind: Node.id, query: {} })),
    ],
    dumped: new Set([...found.flat(), ...nodes]),
  };
}
