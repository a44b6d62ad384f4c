import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';
import { reachingPeer } from './lib/connections.ts';
import { addressOf, dial, isLoopback } from './lib/peer.ts';

export const connectionRefused: KnownFailure = {
  id: 'log-connection-refused',
  title: 'A connection is refused',
  explanation:
    'Nothing listens at the address: a Service has no ready pods, the port is wrong, or the server is down. A refusal at start-up that does not come back is no fault. On localhost the server must be in the same pod.',
  signs: [
    ['connection refused'],
    ['ECONNREFUSED'],
    ['actively refused'],
    ['was refused', re`connection to .{1,300} was refused`],
    [' refused. check', re`connection to`],
    ["can't connect to mysql", /\(111\)/],
  ],
  ...reachingPeer,
  advise: (names) => ({
    summary: `Connections to ${addressOf(names)} are refused`,
    fixes: [
      isLoopback(names.host)
        ? byHand(
            'Correct the address, or start the server that belongs in this pod',
            'In a pod, localhost is the pod itself. Other pods are reached by the name of their Service.',
          )
        : byHand('Bring up the server, or correct the port', 'A Service with no ready pods refuses connections.'),
    ],
    confirm: dial(names),
  }),
};
