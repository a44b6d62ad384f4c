import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { HOST, re } from '../rule.ts';
import { dial } from './lib/peer.ts';
import { handshake, kubeletCertificate } from './lib/tls.ts';

export const certificateWrongName: KnownFailure = {
  id: 'log-certificate-wrong-name',
  title: 'A certificate is for another name',
  explanation:
    "The name that was dialled is not among the certificate's alternative names. Dial one that is, or issue it again with this one.",
  signs: [
    ['certificate is valid for', re`valid for .{1,900}?, not ${HOST}`],
    ['wanted to match', re`wanted to match ${HOST}`],
    ['cannot validate certificate for', re`certificate for ${HOST} because`],
    ['does not match certificate', re`altnames: (?:Host|IP): ${HOST}`],
    ['hostname mismatch', re`not valid for '${HOST}`],
    ['no subject alternative', re`name matching ${HOST}`],
    ['no alternative certificate subject name', re`host ?name '${HOST}`],
    ['relies on legacy common name'],
  ],
  ...handshake,
  advise: (names) => ({
    summary: `The server's certificate is not valid for ${names.host ?? 'the name that was dialled'}`,
    fixes: [byHand('Issue the certificate with that name, or dial a name that it has')],
    confirm: dial(names),
    ...kubeletCertificate(names),
  }),
};
