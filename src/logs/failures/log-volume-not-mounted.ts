import { MOUNT_ERRORS } from '../../vendors/storage-errors.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';
import { withInnerCause } from './lib/inner-cause.ts';
import { samePod, thePod, withPod } from './lib/workloads.ts';

export const volumeNotMounted: KnownFailure = {
  id: 'log-volume-not-mounted',
  title: 'A volume cannot be mounted',
  explanation:
    'The pod cannot start: a Secret or ConfigMap is missing, the storage is out of reach, or another node still holds the disk.',
  signs: [
    ['MountVolume.', re`failed for volume "${named('volume')}"(?!.{0,600}(?:failed to sync \w+ cache|not registered))`],
    ['AttachVolume.Attach failed', re`for volume "${named('volume')}"`],
    ['multi-attach error', re`for volume "${named('volume')}"`],
  ],
  refine: withPod,
  repeats: true,
  recovery: [['started container'], ['attach succeeded']],
  recovers: samePod,
  advise: ({ pod, volume = '' }, seen) => ({
    ...withInnerCause(
      `${thePod(pod)} cannot mount volume ${volume}`,
      seen,
      MOUNT_ERRORS,
      'Create or free what the quoted line names',
    ),
    ...about('Pod', pod),
  }),
};
