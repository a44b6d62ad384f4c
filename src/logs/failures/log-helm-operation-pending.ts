import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { field } from '../rule.ts';
import { HELM_SUCCEEDED } from './lib/helm.ts';

const releaseField = field('release');

export const helmOperationPending: KnownFailure = {
  id: 'log-helm-operation-pending',
  title: 'Helm refuses because another operation is pending',
  explanation:
    "The release's last revision is still marked pending. Another Helm is at work on it, or one was killed and left the mark behind. Roll back only once you know that none is running.",
  signs: [
    ['another operation (install/upgrade/rollback) is in progress'],
    ['release with status pending-'],
    ['STATUS: pending-upgrade'],
    ['STATUS: pending-rollback'],
  ],
  refine: (_, text) => ({ release: releaseField(text) }),
  recovery: HELM_SUCCEEDED,
  advise: ({ release }) => ({
    summary: 'Helm refuses, because an earlier operation on the release is still marked pending',
    fixes: [
      {
        ...byHand(
          'Once sure that no other Helm is running, roll back to the last deployed revision',
          'helm history shows it; helm list hides the release unless you add --all',
        ),
        risk: 'disruptive',
      },
      {
        ...byHand('If it is pending-install, there is nothing to roll back to: uninstall it, and install again'),
        risk: 'destructive',
      },
    ],
    ...about('HelmRelease', release),
  }),
};
