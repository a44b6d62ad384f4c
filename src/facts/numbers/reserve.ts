import { type Hop, isDefined, type Measurement, View } from '../../engine/index.ts';
import type { Point, Series } from '../../k8s/metrics.ts';
import { ageOf, formatAmount, formatDuration, HOUR, MINUTE, SECOND } from '../../text/index.ts';
import { climbOf } from './compare.ts';
import { type Numbers, plotted, spanOfPoints } from './series.ts';

// Something that runs out, such as memory or a disk: how full it is, and when it will be full.

export interface Samples {
  source: string;
  /** How much is used. */
  points: readonly Point[];
}

export interface Reserve extends Samples {
  /** "the memory of web-x2x4p" */
  name: string;
  unit: 'bytes' | 'count';
  limit: number;
}

export const usedOf = ({ points }: Samples): number => points.at(-1)?.[1] ?? 0;
export const shareOf = (reserve: Reserve): number => usedOf(reserve) / reserve.limit;

/** From a series of what is used, or of what is free. None where that or the limit is unknown. */
export function reserveOf(
  name: string,
  unit: Reserve['unit'],
  numbers: Numbers | undefined,
  { limit, used, free }: { limit: number | undefined; used?: Series; free?: Series },
): Reserve | undefined {
  if (!numbers || !limit || !(used ?? free)) return undefined;
  const points = used?.points ?? (free?.points ?? []).map(([time, value]): Point => [time, limit - value]);
  return { name, unit, limit, source: numbers.source, points };
}

export function fullest<T extends Reserve>(reserves: readonly (T | undefined)[]): T | undefined {
  return reserves.filter(isDefined).sort((a, b) => shareOf(b) - shareOf(a))[0];
}

/** So little is left that an ordinary write fails. */
export const isUsedUp = (reserve: Reserve): boolean =>
  reserve.limit - usedOf(reserve) <= Math.min(0.02 * reserve.limit, reserve.unit === 'bytes' ? 100 * 2 ** 20 : 100);

export function measurementOf(reserve: Reserve): Measurement {
  const { name, unit, limit, source, points } = reserve;
  return {
    name,
    unit,
    value: usedOf(reserve),
    source,
    comparedWith: { kind: 'limit', value: limit },
    ...plotted(points),
  };
}

/** "178Mi of 200Mi (89%)" */
export const describeUse = (reserve: Reserve): string =>
  `${formatAmount(usedOf(reserve), reserve.unit)} of ${formatAmount(reserve.limit, reserve.unit)} (${formatAmount(shareOf(reserve), 'share')})`;

export function reserveHop(label: string, reserve: Reserve | undefined): Hop[] {
  if (!reserve) return [];
  return [
    {
      label,
      status: isUsedUp(reserve) ? 'failed' : shareOf(reserve) >= 0.9 ? 'warning' : 'ok',
      text: describeUse(reserve),
    },
  ];
}

export interface Forecast extends Reserve {
  perMs: number;
  leftMs: number;
  /** For how long it was seen to climb. None where only the average since it was empty is known. */
  overMs?: number;
}

/** The ways to learn how a reserve changes, the best first. */
export interface Inquiry {
  history?: () => Samples | undefined;
  /** Takes up to 20 s. */
  watch?: () => Samples | undefined;
  emptyAt?: string;
  /** A smaller rise than this may be chance. */
  noise: number;
}

const SHORTEST_HISTORY_MS = 2 * MINUTE;
const SHORTEST_WATCH_MS = 4 * SECOND;

/** When it will be full. `steady`: it was seen not to climb. Undefined: nothing tells. */
export function forecastOf(
  view: View,
  reserve: Reserve,
  { history, watch, emptyAt, noise }: Inquiry,
): Forecast | 'steady' | undefined {
  const spanning = (ms: number, samples?: Samples) =>
    samples && spanOfPoints(samples.points) >= ms ? samples : undefined;
  const seen = spanning(SHORTEST_HISTORY_MS, history?.()) ?? spanning(SHORTEST_WATCH_MS, watch?.());
  const latest = { ...reserve, ...seen };
  const climb = seen
    ? climbOf(seen.points, Math.max(noise, reserve.limit / 400))
    : { perMs: usedOf(reserve) / Math.max(SECOND, ageOf(emptyAt, view.now)) };
  if (!climb?.perMs) return seen && 'steady';
  return { ...latest, ...climb, leftMs: Math.max(0, reserve.limit - usedOf(latest)) / climb.perMs };
}

export const SOON_MS = 30 * MINUTE;

/** Whether a good part is used, and the rest would soon be at the average pace since it was empty. */
export function fillsFast(view: View, reserve: Reserve, emptyAt: string | undefined): boolean {
  const share = shareOf(reserve);
  return share >= 0.25 && (ageOf(emptyAt, view.now) * (1 - share)) / share < SOON_MS;
}

/** "in about 4m" */
export const describeDeadline = ({ leftMs }: Forecast): string =>
  leftMs < MINUTE ? 'within a minute' : `in about ${formatDuration(Math.max(leftMs, 2 * MINUTE))}`;

/** "it grew by 15Mi a minute over the last 12s" */
export function describeClimb({ perMs, overMs, unit }: Forecast): string {
  const [ms, period] = (overMs ?? 0) > HOUR ? [HOUR, 'an hour'] : [MINUTE, 'a minute'];
  const when = overMs
    ? `over the last ${formatDuration(overMs)}`
    : 'on average since the pod started, and may have stopped since';
  return `it grew by ${formatAmount(perMs * ms, unit)} ${period} ${when}`;
}
