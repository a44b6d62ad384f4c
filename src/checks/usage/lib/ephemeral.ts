import { isDefined, View } from '../../../engine/index.ts';
import { numbersOfPod } from '../../../facts/numbers/readings.ts';
import type { Reserve } from '../../../facts/numbers/reserve.ts';
import { type Numbers, seriesOf } from '../../../facts/numbers/series.ts';
import { type Instance, instancesOf } from '../../../k8s/container-state.ts';
import { type Container, Pod } from '../../../k8s/kinds/index.ts';
import { METRIC, type Point, type Series } from '../../../k8s/metrics.ts';
import { parseQuantity } from '../../../k8s/quantity.ts';

export type EphemeralReserve = Reserve & { instance: Instance; largest: Series };

export const ephemeralLimitOf = ({ resources }: Container) => parseQuantity(resources?.limits?.['ephemeral-storage']);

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
export function ephemeralOf(view: View, pod: Pod): EphemeralReserve[] {
  const [numbers, instances] = [
    numbersOfPod(view, pod),
    instancesOf(pod).filter(({ status }) => status.state?.running),
  ];
  const limited = instances.filter(({ container }) => ephemeralLimitOf(container) > 0);
  if (!numbers || !limited[0]) return [];
  const written = ({ container: { name } }: Instance) =>
    [METRIC.rootfs, METRIC.logs].map((metric) => seriesOf(numbers, metric, { container: name }));
  const onDisk = (pod.spec?.volumes ?? []).filter(({ emptyDir }) => emptyDir && !emptyDir.medium);
  const all = [
    ...instances.flatMap(written),
    ...onDisk.map(({ name }) => seriesOf(numbers, METRIC.volumeUsed, { volume: name })),
  ];
  const total = limited.reduce((sum, { container }) => sum + ephemeralLimitOf(container), 0);
  return [
    ...limited.flatMap((each) =>
      ofParts(
        `the ephemeral storage of ${each.container.name} in ${pod.metadata.name}`,
        numbers,
        each,
        ephemeralLimitOf(each.container),
        written(each),
      ),
    ),
    ...ofParts(`the ephemeral storage of ${pod.metadata.name}`, numbers, limited[0], total, all),
  ];
}
