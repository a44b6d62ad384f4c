import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';

export const wrongArchitecture: KnownFailure = {
  id: 'log-wrong-architecture',
  title: 'A program is built for another processor',
  explanation: "The image was built for another architecture than the node's, or its entry script has no #! line.",
  signs: [['exec format error']],
  advise: () => ({
    confidence: 'likely',
    summary: "The program is built for another processor than the node's",
    fixes: [
      byHand("Build the image for the node's architecture", 'If the entry point is a script, give it a #! line.'),
    ],
  }),
};
