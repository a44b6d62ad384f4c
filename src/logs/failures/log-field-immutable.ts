import { doctor, type Fix } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import type { Names } from '../diagnosis.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';
import { HELM_SUCCEEDED } from './lib/helm.ts';

const INVALID = re`\b(?<kind>[a-z]{1,40})(?:\.[\w.]{1,60})? "${named('name')}" is invalid: \[?(?<field>[\w.]{1,80})`;

const replacing = (summary: string, ...steps: string[]): Fix => ({ ...byHand(summary, ...steps), risk: 'disruptive' });

/** The cluster fills these in, and a replacement would blank them. */
const isFilledIn = ({ kind, field = '' }: Names) =>
  field.startsWith('spec.clusterIP') || kind === 'PersistentVolumeClaim' || kind === 'Job';

function waysOut(names: Names): Fix[] {
  const { kind = '', name = '', field: path = 'that field', forced, blank } = names;
  const keep = byHand(`Keep the old value of ${path}`);
  if (forced && isFilledIn(names))
    return [byHand('Run the upgrade without --force, which replaces objects and so blanks what the cluster filled in')];
  if (blank) return [byHand('Take clusterIP: "" out of the manifest or the values, and run Helm without --force')];
  if (kind === 'Job')
    return [
      replacing(`Delete Job ${name} and apply again`, 'For good: make it a Helm hook, or put the revision in its name'),
    ];
  if (kind === 'PersistentVolumeClaim')
    return [keep, byHand('For another class or a smaller size, make a new claim and copy the data')];
  if (kind === 'StatefulSet') {
    const steps = [
      'Its pods and claims stay. Existing claims keep their size and class; with a new selector, delete the old pods too',
    ];
    return [
      byHand('Keep the old selector, serviceName and volumeClaimTemplates'),
      replacing(`Delete StatefulSet ${name} with --cascade=orphan, and apply again`, ...steps),
    ];
  }
  const note =
    path === 'spec.selector'
      ? ['Its pods go with it. Keep labels that change, such as a version, out of the selector']
      : [];
  return [
    keep,
    replacing(`Delete ${kind ? `${kind} ${name}` : 'the object'}, and apply again to recreate it`, ...note),
  ];
}

export const fieldImmutable: KnownFailure = {
  id: 'log-field-immutable',
  title: 'An update changes a field that cannot change',
  explanation:
    "Fields such as a selector, a Job's template or a StatefulSet's claim templates are fixed. Keep the old value, or replace the object. Helm's --force causes this by itself: it replaces each object, which blanks fields that the cluster filled in, such as a Service's clusterIP.",
  signs: [
    ['field is immutable'],
    ['updates to statefulset spec for fields other than'],
    ['is immutable after creation'],
    ['may not change once set'],
    ['cannot change roleRef'],
    ['updates to parameters are forbidden'],
    // A Job's template is quoted whole, so the last words may be out of reach.
    [' is invalid: ', re`\bJob(?:\.batch)? "\S{1,253}" is invalid: .{0,400}?spec\.template: Invalid value`],
  ],
  refine: (_, text) => ({
    ...INVALID.exec(text)?.groups,
    forced: /failed to replace object/.exec(text)?.[0],
    blank: /clusterIPs?(?:\[0\])?: Invalid value: (?:""|\[\]string\(nil\))/.exec(text)?.[0],
  }),
  identity: ['kind', 'field'],
  recovery: HELM_SUCCEEDED,
  advise(names) {
    const { kind, name = '', field: path = 'a field', forced } = names;
    const what = `${path}${kind ? ` of ${kind} ${name}` : ''}, which cannot change`;
    return {
      summary: forced && isFilledIn(names) ? `Helm's --force blanks ${what}` : `The update changes ${what}`,
      fixes: waysOut(names),
      confirm: doctor(undefined, 'helm', '-A'),
    };
  },
};
