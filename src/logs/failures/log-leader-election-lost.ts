import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';

export const leaderElectionLost: KnownFailure = {
  id: 'log-leader-election-lost',
  title: 'A controller lost its leader lease',
  explanation:
    'It could not renew its lease in time and stopped, as it must. The API server or etcd was slow or out of reach, or the pod had too little CPU.',
  signs: [['leader election lost'], ['leaderelection lost']],
  recovery: [['successfully acquired lease']],
  symptomWithin: 10,
  advise: () => ({
    summary: 'The controller stopped because it could not renew its leader lease',
    fixes: [byHand("Check the API server's and etcd's health, and the pod's CPU limit")],
  }),
};
