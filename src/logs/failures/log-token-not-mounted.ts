import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';

export const tokenNotMounted: KnownFailure = {
  id: 'log-token-not-mounted',
  title: 'A pod has no service account token',
  explanation:
    'The program calls the API, but automountServiceAccountToken is false on its pod or its service account.',
  signs: [
    ['serviceaccount/token', re`serviceaccount/token: no such file|(?:ENOENT|no such file).{0,80}serviceaccount/token`],
  ],
  repeats: true,
  advise: () => ({
    summary: 'The program needs a service account token, and none is mounted',
    fixes: [byHand("Set automountServiceAccountToken to true in the pod's template")],
  }),
};
