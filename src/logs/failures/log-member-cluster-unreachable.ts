import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { field, named, re } from '../rule.ts';

const clusterField = field('cluster(?:_?name)?');

export const memberClusterUnreachable: KnownFailure = {
  id: 'log-member-cluster-unreachable',
  title: 'A hub cannot reach a member cluster',
  explanation:
    "Nothing is propagated to a member that is not ready. Its API server is down or out of reach, or the hub's credentials for it have expired.",
  signs: [
    ['failed to do cluster health check', re`health check for cluster "?${named('cluster')}`],
    ['failed to do cluster health check'],
    ['ClusterNotReady'],
    ['ClusterNotReachable'],
  ],
  refine: ({ cluster }, text) => ({ cluster: cluster ?? clusterField(text) }),
  repeats: true,
  advise: ({ cluster }) => ({
    confidence: 'likely',
    summary: `${cluster ? `Member cluster ${cluster}` : 'A member cluster'} is not ready, so nothing is propagated to it`,
    fixes: [byHand("Check the member's API address and the hub's credentials for it")],
    confirm: doctor(undefined, 'federation'),
  }),
};
