import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';
import { HELM_SUCCEEDED } from './lib/helm.ts';

export const fieldImmutable: KnownFailure = {
  id: 'log-field-immutable',
  title: 'An update changes a field that cannot change',
  explanation:
    "Fields such as a selector, a Job's template or a StatefulSet's claim templates are fixed. Keep the old value, or replace the object.",
  signs: [
    [
      'field is immutable',
      re`\b(?<kind>[a-z]{1,40})(?:\.[\w.]{1,60})? "${named('name')}" is invalid: (?<field>[\w.]{1,80})`,
    ],
    ['field is immutable'],
    ['updates to statefulset spec for fields other than'],
  ],
  recovery: HELM_SUCCEEDED,
  advise: ({ kind, name = '', field: path = 'a field' }) => ({
    summary: `The update changes ${path}${kind ? ` of ${kind} ${name}` : ''}, which cannot change`,
    fixes: [byHand('Keep the old value, or plan to replace the object')],
    confirm: doctor(undefined, 'helm', '-A'),
  }),
};
