import { byHand, guessed, restart, scale, sourceOf } from '../../actions/index.ts';
import {
  availabilityOf,
  callsOf,
  defineCheck,
  describeRef,
  type Fault,
  fromObject,
  fromProbe,
  memoized,
  type ProposedFix,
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
import { autoscalerOf } from '../../facts/sleepers.ts';
import { CronJob, Pod } from '../../k8s/kinds/index.ts';
import { QUEUE, type Series } from '../../k8s/metrics.ts';
import { isReady, podTarget } from '../../k8s/pods.ts';
import { desiredPods, ownersOf, type Workload, workloadAt } from '../../k8s/workload.ts';
import {
  capitalised,
  count,
  DAY,
  formatAmount,
  formatDuration,
  HOUR,
  listOf,
  MINUTE,
  SECOND,
  timestampOf,
} from '../../text/index.ts';
import { type Consumers, consumersOfQueue } from './lib/consumers.ts';
import { type Queue, queueAgain, queuesIn } from './lib/queues.ts';
import { usages } from './lib/subject.ts';

const FEWEST_WAITING = { unconsumed: 10, consumed: 100 };
const MOST_BROKERS = 20;
const FORGOTTEN_MS = 6 * HOUR;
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

function fixesFor(view: View, { consumer, candidates, sleeper }: Consumers): ProposedFix[] {
  const checkName = "Check that the consumer has the queue's name right";
  const workload = consumer && !sleeper ? workloadAt(view, refOf(consumer)) : undefined;
  if (!consumer || !workload) {
    const names = listOf(
      candidates.map(({ metadata }) => metadata.name),
      3,
      'or',
    );
    return [byHand(`Start, restart or scale up its consumer${names && `, which may be ${names}`}`, checkName)];
  }
  const { ref } = workload;
  if (desiredPods(consumer) !== 0)
    return [guessed(restart(workload, `Restart ${ref.name}, after saving its log`)), byHand(checkName)];
  const replicas = autoscalerOf(view, ref)?.spec?.minReplicas || 1;
  return [
    {
      summary: `Start ${ref.name} again`,
      risk: 'disruptive',
      actions: [scale(ref, replicas)],
      change: `set replicas to ${replicas}`,
    },
  ];
}

function judgeQueue(view: View, broker: Workload, pod: Pod, queue: Queue): Fault[] {
  const { name, group, waiting, source } = queue;
  const [backlog, overMs] = [last(waiting) ?? 0, spanOfPoints(waiting.points)];
  const perMs = (riseOf(waiting) ?? 0) / overMs;
  const isGrowing = perMs > 0 && waiting.points.every(([, value], at) => value >= (waiting.points[at - 1]?.[1] ?? 0));
  const trouble = isGrowing || (perMs === 0 && last(queue.consumers) === 0) ? troubleOf(queue, perMs) : undefined;
  if (!trouble) return [];
  const consumers = consumersOfQueue(view, pod, queue);
  const { consumer, candidates, word, sleeper } = consumers;
  const isStopped = consumer && desiredPods(consumer) === 0;
  if (!isGrowing && (!isStopped || sleeper)) return [];

  // Brokers keep queues and groups whose consumers were retired long ago.
  const isForgotten = !consumer && last(queue.consumers) === 0 && backlog / perMs > FORGOTTEN_MS;
  const which = `${name ? `queue ${name}` : 'a queue'}${group && group !== name ? ` of consumer group ${group}` : ` of ${broker.ref.name}`}`;
  const said = `${which} ${trouble.what}: ${count(backlog, 'message waits', 'messages wait')}${isGrowing ? ', and the backlog grows' : ''}`;
  const state = isStopped ? 'is scaled to 0 replicas' : 'does not keep up';
  const sign = word ? `has ${word} in its settings or its name` : 'is the one client of the broker that is stopped';
  return [
    {
      object: consumer ? refOf(consumer) : sourceOf(broker),
      key: which,
      severity: sleeper || isForgotten ? 'info' : isGrowing ? trouble.severity : 'warning',
      confidence: consumer && !word ? 'likely' : 'confirmed',
      summary: consumer ? `${consumer.metadata.name} ${state}, so ${said}` : capitalised(said),
      unless:
        consumer || view.canRead(CronJob, { namespace: pod.metadata.namespace }) ? undefined : 'a CronJob empties it',
      measurements: [
        {
          name: `the backlog of ${name ?? broker.ref.name}`,
          unit: 'count',
          value: backlog,
          source,
          ...plotted(waiting.points),
        },
      ],
      evidence: [
        ...(isGrowing
          ? [
              fromProbe(
                `it grew by ${formatAmount(perMs * MINUTE, 'count')} a minute over the last ${formatDuration(overMs)}`,
              ),
            ]
          : []),
        ...(consumer ? [fromObject(`${describeRef(refOf(consumer))} ${sign}`)] : []),
        ...(sleeper ? [fromObject(`${sleeper} decides when it is consumed`)] : []),
      ],
      passOn: [fromProbe(said)],
      fixes: fixesFor(view, consumers),
      grace: isGrowing ? { since: timestampOf(view.now - Math.min(DAY, backlog / perMs)), ms: MINUTE } : undefined,
      dependsOn: (consumer ? [consumer] : candidates)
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
