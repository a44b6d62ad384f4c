import type { Names } from '../../diagnosis.ts';
import { withPeer } from './peer.ts';
import { untilConnected } from './success.ts';

/** A server's complaint about a caller names that caller's passing address, and scanners cause it all day. */
export const asClient = (names: Names, text: string): Names | undefined =>
  /handshake error from|while SSL handshaking, client/i.test(text) ? undefined : withPeer(names, text);

export const handshake = { refine: asClient, repeats: true, ...untilConnected } as const;
