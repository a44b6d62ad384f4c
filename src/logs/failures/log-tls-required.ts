import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';
import { addressOf, dial } from './lib/peer.ts';
import { handshake } from './lib/tls.ts';

export const tlsRequired: KnownFailure = {
  id: 'log-tls-required',
  title: 'A server wants TLS, and the client speaks plain text',
  explanation: "The server turns away connections that are not encrypted. Turn TLS on in the client's settings.",
  signs: [
    ['pg_hba.conf', re`no encryption|SSL off`],
    ['insecure transport are prohibited'],
    ['SSL connection is required'],
    ['SSL required'],
    ['sent an HTTP request to an HTTPS server'],
    ['plain HTTP request was sent to HTTPS port'],
    ['malformed HTTP response', /x15.x03/],
  ],
  ...handshake,
  // The host in PostgreSQL's message is the client's own.
  refine: (names, text) => handshake.refine(names, text.replace(/for host "[^"]*"/, '')),
  advise: (names) => ({
    summary: `The client speaks plain text, but ${addressOf(names)} wants TLS`,
    fixes: [byHand("Turn TLS on in the client's settings")],
    confirm: dial(names),
  }),
};
