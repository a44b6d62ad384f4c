import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';
import { HELM_SUCCEEDED } from './lib/helm.ts';

export const helmNameTaken: KnownFailure = {
  id: 'log-helm-name-taken',
  title: 'A release exists, but Helm can neither install nor upgrade it',
  explanation:
    'The name is held by an earlier release. If its first install failed, there is no deployed revision to upgrade from.',
  signs: [
    ['has no deployed releases', re`"${named('release')}" has no deployed`],
    ['a name that is still in use'],
    ['a release named', re`a release named ${named('release')} already exists`],
  ],
  recovery: HELM_SUCCEEDED,
  advise: ({ release }) => ({
    summary: `An earlier release holds the name${release ? ` ${release}` : ''}`,
    fixes: [
      {
        ...byHand(
          'Upgrade that release if it is deployed. If it never was, uninstall it and install again',
          'helm list --all shows its state. A first install that failed or is pending-install was never deployed',
          'With Helm 2, uninstalling is helm delete --purge',
        ),
        risk: 'destructive',
      },
    ],
    ...about('HelmRelease', release),
  }),
};
