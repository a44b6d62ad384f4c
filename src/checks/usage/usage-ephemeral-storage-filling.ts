import { byHand, editContainer, sourceOf, withRollout } from '../../actions/index.ts';
import { defineCheck, type Fault, fromProbe, isDefined, View } from '../../engine/index.ts';
import { numbersOfPod, watchedOnNode } from '../../facts/numbers/readings.ts';
import {
  describeClimb,
  describeDeadline,
  describeUse,
  forecastOf,
  fullest,
  measurementOf,
  type Reserve,
  type Samples,
  shareOf,
  usedOf,
} from '../../facts/numbers/reserve.ts';
import { type Numbers, seriesOf } from '../../facts/numbers/series.ts';
import type { Instance } from '../../k8s/container-state.ts';
import { type Container, Pod } from '../../k8s/kinds/index.ts';
import { METRIC, type Point, type Series } from '../../k8s/metrics.ts';
import { isActive } from '../../k8s/pods.ts';
import { kubeletStats } from '../../k8s/probes/numbers.ts';
import { formatQuantity, parseQuantity } from '../../k8s/quantity.ts';
import { HOUR } from '../../text/index.ts';
import { runningInstances, usages } from './lib/subject.ts';

const HORIZON_MS = 6 * HOUR;
const NOISE = 64 * 1024;

type EphemeralReserve = Reserve & { instance: Instance; largest: Series };

const limitOf = ({ resources }: Container) => parseQuantity(resources?.limits?.['ephemeral-storage']);

/** The largest part is followed, and the others are taken to stay as they are. */
function ofParts(
  name: string,
  numbers: Numbers,
  instance: Instance,
  limit: number,
  parts: readonly (Series | undefined)[],
): EphemeralReserve[] {
  const sizeOf = (series: Series) => series.points.at(-1)?.[1] ?? 0;
  const [largest, ...others] = parts.filter(isDefined).sort((a, b) => sizeOf(b) - sizeOf(a));
  const rest = others.reduce((sum, each) => sum + sizeOf(each), 0);
  const points = largest?.points.map(([time, value]): Point => [time, value + rest]) ?? [];
  return largest ? [{ name, unit: 'bytes', limit, source: numbers.source, points, instance, largest }] : [];
}

/** The kubelet holds each container to its own limit, and the pod with its emptyDirs to the sum of them. */
function ephemeralOf(view: View, pod: Pod): EphemeralReserve[] {
  const [numbers, instances] = [numbersOfPod(view, pod), runningInstances([pod])];
  const limited = instances.filter(({ container }) => limitOf(container) > 0);
  if (!numbers || !limited[0]) return [];
  const written = ({ container: { name } }: Instance) =>
    [METRIC.rootfs, METRIC.logs].map((metric) => seriesOf(numbers, metric, { container: name }));
  const onDisk = (pod.spec?.volumes ?? []).filter(({ emptyDir }) => emptyDir && !emptyDir.medium);
  const all = [
    ...instances.flatMap(written),
    ...onDisk.map(({ name }) => seriesOf(numbers, METRIC.volumeUsed, { volume: name })),
  ];
  const total = limited.reduce((sum, { container }) => sum + limitOf(container), 0);
  return [
    ...limited.flatMap((each) =>
      ofParts(
        `the ephemeral storage of ${each.container.name} in ${pod.metadata.name}`,
        numbers,
        each,
        limitOf(each.container),
        written(each),
      ),
    ),
    ...ofParts(`the ephemeral storage of ${pod.metadata.name}`, numbers, limited[0], total, all),
  ];
}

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
  explanation: `The kubelet evicts a pod whose own files, log and emptyDirs together outgrow that limit. From four fifths of it they are watched
    for a few seconds. Where they do not grow, nothing is reported.`,
  subject: usages,
  aspect: 'upkeep',
  run(view, { workload, pods }) {
    const reserve = fullest(pods.flatMap((pod) => ephemeralOf(view, pod)));
    if (!reserve || shareOf(reserve) < 0.8) return undefined;
    const { instance, largest } = reserve;
    const { pod, container } = instance;
    const forecast = forecastOf(view, reserve, {
      noise: NOISE,
      watch: () => watchStorage(view, reserve),
      emptyAt: pod.status?.startTime,
    });
    if (typeof forecast !== 'object' || forecast.leftMs > HORIZON_MS) return undefined;
    const where =
      { [METRIC.rootfs]: "the container's own file system", [METRIC.logs]: "the container's log" }[largest.name] ??
      `emptyDir ${largest.labels.volume ?? ''}`;
    const raised = formatQuantity('storage', limitOf(container) + reserve.limit);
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
