import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';
import { untilStarted } from './lib/success.ts';

export const portUnavailable: KnownFailure = {
  id: 'log-port-unavailable',
  title: 'A program cannot listen on its port',
  explanation:
    'Another container of the pod, or with hostNetwork another process on the node, has the port. Or it is below 1024 and the user is not root.',
  signs: [
    ['address already in use'],
    ['EADDRINUSE'],
    ['bind', re`bind(?:\(\) to \S{1,60} failed \(13)?: (?<denied>permission denied)`],
    ['listen EACCES', re`(?<denied>EACCES)`],
  ],
  refine: ({ denied }, text) => ({
    denied,
    port: /(?:tcp[46]? |use |to |denied )\S{0,45}:(\d{2,5})\b/.exec(text)?.[1],
  }),
  repeats: true,
  ...untilStarted,
  advise: ({ denied, port }) => ({
    summary: `The program ${denied ? 'may not listen on' : 'finds another listening on'} ${port ? `port ${port}` : 'its port'}`,
    fixes: [
      byHand(
        denied
          ? "Listen on a port above 1023, and point the Service's targetPort at it"
          : 'Give one of the two another port',
      ),
    ],
  }),
};
