import { byHand, patch } from '../../fixes/index.ts';
import { about, objectNamed } from '../advice.ts';
import type { Advice, Names } from '../diagnosis.ts';
import type { KnownFailure, Seen } from '../known-failure.ts';
import { soundsWell } from '../line-facts.ts';
import { IS, named, qualified, re } from '../rule.ts';
import { HELM_SUCCEEDED } from './lib/helm.ts';
import { withService } from './lib/load-balancer.ts';

function waiting({ service, controller }: Names, { clues, count }: Seen): Advice {
  const target = service ? objectNamed('Service', service) : undefined;
  const row = clues.findLast(({ names }) => target && names.row === target.name);
  const release = controller ? clues.findLast(({ names }) => names.release) : undefined;
  const version = release?.names.release ?? '';
  const stalls = version.startsWith('2.0.');
  const advice: Advice = {
    confidence: row ? 'confirmed' : 'likely',
    severity: row || count > 1 ? 'error' : 'warning',
    summary: `${service ? `The LoadBalancer Service ${service}` : 'A LoadBalancer Service'} never gets an address`,
    support: [...(row ? [row.quote] : []), ...(release && stalls ? [release.quote] : [])],
    fixes: [
      byHand(
        'Give the cluster a load balancer',
        "Outside a cloud, install one such as MetalLB. If there is one, the Service's events say why it fails.",
      ),
    ],
    ...about('Service', service),
  };
  if (row && row.names.address !== '<pending>') advice.over = `line ${row.quote.number} shows its address`;
  if (stalls) {
    advice.summary += ', and Kong stops pushing configuration while it waits';
    advice.reasons = [
      `Kong's ingress controller ${version} pushes its configuration once and then blocks, so a Ready pod answers 404. Version 2.1.0 fixes that.`,
    ];
    advice.fixes.push({
      ...byHand(
        "Upgrade Kong's ingress controller to 2.1.0 or later",
        'It then serves routes without an address. Or name one with --publish-status-address.',
      ),
      risk: 'disruptive',
    });
  }
  if (target?.namespace) {
    advice.fixes.push({
      summary: 'Do without a load balancer: make it a NodePort Service',
      risk: 'disruptive',
      commands: [patch(target, { spec: { type: 'NodePort' } })],
      caution: 'If a chart or an operator owns the Service, set its type there instead.',
    });
  }
  return advice;
}

export const waitingForLoadBalancer: KnownFailure = {
  id: 'log-waiting-for-load-balancer',
  title: "A program waits for a LoadBalancer Service's address",
  explanation:
    "Nothing in the cluster gives the Service an address, or its provider fails to. Kong's ingress controller 2.0 also stops pushing configuration while it waits, so a Ready pod answers 404; 2.1.0 fixes that.",
  signs: [
    ['is not yet provisioned', re`LoadBalancer type Service for the (?<controller>\w{1,40}) proxy`],
    ['to be provisioned for publish service'],
    ['does not have load balancer ingress', re`IP address(?:: ${qualified('service')})?`],
    ...['loadbalancer', 'load balancer', 'load-balancer', 'external ip', 'external-ip'].map(
      (cue) =>
        [
          cue,
          re`waiting (?:for|on) (?!.{0,80}(?:delet|remov|drain|health|target))(?:.{0,100}(?:load.?balancer.{0,80}\b(?:ip|address|hostname|ingress|provisioned)\b|external.ip))|(?:has no|not yet have an?) (?:load.?balancer (?:ip|address|ingress)|external.ip) yet`,
        ] as const,
    ),
  ],
  refine: withService,
  identity: ['service'],
  repeats: true,
  recovery: [
    ...HELM_SUCCEEDED,
    ['ensured load balancer'],
    [' is not ready: ', /ready\.go|wait\.go/],
    ['assigned', re`(?:ip|address)\b.{0,40}assigned|assigned.{0,40}\b(?:ip|address)`],
  ],
  recovers: ({ service }, { text }) => {
    const other = withService({}, text).service;
    return (!other || other === service) && (soundsWell(text) || text.includes('.go:'));
  },
  clues: [
    [
      ' LoadBalancer ',
      re`(?:^|[\s/])${named('row')}\s+LoadBalancer\s+[\da-f.:]{3,45}\s+(?<address><pending>|[\w.:,-]{7,})`,
    ],
    ['starting controller manager', re`\brelease${IS}v?(?<release>\d[\w.-]{0,20})`],
  ],
  advise: waiting,
};
