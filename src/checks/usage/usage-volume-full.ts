import { defineCheck, type Fault, fromLog, View } from '../../engine/index.ts';
import { showsTrouble } from '../../facts/calls/in-trouble.ts';
import { requestsOf } from '../../facts/calls/served.ts';
import { describeUse } from '../../facts/numbers/reserve.ts';
import { claimReservesOf, type VolumeReserve, volumeReservesOf } from '../../facts/numbers/volumes.ts';
import { claims } from '../../facts/subjects/claims.ts';
import { isReady } from '../../k8s/pods.ts';
import type { Workload } from '../../k8s/workload.ts';
import { usages } from './lib/subject.ts';
import { describeVolume, fullestOfEach, isFull, volumeFault } from './lib/volume-fault.ts';

function judgeFull(view: View, reserve: VolumeReserve, workload?: Workload): Fault[] {
  const fault = isFull(view, reserve) ? volumeFault(view, reserve, workload) : undefined;
  if (!fault) return [];
  const { claim, pod, unit } = reserve;
  // A cache may be meant to fill its volume, and some network file systems always say that no inode is free.
  const mayBeHarmless = pod && isReady(pod) && (unit === 'count' || (!claim && requestsOf(view, pod).length >= 5));
  const isServing = mayBeHarmless && !showsTrouble(view, [pod]);
  return [
    {
      ...fault,
      severity: isServing ? 'info' : claim ? 'error' : 'warning',
      ...(isServing && { untilNeeded: {} }),
      confidence: 'confirmed',
      summary: `${describeVolume(reserve)} ${unit === 'bytes' ? 'is full' : 'has no inodes left, so no file can be made there'}: ${describeUse(reserve)}`,
      evidence: isServing ? [fromLog('its log shows no failure all the same')] : [],
    },
  ];
}

const about = {
  id: 'usage-volume-full',
  title: 'A volume is out of space or inodes',
  explanation: `Writes to it fail, whatever the program says of that. The kubelet measures each mounted volume about once a minute. The errors
    of the pod and of its callers are folded into it. A full emptyDir is only a note while the pod's requests succeed, as a cache's do.`,
};

export const volumeFull = defineCheck({
  ...about,
  subject: usages,
  aspect: 'calls',
  run: (view, { workload, pods }) =>
    view
      .each(fullestOfEach(pods.flatMap((pod) => volumeReservesOf(view, pod))), (reserve) =>
        judgeFull(view, reserve, workload),
      )
      .flat(),
});

export const claimFull = defineCheck({
  ...about,
  subject: claims,
  aspect: 'upkeep',
  run: (view, claim) => fullestOfEach(claimReservesOf(view, claim)).flatMap((reserve) => judgeFull(view, reserve)),
});
