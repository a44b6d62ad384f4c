import { doctor, type Fix, type Ref } from '../../engine/index.ts';
import { byHand, kubectlOn } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';
import { HELM_SUCCEEDED } from './lib/helm.ts';

function wantedIn(text: string, key: 'name' | 'namespace'): string | undefined {
  return re`release-${key}":? must (?:be set to|equal) "${named('value')}"`.exec(text)?.[1];
}

function adopt(object: Ref, release: string, home: string): Fix {
  const annotations = [`meta.helm.sh/release-name=${release}`, `meta.helm.sh/release-namespace=${home}`];
  return {
    summary: `Let release ${release} adopt it, then run Helm again`,
    risk: 'disruptive',
    commands: [
      kubectlOn(object, 'label', '--overwrite', 'app.kubernetes.io/managed-by=Helm'),
      kubectlOn(object, 'annotate', ...annotations),
    ],
    steps: ['Helm then writes over it, and removes it with all that it holds when the release is uninstalled'],
  };
}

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
    [
      'existing resource conflict',
      re`conflict: kind: ${named('kind')}, namespace: (?<namespace>[a-z\d-]{0,63}), name: ${named('name')}`,
    ],
    [
      'existing resource conflict',
      re`conflict: namespace: (?<namespace>[a-z\d-]{0,63}), name: ${named('name')}, .{0,120}?Kind=${named('kind')}`,
    ],
    ['resource that already exists'],
    ['invalid ownership metadata'],
    [' already exists', re`release \S{1,60} failed: [a-z.\d]{1,80} "${named('name')}" already exists`],
  ],
  refine: (names, text) => ({
    ...names,
    release: wantedIn(text, 'name'),
    home: wantedIn(text, 'namespace'),
    owner: /release-name(?:space)?":? must equal "[^"]{0,63}": current value is "([a-z\d.-]{1,63})"/.exec(text)?.[1],
  }),
  recovery: HELM_SUCCEEDED,
  advise({ kind, name, namespace, release, home, owner }) {
    const object = kind && name ? about(kind, namespace ? `${namespace}/${name}` : name).object : undefined;
    const what = name ? `${kind ?? 'The object'} ${name}` : 'An object of the chart';
    const rename = byHand(
      owner
        ? 'Upgrade the release that has it, or give the object another name in this one, or turn it off in the values'
        : 'Rename the object in the chart, or let the release adopt it',
      'From Helm 3.17, --take-ownership adopts it. Check first that no other release needs it.',
    );
    return {
      summary: `${what} already exists, and ${owner ? `belongs to another release (${owner})` : 'does not belong to this release'}`,
      object,
      fixes: object && release && home && !owner ? [adopt(object, release, home), rename] : [rename],
      confirm: doctor(undefined, 'helm', '-A'),
    };
  },
};
