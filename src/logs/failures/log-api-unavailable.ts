import { ref } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import { APIService } from '../../k8s/kinds/index.ts';
import { SWEEP } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';

export const apiUnavailable: KnownFailure = {
  id: 'log-api-unavailable',
  title: 'An aggregated API does not answer',
  explanation:
    'An APIService points at a server that is down. Discovery then fails in part, which stops Helm, some controllers and the removal of namespaces.',
  signs: [
    [
      'complete list of server APIs',
      re`server APIs: ${named('group')}/(?<version>v\w{1,20}): (?:the server is currently|stale)`,
    ],
    ['get resource list for', re`list for ${named('group')}/(?<version>v\w{1,20}): the server is currently`],
  ],
  repeats: true,
  advise: ({ group = '', version = '' }) => ({
    summary: `The API ${group}/${version} is registered, but does not answer`,
    object: ref(APIService, undefined, `${version}.${group}`),
    fixes: [byHand('Bring up its server, or delete the APIService if that was uninstalled')],
    confirm: SWEEP,
  }),
};
