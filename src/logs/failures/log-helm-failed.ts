import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';
import { HELM_SUCCEEDED } from './lib/helm.ts';

export const helmFailed: KnownFailure = {
  id: 'log-helm-failed',
  title: 'A Helm operation timed out, or its hook failed',
  explanation:
    "Helm gave up on objects that did not get ready, or on a hook's Job. The cause lies with those, and the release is now marked failed.",
  signs: [
    ['failed p', re`failed (?<hook>p(?:re|ost)-(?:install|upgrade|delete|rollback))`],
    [' hooks failed', re`(?<hook>p(?:re|ost)-\w{1,10}) hooks failed`],
    [
      'timed out waiting for the condition',
      re`(?:INSTALLATION|UPGRADE) FAILED|release \S{1,60} failed|Error: timed out`,
    ],
    [
      'context deadline exceeded',
      re`(?:(?:INSTALLATION|UPGRADE) FAILED|release \S{1,60} failed[^:]{0,80}): context deadline`,
    ],
  ],
  refine: ({ hook }, text) => ({ hook, release: /release "?([a-z\d][a-z\d.-]{0,52})"? failed/i.exec(text)?.[1] }),
  latestOnly: true,
  recovery: HELM_SUCCEEDED,
  symptomWithin: 20,
  advise: ({ hook, release }) => ({
    summary: hook ? `Helm's ${hook} hook failed` : "Helm gave up waiting for the release's objects to get ready",
    fixes: [byHand(`Fix ${hook ? "the hook's Job" : 'the object that is not ready'}, then run Helm again`)],
    ...about('HelmRelease', release),
  }),
};
