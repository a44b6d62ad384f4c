export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };

/** Reads "90s", "1m30s" or "0" as milliseconds. */
export function parseDuration(text: string): number | undefined {
  if (text === '0') return 0;
  if (!/^(\d+(\.\d+)?(ms|s|m|h|d))+$/.test(text)) return undefined;
  const parts = [...text.matchAll(/([\d.]+)(ms|s|m|h|d)/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS[unit] ?? 0), 0);
}

/** "45s", "12m", "3h", "9d": rounded down, as kubectl's AGE column is. */
export function formatDuration(ms: number): string {
  if (ms >= 2 * DAY) return `${Math.floor(ms / DAY)}d`;
  if (ms >= 2 * HOUR) return `${Math.floor(ms / HOUR)}h`;
  if (ms >= 2 * MINUTE || ms === MINUTE) return `${Math.floor(ms / MINUTE)}m`;
  return `${Math.max(0, Math.floor(ms / SECOND))}s`;
}

/** Milliseconds from a Kubernetes timestamp to now. What has no timestamp counts as old. */
export function ageOf(timestamp: string | undefined, now: number): number {
  const then = Date.parse(timestamp ?? '');
  return Number.isNaN(then) ? Infinity : now - then;
}

export function earliest(timestamps: readonly (string | undefined)[]): string | undefined {
  return timestamps.filter(Boolean).sort()[0];
}

export function latest(timestamps: readonly (string | undefined)[]): string | undefined {
  return timestamps.filter(Boolean).sort().at(-1);
}

/** As Kubernetes writes a time: in whole seconds. */
export const timestampOf = (time: number | string): string => new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
