import { byHand } from '../../actions/index.ts';
import { doctor } from '../../engine/index.ts';
import { TILLER_PORT } from '../../k8s/helm/tiller.ts';
import { count, stampOf } from '../../text/index.ts';
import type { Advice, Names } from '../advice.ts';
import { NC_FOUND_OPEN, ncTestedAnotherPath } from '../incidents/tiller-nc.ts';
import { PORT, re } from '../lib/patterns.ts';
import { during, type ErrorSignature, type Seen } from '../signature.ts';

const PORT_AS_TEXT = String(TILLER_PORT);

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
    ({ names, quote }) => /tiller/i.test(quote.text) || names.port === PORT_AS_TEXT || quote.cue === PORT_AS_TEXT,
  );
  const reasons = open ? [ncTestedAnotherPath(open.names, toTiller)] : [];
  if (predatesProcess(seen))
    reasons.push('Not confirmed: the lost connections are stamped before this process started.');
  const namespace = /^[^.]+\.([a-z\d][a-z\d-]*)(?:\.svc|$)/.exec(open?.names.host ?? '')?.[1];
  return {
    confidence: 'likely',
    summary: `${times > 1 ? 'Port-forwards' : 'A port-forward'}${toTiller ? ' to tiller' : ''} ${times > 1 ? `were lost ${count(times, 'time')}` : 'was lost'}`,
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

export const portForwardLost: ErrorSignature = {
  id: 'log-port-forward-lost',
  title: 'A port-forward is lost',
  explanation:
    'The stream through the API server ended under its client: a proxy cut it while idle, or the pod went away. Helm 2 reaches tiller this way, so a Service that answers nc proves nothing about it.',
  stage: 'other',
  signs: [['lost connection to pod']],
  clues: [
    ...NC_FOUND_OPEN,
    ['error occurred forwarding', re`(?<cause>connection refused|socat not found)`],
    ['tiller'],
    [PORT_AS_TEXT, /(?:[:>] ?|port )44134\b/],
  ],
  advise: lostPortForward,
};

export const portForwardFailed: ErrorSignature = {
  id: 'log-port-forward-failed',
  title: 'A port-forward reaches no server',
  explanation:
    'The kubelet could not connect to the port inside the pod: nothing listens there, or an older node lacks socat.',
  stage: 'other',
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
    confirm: missing || port === PORT_AS_TEXT ? doctor(undefined, 'helm') : undefined,
  }),
};

export const streamRefused: ErrorSignature = {
  id: 'log-stream-refused',
  title: 'A port-forward or exec cannot be opened',
  explanation:
    'The API server could not hand the stream to the kubelet: it cannot reach port 10250, it has the wrong address for the node, or a proxy before it does not pass upgraded connections.',
  stage: 'other',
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
};

/** Each cause completes "No port-forward works, because ...". */
export const portForwardErrors = during(
  ['port-forward'],
  [
    {
      pattern: /socat.{0,40}not found/i,
      trait: 'of-the-node',
      cause: 'it lacks socat',
      remedy: 'Install socat on the node',
      steps: ['Run "apt-get install socat" or "yum install socat" there, and on any node that tiller may move to'],
    },
    {
      pattern:
        /error dialing backend|no agent available|dial tcp \S+:10250|unable to upgrade connection: (unauth|forbid)/i,
      trait: 'of-the-node',
      cause: 'the API server cannot reach its kubelet',
      remedy: 'Let the API server reach the kubelet',
      steps: [
        "Check the node's name and address, firewalls before port 10250, the kubelet's certificate, and any tunnel agent",
      ],
    },
    {
      pattern: /upgrade request required|upgrade required/i,
      cause: 'a proxy before the API server does not pass upgraded connections',
      remedy: 'Let the proxy pass upgraded connections',
      steps: ['Have it forward the Upgrade and Connection headers, or balance plain TCP'],
    },
  ],
);
