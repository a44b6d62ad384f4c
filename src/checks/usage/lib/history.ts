import { View } from '../../../engine/index.ts';
import type { Samples } from '../../../facts/numbers/reserve.ts';
import { seriesOf } from '../../../facts/numbers/series.ts';
import { stored } from '../../../facts/numbers/stores.ts';
import type { Instance } from '../../../k8s/container-state.ts';
import { podTarget } from '../../../k8s/pods.ts';
import { MINUTE } from '../../../text/index.ts';

/** Up to two hours of one series, since the container started. A young container gets finer steps. */
export function historyOfContainer(
  view: View,
  { pod, container, status }: Instance,
  metric: string,
): Samples | undefined {
  const started = Date.parse(status.state?.running?.startedAt ?? '');
  const minutes = [10, 30].find((each) => view.now - started < each * MINUTE) ?? 120;
  const numbers = stored(view, [metric], { ...podTarget(pod), container: container.name }, minutes);
  const points = seriesOf(numbers, metric)?.points.filter(([time]) => time > started);
  return numbers && points && { source: numbers.source, points };
}
