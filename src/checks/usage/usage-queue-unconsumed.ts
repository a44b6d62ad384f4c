import { byHand, scale, sourceOf } from '../../actions/index.ts';
import {
  availabilityOf,
  callsOf,
  defineCheck,
  describeRef,
  type Fault,
  fromObject,
  fromProbe,
  type Measurement,
  memoized,
  only,
  refKey,
  refOf,
  type Scope,
  type Severity,
  View,
} from '../../engine/index.ts';
import { runningIn } from '../../facts/calls/callers.ts';
import { ownThrottling } from '../../facts/calls/waits.ts';
import { isKnownToCount, ownMetricsOf, servesMetrics, watchedInPod } from '../../facts/numbers/own-metrics.ts';
import { plotted, riseOf, spanOfPoints } from '../../facts/numbers/series.ts';
import { stored } from '../../facts/numbers/stores.ts';
import { autoscalerOf, sleeperOf } from '../../facts/sleepers.ts';
import { CronJob, Pod } from '../../k8s/kinds/index.ts';
import { QUEUE, type Series } from '../../k8s/metrics.ts';
import { servicesSelecting } from '../../k8s/network/backends.ts';
import { isReady, podTarget } from '../../k8s/pods.ts';
import { desiredPods, ownersOf, type Workload } from '../../k8s/workload.ts';
import {
  capitalised,
  count,
  formatAmount,
  formatDuration,
  listOf,
  MINUTE,
  SECOND,
  uncapitalised,
} from '../../text/index.ts';
import { clientsOfBroker, type Queue, queueAgain, queuesIn } from './lib/queues.ts';
import { usages } from './lib/subject.ts';

const FEWEST_WAITING = { unconsumed: 10, consumed: 100 };
const MOST_BROKERS = 20;
/** Messages are put in these to stay. */
const PARKED = /dead|dlq|dlx|error|fail|retry|delay|park|poison|archive|audit/i;

const last = (series: Series | undefined) => series?.points.at(-1)?.[1];

/** Known brokers first: a sweep of all namespaces cannot ask every workload. */
const askedInSweep = memoized((view, { namespace }: Scope) => {
  const pods = runningIn(view, namespace)
    .flatMap(({ pods: all }) => all.filter(isReady).slice(0, 1))
    .filter((pod) => servesMetrics(view, pod));
  return new Set(ownersOf(view, [...pods.filter(isKnownToCount), ...pods].slice(0, MOST_BROKERS)).map(refKey));
});

function backlogsOf(view: View, pod: Pod): Queue[] {
  const own = ownMetricsOf(view, pod);
  const inStore = (minutes?: number) => stored(view, Object.values(QUEUE), podTarget(pod), minutes);
  const queues = queuesIn(own ?? (isKnownToCount(pod) ? inStore() : undefined)).filter(
    ({ name = '', waiting, consumers }) =>
      !PARKED.test(name) && (last(waiting) ?? 0) >= FEWEST_WAITING[last(consumers) === 0 ? 'unconsumed' : 'consumed'],
  );
  const later = queues[0] && (own ? watchedInPod(view, pod, queues[0].waiting.name) : inStore(2));
  return queues.flatMap((queue) => queueAgain(queue, later) ?? []);
}

/** What is wrong with the queue, if its backlog is more than a busy moment's. */
function troubleOf(
  { waiting, consumers, delivered }: Queue,
  perMs: number,
): { what: string; severity: Severity } | undefined {
  const backlog = last(waiting) ?? 0;
  if (consumers?.points.every(([, value]) => value === 0)) return { what: 'has no consumer', severity: 'error' };
  const taken = riseOf(delivered);
  if (taken === undefined || !delivered || backlog / perMs < 30 * SECOND) return undefined;
  if (taken === 0) return { what: 'gives its consumers no message', severity: 'error' };
  const waitMs = (backlog * spanOfPoints(delivered.points)) / taken;
  return waitMs > 5 * MINUTE
    ? { what: `has consumers that are ${formatDuration(waitMs)} behind`, severity: 'warning' }
    : undefined;
}

function judgeQueue(view: View, broker: Workload, pod: Pod, queue: Queue): Fault[] {
  const { name, waiting, source } = queue;
  const perMs = (riseOf(waiting) ?? 0) / spanOfPoints(waiting.points);
  const isGrowing = perMs > 0 && waiting.points.every(([, value], at) => value >= (waiting.points[at - 1]?.[1] ?? 0));
  const trouble = isGrowing || last(queue.consumers) === 0 ? troubleOf(queue, perMs) : undefined;
  if (!trouble || perMs < 0) return [];
  const clients = clientsOfBroker(view, pod, queue);
  const workloads = clients.flatMap(({ controller }) => (controller.kind === 'CronJob' ? [] : controller));
  const stopped = only(workloads.filter((each) => desiredPods(each) === 0));
  const sleeper = stopped
    ? sleeperOf(view, stopped)
    : clients.find(({ controller, isNamed }) => controller.kind === 'CronJob' && (isNamed || workloads.length === 0)) &&
      'A CronJob';
  if (!isGrowing && (!stopped || sleeper)) return [];

  const [backlog, queueName] = [last(waiting) ?? 0, name ? `queue ${name}` : 'a queue'];
  const consumer =
    stopped ??
    only(workloads.filter((each) => clients.some(({ controller, isNamed }) => isNamed && controller === each)));
  const waits = `${count(backlog, 'message waits', 'messages wait')}${isGrowing ? ', and the backlog grows' : ''}`;
  const replicas = (stopped && autoscalerOf(view, refOf(stopped))?.spec?.minReplicas) || 1;
  const measurement: Measurement = {
    name: `the backlog of ${name ?? broker.ref.name}`,
    unit: 'count',
    value: backlog,
    source,
    ...plotted(waiting.points),
  };
  const candidates = listOf(
    workloads.map(({ metadata }) => metadata.name),
    3,
    'or',
  );
  const said = `${capitalised(queueName)} of ${broker.ref.name} ${trouble.what}: ${waits}`;
  return [
    {
      object: consumer ? refOf(consumer) : sourceOf(broker),
      key: `queue ${name ?? ''}`,
      severity: sleeper ? 'info' : isGrowing ? trouble.severity : 'warning',
      confidence: clients.some(({ isNamed }) => isNamed) || !stopped ? 'confirmed' : 'likely',
      summary: stopped ? `${stopped.metadata.name} is scaled to 0 replicas, so ${uncapitalised(said)}` : said,
      unless:
        consumer || view.canRead(CronJob, { namespace: pod.metadata.namespace }) ? undefined : 'a CronJob empties it',
      measurements: [measurement],
      evidence: [
        ...(isGrowing
          ? [
              fromProbe(
                `it grew by ${formatAmount(perMs * MINUTE, 'count')} a minute over the last ${formatDuration(spanOfPoints(waiting.points))}`,
              ),
            ]
          : []),
        ...(consumer
          ? [
              fromObject(
                `${describeRef(refOf(consumer))} is ${clients.some(({ isNamed }) => isNamed) ? "given the queue's name" : 'the one client of the broker that is stopped'}`,
              ),
            ]
          : []),
        ...(sleeper ? [fromObject(`${sleeper} decides when it is consumed`)] : []),
      ],
      passOn: [fromProbe(uncapitalised(said))],
      fixes:
        stopped && !sleeper
          ? [
              {
                summary: `Start ${stopped.metadata.name} again`,
                risk: 'disruptive',
                actions: [scale(refOf(stopped), replicas)],
                change: `set replicas to ${replicas}`,
              },
            ]
          : [
              byHand(
                `Start, restart or scale up its consumer${candidates && `, which may be ${candidates}`}`,
                "Check that the consumer has the queue's name right",
              ),
            ],
      grace: isGrowing ? { since: new Date(view.now - backlog / perMs).toISOString(), ms: MINUTE } : undefined,
      dependsOn: stopped
        ? [availabilityOf(refOf(stopped))]
        : workloads
            .filter(
              (each) =>
                consumer === each ||
                servicesSelecting(view, each.metadata.namespace, each.spec?.template?.metadata?.labels).length === 0,
            )
            .map(refOf)
            .flatMap((each) => [availabilityOf(each), callsOf(each), ownThrottling(each)]),
    },
  ];
}

export const queueUnconsumed = defineCheck({
  id: 'usage-queue-unconsumed',
  title: 'A queue grows, and nobody consumes it',
  explanation: `A broker's own metrics, or Prometheus, show messages that wait, and no consumer or none that takes any. The finding is on the
    consumer where the workloads' settings show which that is, and is folded into whatever stops it. Dead-letter queues are left out, and a queue that a
    CronJob or an autoscaler sees to is a note.`,
  subject: usages,
  aspect: 'upkeep',
  run(view, { workload, pods }) {
    const [first] = pods.filter(isReady);
    if (!first || (view.scope.sweep && !askedInSweep(view, view.scope).has(refKey(workload.ref)))) return undefined;
    // Each member of a clustered broker counts its own queues.
    const asked = isKnownToCount(first) ? pods.filter(isReady).slice(0, 3) : [first];
    return view
      .each(asked, (pod) =>
        view.each(backlogsOf(view, pod).slice(0, 10), (queue) => judgeQueue(view, workload, pod, queue)),
      )
      .flat(2);
  },
});
