import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';

export const webhookDenied: KnownFailure = {
  id: 'log-webhook-denied',
  title: 'A webhook denies a request',
  explanation: 'The webhook works, and its policy rejects the object. The quoted line gives its reason.',
  signs: [['denied the request', re`admission webhook "${named('webhook')}" denied`]],
  recovery: [['STATUS: deployed']],
  advise: ({ webhook = '' }) => ({
    summary: `Webhook ${webhook} denies the request`,
    fixes: [byHand('Change the object as the quoted reason asks')],
  }),
};
