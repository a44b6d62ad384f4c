import { groupBy, isDefined, memoized, type Probe, View } from '../../engine/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { METRIC, type Series } from '../../k8s/metrics.ts';
import { isReady, podTarget } from '../../k8s/pods.ts';
import {
  cadvisorMetrics,
  kubeletStats,
  metricsApi,
  type NodeRequest,
  type SeriesReading,
} from '../../k8s/probes/numbers.ts';
import { ownerOf } from '../../k8s/workload.ts';
import { isSeenToFail } from '../calls/in-trouble.ts';
import { givenTo } from '../given.ts';
import { namespaceToRead } from './budget.ts';
import type { Numbers } from './series.ts';
import { stored } from './stores.ts';
import { watched } from './watched.ts';

// The numbers of a pod or a node, from the best source that there is.

const KUBELET = 'the kubelet';
const GIVEN = 'the input';

const podKey = (namespace = '', pod = '') => `${namespace}/${pod}`;
const byPod = memoized((_view, series: readonly Series[]) =>
  groupBy(series, ({ labels }) => podKey(labels.namespace, labels.pod)),
);

const byNode = memoized((_view, series: readonly Series[]) => groupBy(series, ({ labels }) => labels.node));

/** Without a pod, the node's own. */
function partOf(view: View, source: string, series: readonly Series[] | undefined, pod?: Pod): Numbers | undefined {
  const own = series && byPod(view, series).get(podKey(pod?.metadata.namespace, pod?.metadata.name));
  return own && { source, series: own };
}

const requestFor = (view: View, node: string, pod?: Pod): NodeRequest => ({
  node,
  ...namespaceToRead(view, pod?.metadata.namespace),
});

/** A busy node is slow to answer, and its numbers may hold the cause. The pods of a dead node are not ready. */
function askKubelet(view: View, node: string, pod?: Pod): SeriesReading | undefined {
  const request = requestFor(view, node, pod);
  const stats = view.observe(kubeletStats, request);
  if (!stats?.isSilent || !pod || !isReady(pod) || !isSeenToFail(view, ownerOf(view, pod), [pod])) return stats;
  return view.observe(kubeletStats, { ...request, isPatient: true }, { suspect: true }) ?? stats;
}

export function statsOfNode(view: View, node: string, pod?: Pod): SeriesReading | undefined {
  const stats = view.origin === 'cluster' ? askKubelet(view, node, pod) : undefined;
  if (stats?.series.length === 0)
    view.skip({
      code: 'failed',
      what: kubeletStats.what,
      reason: `a kubelet gave ${stats.isSilent ? 'no answer in time' : 'none'}`,
    });
  return stats;
}

const IN_A_STORE = [METRIC.workingSet, METRIC.rss, METRIC.rootfs];

export const numbersOfPod = memoized((view, pod: Pod): Numbers | undefined => {
  const stats = statsOfNode(view, pod.spec?.nodeName ?? '', pod);
  if (stats?.series.length) return partOf(view, KUBELET, stats.series, pod);
  if (view.origin !== 'cluster') return partOf(view, GIVEN, givenTo(view).series, pod);
  const { namespace } = pod.metadata;
  const [ofStore, ofApi] = view.each(
    [
      () => stored(view, IN_A_STORE, { namespace })?.series,
      () => view.observe(metricsApi, namespaceToRead(view, namespace))?.series,
    ],
    (read) => read(),
  );
  const parts = [partOf(view, 'Prometheus', ofStore, pod), partOf(view, 'the metrics API', ofApi, pod)].filter(
    isDefined,
  );
  // Neither tells of volumes or processes.
  if (parts[0]) view.doubt();
  return parts[0] && { source: parts[0].source, series: parts.flatMap(({ series }) => series) };
});

export function numbersOfNode(view: View, node: string): Numbers | undefined {
  const stats = statsOfNode(view, node);
  if (stats) return partOf(view, KUBELET, stats.series);
  if (view.origin !== 'cluster') return partOf(view, GIVEN, byNode(view, givenTo(view).series).get(node));
  return view.scope.sweep ? undefined : partOf(view, 'the metrics API', view.observe(metricsApi, { node })?.series);
}

export const isFromKubelet = (numbers: Numbers | undefined): boolean => numbers?.source === KUBELET;

const cadvisorNames = [METRIC.periods, METRIC.throttledPeriods, METRIC.threads, METRIC.mostThreads];

/** Throttling, threads, open files and packets. */
export function cadvisorOf(view: View, pod: Pod): Numbers | undefined {
  if (view.origin !== 'cluster') return numbersOfPod(view, pod);
  if (!isFromKubelet(numbersOfPod(view, pod))) return stored(view, cadvisorNames, podTarget(pod), 5);
  const request = requestFor(view, pod.spec?.nodeName ?? '', pod);
  return partOf(view, KUBELET, view.observe(cadvisorMetrics, request, { suspect: true })?.series, pod);
}

/** Waits for the kubelet's next sample of a pod's number, or without a pod of the node's. */
export function watchedOnNode(view: View, probe: Probe<NodeRequest, SeriesReading>, metric: string, of: Pod | string) {
  const [node, pod] = typeof of === 'string' ? [of] : [of.spec?.nodeName ?? '', of];
  if (!statsOfNode(view, node, pod)?.series.length) return undefined;
  const request = requestFor(view, node, pod);
  return watched(view, KUBELET, { source: probe.id, request, labels: pod ? podTarget(pod) : {}, metric, samples: 2 });
}
