import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { addressOf, dial } from './lib/peer.ts';
import { handshake } from './lib/tls.ts';

export const tlsToPlainPort: KnownFailure = {
  id: 'log-tls-to-plain-port',
  title: 'A client speaks TLS to a plain port',
  explanation: 'The client began a TLS handshake and got plain text back. The scheme or the port is wrong.',
  signs: [
    ['gave HTTP response to HTTPS client'],
    ['does not look like a TLS handshake'],
    ['wrong version number'],
    ['WRONG_VERSION_NUMBER'],
    ['SSL is not enabled on the server'],
    ['server does not support SSL'],
    ['plaintext connection?'],
    ['not an SSL/TLS record'],
  ],
  ...handshake,
  advise: (names) => ({
    summary: `The client speaks TLS, but ${addressOf(names)} answers in plain text`,
    fixes: [byHand('Use the TLS port, or drop TLS for this one')],
    confirm: dial(names),
  }),
};
