import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';
import { HELM_SUCCEEDED } from './lib/helm.ts';

export const helmObjectExists: KnownFailure = {
  id: 'log-helm-object-exists',
  title: "A chart's object exists, and is not this release's",
  explanation:
    'Helm takes over an object only if its label and annotations name this release. Another release or a person made this one.',
  signs: [
    [
      'cannot be imported into the current release',
      re`\b${named('kind')} "${named('name')}" in namespace "(?<namespace>[a-z\d-]{0,63})" exists`,
    ],
    ['resource that already exists'],
  ],
  recovery: HELM_SUCCEEDED,
  advise: ({ kind, name, namespace }) => ({
    summary: `${kind && name ? `${kind} ${name}` : 'An object of the chart'} already exists, and does not belong to this release`,
    object: kind && name ? about(kind, namespace ? `${namespace}/${name}` : name).object : undefined,
    fixes: [
      byHand(
        'Rename the object in the chart, or let the release adopt it',
        'From Helm 3.17, --take-ownership adopts it. Check first that no other release owns it.',
      ),
    ],
    confirm: doctor(undefined, 'helm', '-A'),
  }),
};
