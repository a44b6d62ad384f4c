import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { PORT, re } from '../rule.ts';
import { TILLER_PORT } from './lib/tiller.ts';

export const portForwardFailed: KnownFailure = {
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
};
