import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';
import { addressOf, dial } from './lib/peer.ts';
import { handshake } from './lib/tls.ts';

export const certificateExpired: KnownFailure = {
  id: 'log-certificate-expired',
  title: 'A certificate has expired or is not yet valid',
  explanation:
    'The certificate is outside its dates. Renew it, and restart what holds the old one. If it is not yet valid, a clock is wrong.',
  signs: [
    ['certificate has expired', re`current time \S{1,40} is (?<early>before)`],
    ['certificate has expired'],
    ['certificate is not yet valid', re`(?<early>not yet)`],
    ['CERT_HAS_EXPIRED'],
    ['CertificateExpiredException'],
  ],
  ...handshake,
  advise: (names) => ({
    summary: `The certificate of ${addressOf(names)} ${names.early ? 'is not yet valid' : 'has expired'}`,
    fixes: [
      byHand(names.early ? 'Set the clocks right on both ends' : 'Renew the certificate, and restart what serves it'),
    ],
    confirm: dial(names),
  }),
};
