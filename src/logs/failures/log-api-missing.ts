import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';

export const apiMissing: KnownFailure = {
  id: 'log-api-missing',
  title: 'The cluster does not serve a kind',
  explanation:
    'Its CustomResourceDefinition is not installed, or this version of Kubernetes has removed that API version.',
  signs: [['no matches for kind', re`no matches for kind "${named('kind')}" in version "(?<version>[\w./-]{1,280})"`]],
  recovery: [['STATUS: deployed'], ['starting workers']],
  advise: ({ kind = '', version = '' }) => ({
    summary: `The cluster does not serve ${kind} in ${version}`,
    fixes: [
      byHand(
        /^(?:[a-z]+|[\w.]+\.k8s\.io)\/v\d+beta/.test(version)
          ? 'Move to a release that uses an API version which this cluster serves'
          : `Install the CustomResourceDefinition for ${kind} first`,
      ),
    ],
    confirm: ['kubectl', 'api-resources', `--api-group=${version.includes('/') ? version.replace(/\/.*/, '') : ''}`],
  }),
};
