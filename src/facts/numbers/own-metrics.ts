import { type KubeObject, only, View } from '../../engine/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { servicesSelecting } from '../../k8s/network/backends.ts';
import { declaredPorts } from '../../k8s/network/ports.ts';
import { isReady, podTarget, runningContainers } from '../../k8s/pods.ts';
import { podMetrics, type ScrapeRequest } from '../../k8s/probes/numbers.ts';
import { isDelicate } from '../network/delicate-ports.ts';
import { watched } from './watched.ts';
import type { Numbers } from './series.ts';

// What a pod serves for Prometheus to scrape.

/** These are asked at a port that is named for it, even with no annotation: operators use a ServiceMonitor. */
const WORTH_ASKING = /rabbit|kafka|nats|nsq|activemq|artemis|pulsar|beanstalk|celery|sidekiq|coredns|node[-_]exporter/;

export const isKnownToCount = (pod: Pod): boolean =>
  runningContainers(pod).some(({ image = '' }) => WORTH_ASKING.test(image));

function scrapeOf(view: View, pod: Pod): ScrapeRequest | undefined {
  const { namespace, labels } = pod.metadata;
  const isScraped = ({ metadata }: KubeObject) => metadata.annotations?.['prometheus.io/scrape'] === 'true';
  const annotated = isScraped(pod)
    ? pod
    : view.scope.sweep
      ? servicesSelecting(view, namespace, labels).find(isScraped)
      : undefined;
  if (!annotated && !isKnownToCount(pod)) return undefined;
  const setting = (name: string) => annotated?.metadata.annotations?.[`prometheus.io/${name}`];
  const ports = declaredPorts(pod);
  const named = ports.find(({ name = '' }) => /metrics|prometheus/.test(name)) ?? (annotated && only(ports));
  const port = Number(setting('port') ?? named?.containerPort);
  if (!Number.isInteger(port) || isDelicate(port)) return undefined;
  return {
    ...podTarget(pod),
    port,
    path: setting('path') ?? '/metrics',
    ...(setting('scheme') === 'https' && { isTls: true }),
  };
}

const sourceName = ({ metadata }: Pod) => `the metrics of ${metadata.name}`;

export const servesMetrics = (view: View, pod: Pod): boolean =>
  view.origin === 'cluster' && isReady(pod) && !!scrapeOf(view, pod);

export function ownMetricsOf(view: View, pod: Pod): Numbers | undefined {
  const request = servesMetrics(view, pod) ? scrapeOf(view, pod) : undefined;
  const reading = request && view.observe(podMetrics, request, { isExtra: true });
  // Many control planes never reach pods.
  if (reading?.isSilent)
    view.skip({
      code: 'not-tested',
      routine: true,
      what: podMetrics.what,
      reason: 'no answer came through the API server',
    });
  return reading?.series.length ? { source: sourceName(pod), series: reading.series } : undefined;
}

/** Brokers work their numbers out every five seconds, and these many samples last longer. */
const SAMPLES = 5;

export function watchedInPod(view: View, pod: Pod, metric: string): Numbers | undefined {
  const request = scrapeOf(view, pod);
  return (
    request && watched(view, sourceName(pod), { source: podMetrics.id, request, labels: {}, metric, samples: SAMPLES })
  );
}
