import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';
import { reachingPeer } from './lib/connections.ts';
import { addressOf, dial } from './lib/peer.ts';

export const connectionTimedOut: KnownFailure = {
  id: 'log-connection-timed-out',
  title: 'A connection times out',
  explanation:
    'Packets to the address get no answer: a NetworkPolicy, firewall or security group drops them, or the address or port is wrong. A slow answer on an open connection is not counted.',
  signs: [
    ['i/o timeout', re`dial (?:tcp|udp)`],
    ['connection timed out', re`^(?!.*(?:while reading|read:|no servers))`],
    ['connect ETIMEDOUT'],
    ['connect timed out'],
    ['connect: operation timed out'],
    ['ConnectTimeoutError'],
    ['timeout expired', re`connection to server`],
    ['while waiting for connection'],
    ['while connecting to upstream', re`timed out`],
  ],
  ...reachingPeer,
  advise: (names) => ({
    summary: `Connections to ${addressOf(names)} time out`,
    fixes: [byHand('Find what drops the packets: a NetworkPolicy, a firewall, or a wrong address')],
    confirm: dial(names),
  }),
};
