import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';

const coreDns = about('Deployment', 'kube-system/coredns').confirm;

export const dnsLoop: KnownFailure = {
  id: 'log-dns-loop',
  title: 'CoreDNS forwards to itself',
  explanation:
    "The node's resolv.conf names a local stub such as 127.0.0.53. Inside the pod that is CoreDNS itself, which sees the loop and exits.",
  signs: [['plugin/loop', re`Loop \(.{1,120}\) detected`]],
  advise: () => ({
    summary: 'CoreDNS forwards queries to itself, and exits',
    fixes: [
      byHand(
        'Give CoreDNS a real upstream',
        "Set the kubelet's resolvConf to /run/systemd/resolve/resolv.conf, or name a server in the Corefile's forward line.",
      ),
    ],
    confirm: coreDns,
  }),
};
