import { byHand } from '../../fixes/index.ts';
import { PULL_ADVICE, pullFailureIn, registryOf, type PullFailure } from '../../vendors/image-failures.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';
import { withPod } from './lib/workloads.ts';

export const imageNotPulled: KnownFailure = {
  id: 'log-image-not-pulled',
  title: 'An image cannot be pulled',
  explanation: 'The name or tag is wrong, the registry wants credentials or limits pulls, or the node cannot reach it.',
  signs: ['failed to pull image', 'back-off pulling image', 'failed to pull and unpack image'].map(
    (cue) => [cue, re`image "(?<image>\w[\w./:@-]{0,300})"`] as const,
  ),
  refine: (names, text) => ({
    ...withPod(names, text),
    failure: pullFailureIn(text.replaceAll(names.image ?? '', '')),
  }),
  identity: ['image'],
  recovery: [['successfully pulled image', re`image "(?<image>\w[\w./:@-]{0,300})"`]],
  advise({ image = '', pod }, { variants }) {
    // Only the first message says why: the later ones say "back-off".
    const failure = variants.findLast((names) => names.failure)?.failure as PullFailure | undefined;
    const advice = failure && PULL_ADVICE[failure](image, registryOf(image));
    const fix = advice?.fix ?? "Correct the image's name, or give the pod a pull secret for its registry";
    return {
      summary: `Image ${image} cannot be pulled${advice ? `: ${advice.why}` : ''}`,
      fixes: [byHand(fix, ...(advice?.steps ?? []))],
      ...about('Pod', pod),
    };
  },
};
