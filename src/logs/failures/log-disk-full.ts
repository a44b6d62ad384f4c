import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';

export const diskFull: KnownFailure = {
  id: 'log-disk-full',
  title: 'A disk is full',
  explanation:
    "A volume or the node's disk has no space or no inodes left. From a file watcher, the same words mean that the node's inotify limit is reached.",
  signs: [['no space left on device']],
  refine: (_, text) => ({ limit: /inotify|watch/i.test(text) ? 'inotify' : undefined }),
  repeats: true,
  advise: ({ limit }) => ({
    summary: limit ? "The node's limit on file watches is reached" : 'The disk that the program writes to is full',
    fixes: [byHand(limit ? 'Raise fs.inotify.max_user_watches on the node' : 'Grow the volume, or free space on it')],
  }),
};
