import type { View } from '../../engine/index.ts';
import { type FollowRequest, secondReading } from '../../k8s/probes/numbers.ts';
import type { Numbers } from './series.ts';

/** Waits for a source's next samples. */
export function watched(view: View, source: string, request: FollowRequest): Numbers | undefined {
  const series = view.observe(secondReading, request, { suspect: true })?.series;
  return series && { source, series };
}
