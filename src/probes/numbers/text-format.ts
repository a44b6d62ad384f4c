import parse from 'parse-prometheus-text-format';
import { getOrAdd, unlessInvalid } from '../../engine/index.ts';
import { KEPT_LABELS, type Series } from '../../k8s/metrics.ts';
import type { Redactor } from '../../redact/index.ts';
import { clip } from '../../text/index.ts';

const MOST_SERIES = 3000;
const LONGEST_LINE = 4000;

export function keptLabels(
  labels: Record<string, unknown>,
  redactor: Redactor,
  keys = KEPT_LABELS,
): Record<string, string> {
  const given = keys.map((key) => [key, labels[`exported_${key}`] ?? labels[key]] as const);
  return Object.fromEntries(
    given.flatMap(([key, value]) =>
      typeof value === 'string' && value ? [[key, redactor.text(clip(value, 253))]] : [],
    ),
  );
}

interface Wanted {
  /** A pattern of whole names. */
  names: string;
  /** What is kept of a sample's labels. Undefined drops the sample. */
  labelsOf: (labels: Record<string, string>) => Record<string, string> | undefined;
  /** The time of a sample that gives none. */
  now: number;
}

/** The wanted series of Prometheus' text format. Those that differ only in dropped labels are added up. */
export function seriesInText(text: string, { names, labelsOf, now }: Wanted): Series[] {
  const isWanted = new RegExp(`^(?:${names})$`);
  const found = new Map<string, Series>();
  for (const [line, name = ''] of text.matchAll(/^([a-zA-Z_:][\w:]{0,200})[{ \t].*/gm)) {
    if (line.length > LONGEST_LINE || !isWanted.test(name)) continue;
    // A line at a time, so that one which is malformed costs no other.
    const sample = unlessInvalid(() => parse(`${line}\n`))?.[0]?.metrics[0];
    const [labels, value] = [sample && labelsOf(sample.labels ?? {}), Number(sample?.value || NaN)];
    if (!labels || !Number.isFinite(value)) continue;
    const time = Number(sample?.timestamp_ms) || now;
    const series = getOrAdd(found, name + JSON.stringify(labels), () => ({ name, labels, points: [] }));
    series.points = [[time, value + (series.points[0]?.[1] ?? 0)]];
    if (found.size >= MOST_SERIES) break;
  }
  return [...found.values()];
}
