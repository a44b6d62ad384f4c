import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import { count } from '../../text/index.ts';
import type { Advice, Names } from '../diagnosis.ts';
import type { KnownFailure, Seen } from '../known-failure.ts';
import { stampOf } from '../line-facts.ts';
import { HOST, PORT, re } from '../rule.ts';
import { TILLER_PORT } from './lib/tiller.ts';

/** Whether the losses are stamped before the first line of the process that the paste is about. */
function predatesProcess({ quote, ending }: Seen): boolean {
  const lost = stampOf(quote.text);
  const own = ending.head.filter(({ text }) => !text.includes(quote.cue)).flatMap(({ text }) => stampOf(text) ?? []);
  const dated = own.filter(({ form }) => form === 'date' || form === 'klog');
  return lost?.form === 'klog' && dated.length > 0 && dated.every(({ seconds }) => seconds > lost.seconds);
}

function lostPortForward(_: Names, seen: Seen): Advice {
  const { clues, count: times } = seen;
  const open = clues.findLast(({ names }) => names.host);
  const toTiller = clues.some(
    ({ names, quote }) => /tiller/i.test(quote.text) || names.port === TILLER_PORT || quote.cue === TILLER_PORT,
  );
  const reasons: string[] = [];
  if (open) {
    const path = toTiller
      ? 'Helm 2 clients use a port-forward, not the Service'
      : 'A port-forward goes through the API server and the kubelet';
    reasons.push(
      `nc found ${open.names.host ?? ''} open on ${open.names.port ?? ''}, but that tested another path. ${path}.`,
    );
  }
  if (predatesProcess(seen))
    reasons.push('Not confirmed: the lost connections are stamped before this process started.');
  const namespace = /^[^.]+\.([a-z\d][a-z\d-]*)(?:\.svc|$)/.exec(open?.names.host ?? '')?.[1];
  return {
    confidence: 'likely',
    summary: `${times > 1 ? 'Port-forwards' : 'A port-forward'}${toTiller ? ' to tiller' : ''} ${times > 1 ? `are lost ${count(times, 'time')}` : 'is lost'}`,
    support: open && [open.quote],
    // One failed forward ends the whole stream.
    explainedFrom: clues.findLast(({ names }) => names.cause)?.quote.number,
    reasons,
    fixes: [
      byHand(
        'Find what cuts the port-forward',
        'Raise the idle time-out of any load balancer or proxy in front of the API server.',
        'Check that the pod is not restarting, and that the API server can reach its kubelet.',
      ),
    ],
    confirm: toTiller ? doctor(namespace, 'helm') : undefined,
  };
}

export const portForwardLost: KnownFailure = {
  id: 'log-port-forward-lost',
  title: 'A port-forward is lost',
  explanation:
    'The stream through the API server ended under its client: a proxy cut it while idle, or the pod went away. Helm 2 reaches tiller this way, so a Service that answers nc proves nothing about it.',
  signs: [['lost connection to pod']],
  clues: [
    [') open', re`(?<![\w.-])${HOST} \([\d.]{7,15}:${PORT}\) open`],
    ['succeeded!', re`Connection to ${HOST} (?:\S{1,47} )?${PORT} port`],
    ['error occurred forwarding', re`(?<cause>connection refused|socat not found)`],
    ['tiller'],
    [TILLER_PORT, /(?:[:>] ?|port )44134\b/],
  ],
  advise: lostPortForward,
};
