import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { ADDRESS, re } from '../rule.ts';

export const dnsUpstreamUnreachable: KnownFailure = {
  id: 'log-dns-upstream-unreachable',
  title: 'CoreDNS cannot reach its upstream',
  explanation:
    'Names inside the cluster resolve, and all others fail. A firewall blocks the upstream server, or its address is wrong.',
  signs: [['plugin/errors', re`^(?!.* HINFO: ).*(?:->|dial (?:udp|tcp) )${ADDRESS}: `]],
  repeats: true,
  advise: ({ host = '', port = '' }) => ({
    summary: `CoreDNS gets no answer from its upstream ${host}:${port}`,
    fixes: [byHand("Let CoreDNS reach that server, or name another in the Corefile's forward line")],
    confirm: doctor(undefined, 'tcp', `${host}:${port}`),
  }),
};
