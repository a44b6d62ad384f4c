import { byHand, editContainer, sourceOf, withRollout } from '../../actions/index.ts';
import { defineCheck, type Fault, fromProbe, View } from '../../engine/index.ts';
import { watchedOnNode } from '../../facts/numbers/readings.ts';
import {
  describeClimb,
  describeDeadline,
  describeUse,
  fillsFast,
  forecastOf,
  fullest,
  measurementOf,
  type Samples,
  shareOf,
  SOON_MS,
  usedOf,
} from '../../facts/numbers/reserve.ts';
import { seriesOf } from '../../facts/numbers/series.ts';
import { METRIC } from '../../k8s/metrics.ts';
import { isActive } from '../../k8s/pods.ts';
import { kubeletStats } from '../../k8s/probes/numbers.ts';
import { formatQuantity } from '../../k8s/quantity.ts';
import { HOUR } from '../../text/index.ts';
import { ephemeralLimitOf, ephemeralOf, type EphemeralReserve } from './lib/ephemeral.ts';
import { usages } from './lib/subject.ts';

const HORIZON_MS = 6 * HOUR;
const NOISE = 64 * 1024;

function watchStorage(view: View, reserve: EphemeralReserve): Samples | undefined {
  const { name, labels, points } = reserve.largest;
  const numbers =
    name === METRIC.volumeUsed ? undefined : watchedOnNode(view, kubeletStats, name, reserve.instance.pod);
  const rest = usedOf(reserve) - (points.at(-1)?.[1] ?? 0);
  return (
    numbers && {
      source: numbers.source,
      points: (seriesOf(numbers, name, labels)?.points ?? []).map(([time, value]) => [time, value + rest]),
    }
  );
}

export const ephemeralStorageFilling = defineCheck({
  id: 'usage-ephemeral-storage-filling',
  title: 'A pod nears its limit of ephemeral storage',
  explanation: `The kubelet evicts a pod whose own files, log and emptyDirs together outgrow that limit. From four fifths of it, or earlier where they have grown fast, they are watched
    for a few seconds. Where they do not grow, nothing is reported.`,
  subject: usages,
  aspect: 'upkeep',
  run(view, { workload, pods }) {
    const reserve = fullest(pods.flatMap((pod) => ephemeralOf(view, pod)));
    if (!reserve) return undefined;
    const { instance, largest } = reserve;
    const { pod, container } = instance;
    const [isNear, started] = [shareOf(reserve) >= 0.8, pod.status?.startTime];
    if (!isNear && !fillsFast(view, reserve, started)) return undefined;
    const forecast = forecastOf(view, reserve, {
      noise: NOISE,
      watch: () => watchStorage(view, reserve),
      emptyAt: isNear ? started : undefined,
    });
    if (typeof forecast !== 'object' || forecast.leftMs > (isNear ? HORIZON_MS : SOON_MS)) return undefined;
    const where =
      { [METRIC.rootfs]: "the container's own file system", [METRIC.logs]: "the container's log" }[largest.name] ??
      `emptyDir ${largest.labels.volume ?? ''}`;
    const raised = formatQuantity('storage', ephemeralLimitOf(container) + reserve.limit);
    const summary = `Raise the ephemeral-storage limit of ${container.name} to ${raised}`;
    const fault: Fault = {
      object: sourceOf(workload),
      severity: 'warning',
      confidence: 'likely',
      summary: `Its ephemeral storage is at ${describeUse(forecast)} and growing: the pod will be evicted at that limit ${describeDeadline(forecast)}`,
      measurements: [measurementOf(forecast)],
      evidence: [fromProbe(describeClimb(forecast)), fromProbe(`most of it is in ${where}`)],
      fixes: [
        editContainer(workload, container.name, summary, { resources: { limits: { 'ephemeral-storage': raised } } }),
        byHand(`Find what writes to ${where}, and have it write less or clean up`),
      ],
    };
    return withRollout(view, workload, workload.pods.filter(isActive), fault, { undoFirst: true });
  },
});
