import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';

export const streamRefused: KnownFailure = {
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
};
