import { restart, sourceOf, withRollout } from '../../actions/index.ts';
import {
  availabilityOf,
  defineCheck,
  type Fault,
  fromMeasurement,
  fromObject,
  fromProbe,
  isDefined,
  uniqueBy,
  View,
} from '../../engine/index.ts';
import { limitOfPod, moreMemory } from '../../facts/containers/more-memory.ts';
import { describeContainer } from '../../facts/containers/trouble.ts';
import { median } from '../../facts/numbers/compare.ts';
import { numbersOfPod, watchedOnNode } from '../../facts/numbers/readings.ts';
import {
  describeClimb,
  describeDeadline,
  describeUse,
  forecastOf,
  fullest,
  measurementOf,
  type Reserve,
  reserveOf,
  type Samples,
  shareOf,
} from '../../facts/numbers/reserve.ts';
import { seriesOf } from '../../facts/numbers/series.ts';
import type { Instance } from '../../k8s/container-state.ts';
import { METRIC } from '../../k8s/metrics.ts';
import { isActive, runningContainers } from '../../k8s/pods.ts';
import { kubeletStats } from '../../k8s/probes/numbers.ts';
import { parseQuantity } from '../../k8s/quantity.ts';
import { revisionHash } from '../../k8s/revisions.ts';
import { ageOf, formatDuration, HOUR, MINUTE, uncapitalised } from '../../text/index.ts';
import { historyOfContainer } from './lib/history.ts';
import { runningInstances, usages } from './lib/subject.ts';

const HORIZON_MS = 6 * HOUR;
/** Seconds of samples say little of the hours to come. */
const HORIZON_OF_A_WATCH_MS = HOUR;
const NOISE = 512 * 1024;

type MemoryReserve = Reserve & { instance: Instance; metric: string };

/** The kernel can drop the page cache, which the working set includes, so the anonymous memory is followed where it is known. */
function memoryOf(view: View, instance: Instance): MemoryReserve | undefined {
  const { pod, container } = instance;
  const numbers = numbersOfPod(view, pod);
  const used = [METRIC.rss, METRIC.workingSet]
    .map((name) => seriesOf(numbers, name, { container: container.name }))
    .find(isDefined);
  const limit = parseQuantity(container.resources?.limits?.memory ?? limitOfPod(instance));
  const reserve = reserveOf(`the memory of ${container.name} in ${pod.metadata.name}`, 'bytes', numbers, {
    limit,
    used,
  });
  return reserve && used && { ...reserve, instance, metric: used.name };
}

/** A runtime with a large heap sits near its limit for days, and is not watched for that alone. */
function isWorthWatching(view: View, reserve: MemoryReserve, peers: readonly MemoryReserve[]): boolean {
  const { status } = reserve.instance;
  const share = shareOf(reserve);
  if (share < (view.scope.sweep ? 0.7 : 0.5) || reserve.metric !== METRIC.rss) return false;
  const leftAtItsPaceMs = (ageOf(status.state?.running?.startedAt, view.now) * (1 - share)) / share;
  const isAheadOfPeers = peers.length > 0 && share - median(peers.map(shareOf)) > 0.25;
  return (
    leftAtItsPaceMs < HORIZON_OF_A_WATCH_MS ||
    share >= 0.95 ||
    isAheadOfPeers ||
    status.lastState?.terminated?.reason === 'OOMKilled'
  );
}

function watchMemory(view: View, { instance: { pod, container }, metric }: MemoryReserve): Samples | undefined {
  const numbers = watchedOnNode(view, kubeletStats, metric, pod);
  // The pod as a whole is sampled at other moments than its one container, which doubles the samples.
  const names = runningContainers(pod).length === 1 ? [container.name, undefined] : [container.name];
  const points = names.flatMap((name) => seriesOf(numbers, metric, { container: name })?.points ?? []);
  return numbers && { source: numbers.source, points: uniqueBy(points, ([time]) => time).sort(([a], [b]) => a - b) };
}

export const memoryRunningOut = defineCheck({
  id: 'usage-memory-running-out',
  title: "A container's memory climbs toward its limit",
  explanation: `It will be killed when it gets there. The climb is seen in Prometheus, or by watching the kubelet's numbers for a few seconds.
    Memory that is high and steady is no fault, and nor is the page cache, which the kernel can drop. Where the climb began with a
    release, the fix goes back to the one before.`,
  subject: usages,
  aspect: 'upkeep',
  run(view, { workload, pods }) {
    const all = runningInstances(pods).flatMap((instance) => memoryOf(view, instance) ?? []);
    const reserve = fullest(all);
    if (!reserve || shareOf(reserve) < 0.5) return undefined;
    const { instance, metric } = reserve;
    const { pod, container, status } = instance;
    const peers = all.filter((each) => each !== reserve && each.instance.container.name === container.name);
    const isWatched = isWorthWatching(view, reserve, peers);
    const forecast = forecastOf(view, reserve, {
      noise: NOISE,
      history: () => (metric === METRIC.rss ? historyOfContainer(view, instance, metric) : undefined),
      watch: () => (isWatched ? watchMemory(view, reserve) : undefined),
    });
    if (!forecast && (isWatched || shareOf(reserve) >= 0.95)) view.doubt();
    if (!forecast || forecast === 'steady') return undefined;
    if (
      forecast.leftMs >
      ((forecast.overMs ?? 0) > 2 * MINUTE ? Math.min(HORIZON_MS, 20 * (forecast.overMs ?? 0)) : HORIZON_OF_A_WATCH_MS)
    )
      return undefined;

    const killed = status.lastState?.terminated;
    const fault: Fault = {
      object: sourceOf(workload),
      key: container.name,
      severity: 'warning',
      confidence: 'likely',
      summary: `The memory of ${uncapitalised(describeContainer(instance))} is at ${describeUse(forecast)} and rising: it will reach its limit and be killed ${describeDeadline(forecast)}`,
      measurements: [measurementOf(forecast)],
      evidence: [
        fromProbe(describeClimb(forecast)),
        ...(killed?.reason === 'OOMKilled'
          ? [
              fromObject(
                `${pod.metadata.name} was killed for that ${formatDuration(ageOf(killed.finishedAt, view.now))} ago`,
              ),
            ]
          : []),
      ],
      fixes: [
        ...moreMemory(workload, instance),
        restart(workload, 'Restart it at a time of your choice, which buys as much time again'),
      ],
      // One that has already been killed is told as that.
      dependsOn:
        killed?.reason === 'OOMKilled'
          ? [
              availabilityOf(workload.ref),
              { ref: workload.ref, aspect: 'upkeep', accepts: ({ measurements }) => !measurements },
            ]
          : [],
      passOn: [fromMeasurement(measurementOf(forecast)), fromProbe(describeClimb(forecast))],
    };
    return withRollout(
      view,
      workload,
      workload.pods.filter((each) => isActive(each) && revisionHash(each) === revisionHash(pod)),
      fault,
      { undoFirst: true },
    );
  },
});
