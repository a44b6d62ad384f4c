import type { Measurement } from '../../engine/index.ts';
import type { Point } from '../../k8s/metrics.ts';
import { spanOfPoints } from './series.ts';

// The one comparison of numbers: with a peer's, or with their own past.

/** Healthy replicas, and a healthy replica's good and bad minutes, differ by less than this. */
const FACTOR = 4;

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}

/** Far above what is usual, and large enough to matter. */
export const standsOut = (value: number, usual: number, least: number): boolean =>
  value >= Math.max(least, FACTOR * usual);

/** What is usual for a series is its best few samples in a row: a fault may fill most of it. */
export function usualIn(values: readonly number[], inARow = 5): number {
  let usual = median(values);
  for (let at = 0; at + inARow <= values.length; at += inARow)
    usual = Math.min(usual, median(values.slice(at, at + inARow)));
  return usual;
}

/** What is usual among the peers of a member, where its own value stands out from that. */
export function oddAmongPeers(own: number, peers: readonly number[], least: number): Measurement['comparedWith'] {
  return peers.length > 0 && standsOut(own, median(peers), least) ? { kind: 'peers', value: median(peers) } : undefined;
}

const FEWEST_OF_A_STRETCH = 9;

/** A series must rise in each third of a stretch. The pace is that of its later part. */
function paceOf(points: readonly Point[], noise: number): number | undefined {
  const third = Math.max(1, Math.floor(points.length / 3));
  const parts = [points.slice(0, third), points.slice(third, -third), points.slice(-third)].filter(
    ({ length }) => length > 0,
  );
  const marks = parts.map((part) => [0, 1].map((axis) => median(part.map((point) => point[axis] ?? 0))));
  const paces = marks
    .slice(1)
    .map(([time = 0, value = 0], at) => (value - (marks[at]?.[1] ?? 0)) / (time - (marks[at]?.[0] ?? 0)));
  const rise = (marks.at(-1)?.[1] ?? 0) - (marks[0]?.[1] ?? 0);
  if (rise < noise || !paces.every((pace) => pace > 0)) return undefined;
  // Two samples may lie a moment apart.
  if (points.length < FEWEST_OF_A_STRETCH) return rise / spanOfPoints(points);
  return paces.at(-1) ?? 0;
}

/** How fast a series climbs to new heights, over the longest recent stretch in which it does. A sawtooth does not. */
export function climbOf(points: readonly Point[], noise: number): { perMs: number; overMs: number } | undefined {
  const last = points.at(-1)?.[1] ?? 0;
  if (points.length < 2 || points.some(([, value]) => value > last + noise)) return undefined;
  for (let stretch = points; ; stretch = stretch.slice(Math.floor(stretch.length / 2))) {
    const perMs = paceOf(stretch, noise);
    if (perMs) return { perMs, overMs: spanOfPoints(stretch) };
    if (stretch.length < 2 * FEWEST_OF_A_STRETCH) return undefined;
  }
}
