import { byHand } from '../../fixes/index.ts';
import { SWEEP } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';

export const podRefused: KnownFailure = {
  id: 'log-pod-refused',
  title: 'A quota or Pod Security refuses a pod',
  explanation:
    "The namespace's ResourceQuota or Pod Security level rejects the pod, so it is never made. A warning that a pod would violate a level is not counted.",
  signs: [
    ['exceeded quota', re`exceeded quota: ${named('quota')}`],
    ['failed quota', re`failed quota: ${named('quota')}`],
    ['violates PodSecurity', re`forbidden: violates PodSecurity "(?<level>\w{1,20})`],
  ],
  repeats: true,
  advise: ({ quota, level = '' }) => ({
    summary: quota ? `ResourceQuota ${quota} refuses new objects` : `The Pod Security level ${level} refuses the pod`,
    fixes: [
      byHand(
        quota
          ? 'Set or lower the requests, or raise the quota'
          : "Change the pod's securityContext as the quoted line asks",
      ),
    ],
    confirm: SWEEP,
  }),
};
