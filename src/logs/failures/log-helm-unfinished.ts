import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';
import { HELM_SUCCEEDED } from './lib/helm.ts';

export const helmUnfinished: KnownFailure = {
  id: 'log-helm-unfinished',
  title: 'A Helm operation is begun and never finished',
  explanation:
    'The log ends while Helm installs, upgrades or waits. It is still at work, or it was killed, which leaves the release pending.',
  signs: [
    ['installing it now', re`Release "${named('release')}" does not exist`],
    ['performing ', re`performing (?:install|update|rollback) (?:for|of) ${named('release')}`],
    ['beginning wait for', re`beginning wait for \d+ resources`],
    ['watching for changes to', re`changes to Job ${named('job')} with timeout`],
  ],
  identity: [],
  repeats: true,
  recovery: [...HELM_SUCCEEDED, ['error: '], ['STATUS: '], [' failed'], ['updating release'], ['NOTES:']],
  symptomWithin: 0,
  advise: ({ job }, { variants }) => {
    const release = variants.findLast((names) => names.release)?.release;
    const step = job
      ? `Helm's wait for the hook ${job}`
      : `Helm's work on ${release ? `release ${release}` : 'a release'}`;
    return {
      severity: 'warning',
      confidence: 'likely',
      summary: `The log ends during ${step}`,
      step,
      reasons: ['Helm is still waiting, or it was killed.'],
      fixes: [byHand('Find the object or hook that Helm waits for')],
      ...about('HelmRelease', release),
    };
  },
};
