import { type Measurement, View } from '../../../engine/index.ts';
import { watched } from '../../../facts/numbers/watched.ts';
import { meanOf } from '../../../facts/numbers/series.ts';
import { apiServerMetrics } from '../../../k8s/probes/numbers.ts';

const FEWEST_CALLS = 5;

/**
 * The mean time of something that the API server waits for, where that is at least `leastSeconds`. Its counters run from
 * its start, so they are watched for a moment, and quick calls then clear it.
 */
export function slowForApiServer(
  view: View,
  name: string,
  family: string,
  labels: Record<string, string>,
  leastSeconds: number,
) {
  const series = view.origin === 'cluster' ? view.observe(apiServerMetrics, {}, { isExtra: true })?.series : undefined;
  const source = "the API server's metrics";
  const first = series && meanOf({ source, series }, family, labels);
  if (!first || first.calls < FEWEST_CALLS || first.overall < leastSeconds) return undefined;
  const request = { source: apiServerMetrics.id, request: {}, labels, metric: `${family}_count`, samples: 3 };
  const lately = meanOf(watched(view, source, request), family, labels)?.lately;
  const measurement: Measurement = { name, unit: 'seconds', value: lately ?? first.overall, source };
  return measurement.value < leastSeconds ? undefined : { measurement, isNow: lately !== undefined };
}
