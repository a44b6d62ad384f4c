import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { untilStarted } from './lib/success.ts';

export const crashLogged: KnownFailure = {
  id: 'log-crash',
  title: 'A program crashed',
  explanation:
    'The log ends in a panic or an uncaught exception. Where that names a known failure, the failure is reported instead.',
  signs: [
    ['panic: ', /^(?:\S{20,35} )?panic: /],
    ['fatal error: ', /^(?:\S{20,35} )?fatal error: /],
    ['panicked at', /thread 'main'/],
    ['exception in thread', /in thread "main"/],
    ['unhandled exception.', /Unhandled exception\. \w/],
    ['segmentation fault'],
  ],
  repeats: true,
  ...untilStarted,
  symptomWithin: 3,
  advise: () => ({
    summary: 'The program crashed',
    fixes: [byHand('Fix what the quoted line names, or go back to the last version that ran')],
  }),
};
