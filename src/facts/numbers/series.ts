import type { Measurement } from '../../engine/index.ts';
import type { Point, Series } from '../../k8s/metrics.ts';

/** Series, and where they came from: "the kubelet". */
export interface Numbers {
  source: string;
  series: readonly Series[];
}

/** A label that is given as undefined must be absent. */
export function seriesOf(
  numbers: Numbers | undefined,
  name: string,
  labels: Record<string, string | undefined> = {},
): Series | undefined {
  const wanted = Object.entries(labels);
  return numbers?.series.find(
    (each) => each.name === name && wanted.every(([key, value]) => each.labels[key] === value),
  );
}

/** The latest value. An absent series is unknown, never zero. */
export const lastValue = (...args: Parameters<typeof seriesOf>): number | undefined =>
  seriesOf(...args)?.points.at(-1)?.[1];

/** By how much a series rose between its first sample and its last. */
export function riseOf(series: Series | undefined): number | undefined {
  const [first, last] = [series?.points[0], series?.points.at(-1)];
  return first && last && first !== last ? last[1] - first[1] : undefined;
}

export const spanOfPoints = (points: readonly Point[]): number => (points.at(-1)?.[0] ?? 0) - (points[0]?.[0] ?? 0);

/** The mean of a histogram: between two readings where it counted anything then, or else since its process started. */
export function meanOf(numbers: Numbers | undefined, family: string, labels: Record<string, string> = {}) {
  const [sum, total] = [seriesOf(numbers, `${family}_sum`, labels), seriesOf(numbers, `${family}_count`, labels)];
  const [[, firstSum = 0] = [], [, calls = 0] = []] = [sum?.points[0], total?.points[0]];
  const recent = riseOf(total) ?? 0;
  if (calls === 0) return undefined;
  return { calls, overall: firstSum / calls, lately: recent > 0 ? (riseOf(sum) ?? 0) / recent : undefined };
}

const MOST_POINTS = 60;

/** Few enough for a report, with the last among them. */
export function plotted(points: readonly Point[]): Pick<Measurement, 'points'> {
  const step = Math.ceil(points.length / MOST_POINTS);
  const kept = points.filter((_, at) => (points.length - 1 - at) % step === 0);
  return kept.length > 1
    ? { points: kept.map(([time, value]) => ({ time: new Date(time).toISOString(), value })) }
    : {};
}
