import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { GAP, HOST, re } from '../rule.ts';
import { withPort } from './lib/dns.ts';
import { untilConnected } from './lib/success.ts';

const clusterDns = about('Service', 'kube-system/kube-dns').confirm;

export const dnsNotAnswering: KnownFailure = {
  id: 'log-dns-not-answering',
  title: 'DNS does not answer',
  explanation:
    "Lookups time out or fail, whatever the name. The cluster's DNS pods are down, cannot reach their upstream, or a NetworkPolicy blocks port 53.",
  signs: [
    [
      'lookup ',
      re`lookup ${HOST}\.?(?: on \S{1,60})?: (?:(?:read|dial|write) (?:udp|tcp) ${GAP}(?:timeout|refused|no route|not permitted|unreachable)|i/o timeout|server misbehaving)`,
    ],
    ['EAI_AGAIN', re`EAI_AGAIN ${HOST}`],
    ['temporary failure in name resolution', re`(?:host name "|UnknownHostException: |resolve ')${HOST}`],
    ['temporary failure in name resolution'],
    ['temporary failure resolving', re`resolving '${HOST}`],
    ['no servers could be reached'],
  ],
  refine: withPort,
  identity: [],
  repeats: true,
  ...untilConnected,
  advise: ({ host }) => ({
    summary: `DNS does not answer${host ? ` when asked for ${host}` : ''}`,
    fixes: [
      byHand(
        "Bring up the cluster's DNS, or let this pod reach it",
        'An egress NetworkPolicy must allow port 53, both UDP and TCP.',
      ),
    ],
    confirm: clusterDns,
  }),
};
