import { byHand } from '../../fixes/index.ts';
import { listOf } from '../../text/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';

const STORED = /current release manifest|objects for delete|from old release manifest/;

export const apiMissing: KnownFailure = {
  id: 'log-api-missing',
  title: 'The cluster does not serve a kind',
  explanation:
    'Its CustomResourceDefinition is not installed, or this version of Kubernetes has removed that API version.',
  signs: [['no matches for kind', re`no matches for kind "${named('kind')}" in version "(?<version>[\w./-]{1,280})"`]],
  refine: (names, text) => ({ ...names, stored: STORED.exec(text)?.[0] }),
  identity: ['version'],
  recovery: [['STATUS: deployed'], ['starting workers']],
  advise({ version = '', stored }, { variants }) {
    const kinds = listOf([...new Set(variants.map(({ kind = '' }) => kind))]);
    const isRemoved = /^(?:[a-z]+|[\w.]+\.k8s\.io)\/v\d+beta/.test(version);
    const install = byHand(`Install the CustomResourceDefinition for ${kinds} first`);
    const move = byHand('Move to a release that uses an API version which this cluster serves');
    const rewrite = byHand(
      'Rewrite the release that Helm has stored with the plugin mapkubeapis, then run Helm again',
      'Run: helm mapkubeapis RELEASE -n NAMESPACE',
      'New values or a newer chart do not help: Helm first reads the manifest of the last revision',
    );
    return {
      summary: stored
        ? `The release that Helm has stored holds ${kinds} in ${version}, which the cluster no longer serves`
        : `The cluster does not serve ${kinds} in ${version}`,
      fixes: isRemoved ? [stored ? rewrite : move] : [install, ...(stored ? [rewrite] : [])],
      confirm: ['kubectl', 'api-resources', `--api-group=${version.includes('/') ? version.replace(/\/.*/, '') : ''}`],
    };
  },
};
