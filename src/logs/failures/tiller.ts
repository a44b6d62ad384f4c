import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import { count } from '../../text/index.ts';
import type { Advice, Names } from '../diagnosis.ts';
import type { KnownFailure, Seen } from '../known-failure.ts';
import { stampOf } from '../line-facts.ts';
import { HOST, named, PORT, re } from '../rule.ts';

const TILLER_PORT = '44134';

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

export const tillerFailures: KnownFailure[] = [
  {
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
  },
  {
    id: 'log-port-forward-failed',
    title: 'A port-forward reaches no server',
    explanation:
      'The kubelet could not connect to the port inside the pod: nothing listens there, or an older node lacks socat.',
    signs: [
      ['inside namespace', re`localhost:${PORT} inside namespace.*connection refused`],
      ['socat not found', re`(?<missing>socat) not found`],
      ['error occurred forwarding', re`forwarding \d+ -> ${PORT}: .*connection refused`],
    ],
    advise: ({ missing, port = '' }) => ({
      summary: missing
        ? "Port-forwards fail because the pod's node lacks socat"
        : `Nothing listens on the forwarded port ${port} in the pod`,
      fixes: [byHand(missing ? 'Install socat on every node' : 'Forward to the port that the pod listens on')],
      confirm: missing || port === TILLER_PORT ? doctor(undefined, 'helm') : undefined,
    }),
  },
  {
    id: 'log-stream-refused',
    title: 'A port-forward or exec cannot be opened',
    explanation:
      'The API server could not hand the stream to the kubelet: it cannot reach port 10250, it has the wrong address for the node, or a proxy before it does not pass upgraded connections.',
    signs: [['error upgrading connection'], ['error dialing backend']],
    refine: (names, text) => (text.includes('is forbidden') ? undefined : names),
    repeats: true,
    advise: (_, { quote }) => ({
      summary: "The API server cannot open a stream to the pod's node",
      fixes: [
        byHand(
          "Let the API server reach the kubelet on the node's InternalIP, port 10250",
          'A proxy in front of the API server must pass upgraded connections.',
        ),
      ],
      confirm: quote.text.includes('forwarding ports') ? doctor(undefined, 'helm') : undefined,
    }),
  },
  {
    id: 'log-tiller-missing',
    title: 'Helm 2 finds no tiller',
    explanation: 'Helm 2 looks for a ready pod labelled app=helm,name=tiller in one namespace, by default kube-system.',
    signs: [['could not find tiller'], ['could not find a ready tiller', re`a (?<state>ready) tiller`]],
    recovery: [['STATUS: deployed'], ['Server: &version']],
    repeats: true,
    advise: ({ state }) => ({
      summary: state ? "Tiller's pod is not ready" : 'Helm 2 finds no tiller',
      fixes: [
        byHand(
          state
            ? "Find why tiller's pod does not start"
            : "Name tiller's namespace with --tiller-namespace, or install it",
        ),
      ],
      confirm: doctor(undefined, 'helm'),
    }),
  },
  {
    id: 'log-tiller-version',
    title: "Tiller's version does not fit",
    explanation:
      'Tiller must be at least as new as its client. Tiller 2.16.0 cannot install a chart that has a Job; 2.16.1 mends that.',
    signs: [
      ['incompatible versions client', re`client\[${named('client')}\S{0,20} server\[${named('server')}`],
      ['is registered for version', re`no kind "Job" is registered for version "batch/v1"`],
    ],
    advise: ({ client, server = '' }) => ({
      confidence: client ? 'confirmed' : 'likely',
      summary: client ? `Helm ${client} does not work with tiller ${server}` : 'Tiller 2.16.0 cannot handle Jobs',
      fixes: [byHand(client ? 'Use the same version for the client and tiller' : 'Upgrade tiller to 2.16.1 or later')],
      confirm: doctor(undefined, 'helm'),
    }),
  },
];
