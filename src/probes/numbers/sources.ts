import { fieldValue } from '../../engine/index.ts';
import { METRIC, QUEUE, REQUEST_TIMES, type Series } from '../../k8s/metrics.ts';
import {
  apiServerMetrics,
  cadvisorMetrics,
  kubeletStats,
  metricsApi,
  podMetrics,
  type SeriesReading,
} from '../../k8s/probes/numbers.ts';
import { ApiError } from '../../kube/api-error.ts';
import { itemsOf, parseJson } from '../../text/fields.ts';
import { SECOND } from '../../text/index.ts';
import { defineRunner, NotTested, type ProbeContext } from '../runner.ts';
import { nodeProxyPath, serverTime, throwIfRefused } from './proxy.ts';
import { seriesInSummary, seriesInUsage } from './summary.ts';
import { keptLabels, seriesInText } from './text-format.ts';

// Reads series from the cluster's own components, and from pods.

const MOST_BYTES = 32 * 2 ** 20;
/** A sweep of all namespaces asks the most nodes, and may add 2 s at most. */
const TIMEOUT_MS = {
  ofNode: 3 * SECOND,
  ofNodeInSweep: 1.8 * SECOND,
  ofSuspect: 10 * SECOND,
  ofPod: 2 * SECOND,
  ofForecast: 5 * SECOND,
};

const IN_CADVISOR = [
  ...[METRIC.periods, METRIC.throttledPeriods, METRIC.threads, METRIC.mostThreads],
  ...[METRIC.openFiles, METRIC.mostOpenFiles, METRIC.packets, METRIC.dropped],
].join('|');
const sumAndCount = (families: readonly string[]) => `(${families.join('|')})_(sum|count)`;
const IN_PODS = [
  ...Object.values(QUEUE),
  sumAndCount(REQUEST_TIMES),
  METRIC.dnsAnswers,
  METRIC.connections,
  METRIC.mostConnections,
].join('|');

/** Gives what `read` makes of the body of a good answer. */
async function readingAt(
  { client, signal }: ProbeContext,
  path: string,
  timeoutMs: number,
  read: (body: string) => Series[],
): Promise<SeriesReading> {
  try {
    const { status, body } = await client.raw(path, { signal, timeoutMs, maxBytes: MOST_BYTES });
    throwIfRefused(status, body);
    if (status === 500 && !body.includes('"Status"')) return { series: [], hasFailed: true };
    if (status !== 200) throw new NotTested(`they could not be read through the API server (status ${status})`);
    return { series: read(body) };
  } catch (error) {
    if (error instanceof ApiError && error.failure === 'timeout') return { series: [], isSilent: true };
    throw error;
  }
}

/** One metric, where silence must not pass for its absence. */
export async function metricsAt(context: ProbeContext, path: string, name: string, keys: string[]): Promise<Series[]> {
  const labelsOf = (labels: Record<string, string>) => keptLabels(labels, context.redactor, keys);
  const { series, isSilent, hasFailed } = await readingAt(context, path, TIMEOUT_MS.ofForecast, (body) =>
    seriesInText(body, { names: name, labelsOf, now: serverTime(context) }),
  );
  if (isSilent ?? hasFailed) throw new NotTested('the metrics were not served');
  return series;
}

const statsRunner = defineRunner({
  probe: kubeletStats,
  needs: 'get on nodes/proxy',
  run: ({ node, namespace, isPatient }, context) =>
    readingAt(
      context,
      `${nodeProxyPath(node)}/stats/summary`,
      TIMEOUT_MS[isPatient ? 'ofSuspect' : namespace ? 'ofNode' : 'ofNodeInSweep'],
      (body) => seriesInSummary(parseJson(body), namespace, serverTime(context)),
    ),
});

const cadvisorRunner = defineRunner({
  probe: cadvisorMetrics,
  needs: 'get on nodes/proxy',
  run({ node, namespace: wanted }, context) {
    const labelsOf = ({ namespace, pod, container, image, ulimit = 'max_open_files' }: Record<string, string>) =>
      // A row with an image and no container is of the pod's sandbox, which holds its network.
      namespace && pod && namespace === (wanted ?? namespace) && ulimit === 'max_open_files'
        ? { namespace, pod, ...((container || image) && { container: container || 'POD' }) }
        : undefined;
    return readingAt(context, `${nodeProxyPath(node)}/metrics/cadvisor`, TIMEOUT_MS.ofSuspect, (body) =>
      seriesInText(body, { names: IN_CADVISOR, labelsOf, now: serverTime(context) }),
    );
  },
});

const podMetricsRunner = defineRunner({
  probe: podMetrics,
  needs: 'get on pods/proxy',
  run({ namespace, pod, port, path, isTls }, context) {
    // The path comes from an annotation, and must not lead out of the proxy to the rest of the API.
    if (!/^(?:\/[\w-][\w.-]*)+\/?$/.test(path)) throw new NotTested('prometheus.io/path is not a plain path');
    const target = `${isTls ? 'https:' : ''}${encodeURIComponent(pod)}:${port}`;
    const labelsOf = (labels: Record<string, string>) => keptLabels(labels, context.redactor);
    return readingAt(
      context,
      `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods/${target}/proxy${path}`,
      TIMEOUT_MS.ofPod,
      (body) => seriesInText(body, { names: IN_PODS, labelsOf, now: serverTime(context) }),
    );
  },
});

const apiServerRunner = defineRunner({
  probe: apiServerMetrics,
  needs: 'get on /metrics',
  run: (_request, context) =>
    readingAt(context, '/metrics', TIMEOUT_MS.ofNode, (body) =>
      seriesInText(body, {
        names: sumAndCount([METRIC.webhookTime, METRIC.etcdTime]),
        labelsOf: (labels) => keptLabels(labels, context.redactor, ['name']),
        now: serverTime(context),
      }),
    ),
});

const metricsApiRunner = defineRunner({
  probe: metricsApi,
  needs: 'get and list on pods.metrics.k8s.io and nodes.metrics.k8s.io',
  run({ namespace, node }, context) {
    const within = namespace ? `namespaces/${encodeURIComponent(namespace)}/` : '';
    const path = `/apis/metrics.k8s.io/v1beta1/${node ? `nodes/${encodeURIComponent(node)}` : `${within}pods`}`;
    return context.client.get(path, { signal: context.signal, timeoutMs: TIMEOUT_MS.ofNode }).then(
      (answer) => ({
        series: (node ? [answer] : itemsOf(fieldValue(answer, 'items'))).flatMap((item) =>
          seriesInUsage(item, serverTime(context)),
        ),
      }),
      (error: unknown) => {
        if (error instanceof ApiError && error.failure === 'not-found') return { series: [] };
        throw error;
      },
    );
  },
});

export const sourceRunners = [statsRunner, cadvisorRunner, podMetricsRunner, apiServerRunner, metricsApiRunner];
