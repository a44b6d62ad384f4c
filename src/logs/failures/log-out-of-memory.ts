import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { untilStarted } from './lib/success.ts';

export const outOfMemory: KnownFailure = {
  id: 'log-out-of-memory',
  title: 'A program ran out of memory',
  explanation: "The runtime reached its own heap limit, which may be far below the container's.",
  signs: [['java.lang.OutOfMemoryError'], ['heap out of memory'], ['runtime: out of memory']],
  ...untilStarted,
  advise: () => ({
    summary: 'The program ran out of memory',
    fixes: [byHand("Raise the runtime's heap limit and the container's memory limit together, or find the leak")],
  }),
};
