import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';

export const certificateRejected: KnownFailure = {
  id: 'log-certificate-rejected',
  title: 'The other end rejects our certificate',
  explanation:
    'The peer ended the handshake because it does not trust the certificate that it was shown, or wanted one and got none. For a webhook, its caBundle no longer fits the certificate that it serves.',
  signs: [
    ['remote error: tls: ', re`tls: (?:bad certificate|unknown certificate|certificate required|expired certificate)`],
  ],
  repeats: true,
  advise: (_, { count }) => ({
    severity: count < 3 ? 'info' : 'warning',
    confidence: 'likely',
    summary: "The other end of a TLS connection rejects this program's certificate",
    fixes: [
      byHand('Give the other end the authority that signed it', "For a webhook, that is the configuration's caBundle."),
    ],
  }),
};
