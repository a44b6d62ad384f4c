import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';

export const etcdFull: KnownFailure = {
  id: 'log-etcd-full',
  title: 'etcd is out of space',
  explanation:
    'The database has reached its quota, and refuses all writes until it is compacted and its alarm is cleared.',
  signs: [['database space exceeded']],
  advise: () => ({
    summary: 'etcd has reached its quota and refuses all writes',
    fixes: [
      byHand(
        'Free space in etcd',
        'Compact its history, defragment each member in turn, then run etcdctl alarm disarm.',
      ),
    ],
    confirm: ['kubectl', 'get', '--raw', '/readyz?verbose'],
  }),
};
