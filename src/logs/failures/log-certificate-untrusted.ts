import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';
import { addressOf, dial } from './lib/peer.ts';
import { handshake, kubeletCertificate } from './lib/tls.ts';

export const certificateUntrusted: KnownFailure = {
  id: 'log-certificate-untrusted',
  title: 'A certificate is not trusted',
  explanation:
    "The client lacks the authority that signed the server's certificate, the server leaves out an intermediate, or the image has no CA bundle. Turning verification off is not a fix.",
  signs: [
    ['signed by unknown authority'],
    ['unable to get local issuer certificate'],
    ['unable to verify the first certificate'],
    ['PKIX path building failed'],
    ['signed certificate', re`(?:error|failed|problem)\b.{0,80}self.signed certificate`],
  ],
  ...handshake,
  advise: (names) => ({
    summary: `The certificate of ${addressOf(names)} is signed by an authority that the client does not trust`,
    fixes: [byHand("Give the client that authority's certificate, and have the server send its whole chain")],
    confirm: dial(names),
    ...kubeletCertificate(names),
  }),
};
