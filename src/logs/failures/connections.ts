import { byHand } from '../../fixes/index.ts';
import { SWEEP } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';
import { addressOf, dial, isLoopback, withPeer } from './peer.ts';
import { untilConnected } from './success.ts';

const reachingPeer = { refine: withPeer, repeats: true, ...untilConnected } as const;

export const connectionFailures: KnownFailure[] = [
  {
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
  },
  {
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
  },
  {
    id: 'log-host-unreachable',
    title: 'There is no route to a host',
    explanation:
      "The address belongs to a pod or node that is gone, a node's firewall rejects the packets, or the network between nodes is broken.",
    signs: [
      ['no route to host'],
      ['network is unreachable'],
      ['host is unreachable'],
      ['EHOSTUNREACH'],
      ['ENETUNREACH'],
    ],
    ...reachingPeer,
    advise: (names) => ({
      summary: `There is no route to ${addressOf(names)}`,
      fixes: [byHand("Check that the address still exists, then the nodes' firewalls and the network plugin")],
      confirm: dial(names),
    }),
  },
  {
    id: 'log-leader-election-lost',
    title: 'A controller lost its leader lease',
    explanation:
      'It could not renew its lease in time and stopped, as it must. The API server or etcd was slow or out of reach, or the pod had too little CPU.',
    signs: [['leader election lost'], ['leaderelection lost']],
    recovery: [['successfully acquired lease']],
    symptomWithin: 10,
    advise: () => ({
      summary: 'The controller stopped because it could not renew its leader lease',
      fixes: [byHand("Check the API server's and etcd's health, and the pod's CPU limit")],
    }),
  },
  {
    id: 'log-etcd-full',
    title: 'etcd is out of space',
    explanation:
      'The database has reached its quota, and refuses all writes until it is compacted and its alarm is cleared.',
    signs: [['database space exceeded']],
    advise: () => ({
      summary: 'etcd has reached its quota and refuses all writes',
      fixes: [
        byHand(
          'Free space in etcd',
          'Compact its history, defragment each member in turn, then run etcdctl alarm disarm.',
        ),
      ],
      confirm: ['kubectl', 'get', '--raw', '/readyz?verbose'],
    }),
  },
  {
    id: 'log-client-throttled',
    title: 'A client slows its own requests',
    explanation:
      "The program's own rate limit delays its requests, most often while it lists a cluster's many APIs at start-up. Nothing fails, and the API server is not overloaded.",
    signs: [['due to client-side throttling'], ['throttling request took']],
    advise: () => ({
      severity: 'info',
      summary: 'The program slows its own API requests; this delays it but breaks nothing',
      fixes: [],
      confirm: SWEEP,
    }),
  },
];
