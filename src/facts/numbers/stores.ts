import { compareText, memoized, only, type Scope, type Skipped, unique, uniqueBy, View } from '../../engine/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { KEPT_LABELS, type Series } from '../../k8s/metrics.ts';
import { isReady, podTarget } from '../../k8s/pods.ts';
import { monitoringServices, type Store, storeQuery } from '../../k8s/probes/numbers.ts';
import { namespaceToRead } from './budget.ts';
import type { Numbers } from './series.ts';

// Prometheus and its kin: where they are, and what they are asked.

const NONE_FOUND: Skipped = {
  code: 'not-tested',
  routine: true,
  what: monitoringServices.what,
  reason: 'no Prometheus was found; name one with --prometheus',
};

/** At most one that keeps series, and one Alertmanager. */
export const storesInUse = memoized((view, scope: Scope): Store[] => {
  const { prometheus } = scope;
  if (view.origin !== 'cluster' || prometheus === 'off') return [];
  const found = view.observe(monitoringServices, namespaceToRead(view), { isExtra: true })?.stores;
  const all = [...(prometheus ? [{ keeps: 'series' as const, address: prometheus }] : []), ...(found ?? [])];

  return uniqueBy(all, ({ keeps }) => keeps);
});

function ask(view: View, query: string, minutes?: number): readonly Series[] | undefined {
  const address = storesInUse(view, view.scope).find(({ keeps }) => keeps === 'series')?.address;
  // Most questions need no history, and then nothing is lacking.
  if (!address && minutes && view.origin === 'cluster' && view.scope.prometheus !== 'off') view.skip(NONE_FOUND);
  return (
    address && view.observe(storeQuery, { address, query, ...(minutes && { minutes }) }, { isExtra: true })?.series
  );
}

/** A PromQL matcher. A name from the cluster stays a value. */
export const matching = (labels: Record<string, string | undefined>): string =>
  Object.entries(labels)
    .flatMap(([key, value]) => (value === undefined ? [] : `${key}=${JSON.stringify(value)}`))
    .join();

/** A store may hold other clusters too. Ours is the one that knows a pod whose name was generated here; "" if it labels none. */
const ownCluster = memoized((view, { namespace }: Scope): string | undefined => {
  const pods = view
    .held(Pod, { namespace })
    .filter((pod) => isReady(pod) && pod.metadata.labels?.['pod-template-hash']);
  const oldest = pods.toSorted((a, b) =>
    compareText(a.metadata.creationTimestamp ?? '', b.metadata.creationTimestamp ?? ''),
  )[0];
  const series = oldest && ask(view, `count by (cluster) ({${matching(podTarget(oldest))}})`);
  const clusters = (series ?? []).map(({ labels }) => labels.cluster ?? '');
  // A program may have a label of that name too, beside the series that have none.
  return clusters.includes('') ? '' : only(clusters);
});

/** Leaves out what bears another cluster's label, or may. An Alertmanager can serve clusters that a Prometheus does not. */
export function ofOwnCluster<T extends { labels: Record<string, string> }>(
  view: View,
  all: readonly T[],
  keeps: Store['keeps'],
): readonly T[] {
  const clusters = unique(all.flatMap(({ labels }) => labels.cluster ?? []));
  const known = clusters.length > 0 ? ownCluster(view, view.scope) : '';
  if (known === '' && keeps === 'series') return all;
  const own = known || only(clusters);
  return all.filter(({ labels }) => (labels.cluster ?? own) === own);
}

/** The answer to any PromQL: its values now, or over the last minutes. */
export function queried(view: View, query: string, minutes?: number): Numbers | undefined {
  const series = ask(view, query, minutes);
  return series?.length ? { source: 'Prometheus', series: ofOwnCluster(view, series, 'series') } : undefined;
}

/** The series of these names, which may be patterns. One that is scraped twice, or began anew at a restart, comes once. */
export function stored(
  view: View,
  names: readonly string[],
  labels: Record<string, string | undefined>,
  minutes?: number,
) {
  const selector = [`__name__=~${JSON.stringify(names.join('|'))}`, matching(labels)].filter(Boolean).join();
  const by = KEPT_LABELS.filter((key) => (labels.namespace ? !['instance', 'node', 'name'].includes(key) : true));
  return queried(view, `max by (__name__,${by.join()}) ({${selector}})`, minutes);
}
