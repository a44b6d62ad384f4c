import { defineCheck, type Fault, fromProbe, View } from '../../engine/index.ts';
import { watchedOnNode } from '../../facts/numbers/readings.ts';
import {
  describeClimb,
  describeDeadline,
  describeUse,
  forecastOf,
  type Samples,
  shareOf,
  usedOf,
} from '../../facts/numbers/reserve.ts';
import { seriesOf } from '../../facts/numbers/series.ts';
import {
  claimReservesOf,
  storedReservesOf,
  type VolumeReserve,
  volumeReservesOf,
} from '../../facts/numbers/volumes.ts';
import { claims } from '../../facts/subjects/claims.ts';
import { METRIC, type Point } from '../../k8s/metrics.ts';
import { kubeletStats } from '../../k8s/probes/numbers.ts';
import type { Workload } from '../../k8s/workload.ts';
import { DAY, HOUR } from '../../text/index.ts';
import { usages } from './lib/subject.ts';
import { describeVolume, fullestOfEach, isFull, volumeFault } from './lib/volume-fault.ts';

const HORIZON_MS = 4 * DAY;
const NOISE = 128 * 1024;

/** The kubelet measures a volume too seldom to be watched. One in memory shows in its pod's working set, beside the programs' own
 * memory. The page cache shows there too, so this is trusted only for a volume that is nearly full. */
function watchInMemory(view: View, reserve: VolumeReserve): Samples | undefined {
  const { pod, volume, unit } = reserve;
  const numbers =
    pod && volume?.emptyDir?.medium && unit === 'bytes'
      ? watchedOnNode(view, kubeletStats, METRIC.workingSet, pod)
      : undefined;
  const [all = [], own = []] = [METRIC.workingSet, METRIC.rss].map(
    (name) => seriesOf(numbers, name, { container: undefined })?.points,
  );
  const rest = all.map(([time, value], at): Point => [time, value - (own[at]?.[1] ?? 0)]);
  return (
    numbers && {
      source: numbers.source,
      points: rest.map(([time, value]) => [time, usedOf(reserve) + value - (rest[0]?.[1] ?? 0)]),
    }
  );
}

function judgeFilling(view: View, reserve: VolumeReserve, workload?: Workload): Fault[] {
  const { claim, pod, unit, isEnforcedByEviction } = reserve;
  const share = shareOf(reserve);
  if (share < 0.7 || isFull(view, reserve)) return [];
  const history = (minutes: number) =>
    claim && storedReservesOf(view, claim, minutes).find((each) => each.unit === unit);
  const forecast = forecastOf(view, reserve, {
    noise: unit === 'bytes' ? NOISE : 10,
    history: () => [360, 20].map(history).find((samples) => (samples?.points.length ?? 0) >= 9),
    watch: () => (share >= 0.8 ? watchInMemory(view, reserve) : undefined),
    emptyAt: !claim && share >= 0.8 ? pod?.status?.startTime : undefined,
  });
  const due =
    typeof forecast === 'object' && forecast.leftMs < Math.min(HORIZON_MS, Math.max(HOUR, 20 * (forecast.overMs ?? 0)))
      ? forecast
      : undefined;
  const fault =
    due || (share >= 0.9 && forecast !== 'steady') ? volumeFault(view, { ...reserve, ...due }, workload) : undefined;
  if (!fault) return [];
  if (!due) view.doubt();
  const use = `${describeVolume(reserve)} is at ${describeUse(due ?? reserve)}${unit === 'count' ? ' of its inodes' : ''}`;
  const end = isEnforcedByEviction ? 'the pod will be evicted at that sizeLimit' : 'it will be full';
  return [
    {
      ...fault,
      severity: due || share >= 0.97 ? 'warning' : 'info',
      confidence: due ? 'likely' : 'confirmed',
      summary: due ? `${use} and growing: ${end} ${describeDeadline(due)}` : use,
      evidence: [fromProbe(due ? describeClimb(due) : 'how fast it grows is not known without Prometheus')],
    },
  ];
}

const about = {
  id: 'usage-volume-filling',
  title: 'A volume will soon be full',
  explanation: `The date comes from Prometheus for a claim, and from what a pod has written since it started for an emptyDir. With no known
    pace, a volume is a note from 90% and a warning from 97%. One that is seen to be steady is not reported.`,
  aspect: 'upkeep',
} as const;

export const emptyDirFilling = defineCheck({
  ...about,
  subject: usages,
  run(view, { workload, pods }) {
    // A sweep examines each claim by itself.
    const reserves = pods
      .flatMap((pod) => volumeReservesOf(view, pod))
      .filter(({ claim }) => !claim || !view.scope.sweep);
    return view.each(fullestOfEach(reserves), (reserve) => judgeFilling(view, reserve, workload)).flat();
  },
});

export const claimFilling = defineCheck({
  ...about,
  subject: claims,
  run: (view, claim) => fullestOfEach(claimReservesOf(view, claim)).flatMap((reserve) => judgeFilling(view, reserve)),
});
