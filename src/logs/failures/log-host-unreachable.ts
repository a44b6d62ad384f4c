import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { reachingPeer } from './lib/connections.ts';
import { addressOf, dial } from './lib/peer.ts';

export const hostUnreachable: KnownFailure = {
  id: 'log-host-unreachable',
  title: 'There is no route to a host',
  explanation:
    "The address belongs to a pod or node that is gone, a node's firewall rejects the packets, or the network between nodes is broken.",
  signs: [['no route to host'], ['network is unreachable'], ['host is unreachable'], ['EHOSTUNREACH'], ['ENETUNREACH']],
  ...reachingPeer,
  advise: (names) => ({
    summary: `There is no route to ${addressOf(names)}`,
    fixes: [byHand("Check that the address still exists, then the nodes' firewalls and the network plugin")],
    confirm: dial(names),
  }),
};
