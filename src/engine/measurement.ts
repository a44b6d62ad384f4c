import { formatAmount } from '../text/index.ts';
import type { Evidence, Measurement } from './report.ts';

const COMPARISONS = {
  limit: (value: string) => `of a limit of ${value}`,
  past: (value: string) => `and was ${value} before`,
  peers: (value: string) => `against ${value} for its peers`,
};

/** "the memory of web-x2x4p is 178Mi, of a limit of 200Mi (from the kubelet)" */
export function describeMeasurement({ name, unit, value, comparedWith, source }: Measurement): string {
  const other = comparedWith && `, ${COMPARISONS[comparedWith.kind](formatAmount(comparedWith.value, unit))}`;
  return `${name} is ${formatAmount(value, unit)}${other ?? ''} (from ${source})`;
}

export const fromMeasurement = (measurement: Measurement): Evidence => ({
  source: 'probe',
  text: describeMeasurement(measurement),
});
