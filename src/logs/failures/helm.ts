import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { field, named, qualified, re, type Sign } from '../rule.ts';

export const HELM_SUCCEEDED: Sign[] = [
  ['STATUS: deployed'],
  ['has been upgraded'],
  ['updating status for', re`updating status for (?:upgraded|updated|rolled back) release`],
  ['wait for resources succeeded'],
  ['rollback was a success'],
];

const releaseField = field('release');

export const helmFailures: KnownFailure[] = [
  {
    id: 'log-helm-operation-pending',
    title: 'Helm refuses because another operation is pending',
    explanation:
      "The release's last revision is still marked pending. Another Helm is at work on it, or one was killed and left the mark behind. Roll back only once you know that none is running.",
    signs: [['another operation (install/upgrade/rollback) is in progress']],
    refine: (_, text) => ({ release: releaseField(text) }),
    recovery: HELM_SUCCEEDED,
    advise: ({ release }) => ({
      summary: 'Helm refuses, because an earlier operation on the release is still marked pending',
      fixes: [
        {
          ...byHand('Once sure that no other Helm is running, roll back to the last deployed revision'),
          risk: 'disruptive',
        },
      ],
      ...about('HelmRelease', release),
    }),
  },
  {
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
          ...byHand('Upgrade that release if it is deployed. If it never was, uninstall it and install again'),
          risk: 'destructive',
        },
      ],
      ...about('HelmRelease', release),
    }),
  },
  {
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
  },
  {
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
  },
  {
    id: 'log-helm-waiting',
    title: 'Helm waits for an object that does not get ready',
    explanation:
      'With --wait, Helm names the first object that is not ready, until it is or time is up. The fault lies with that object.',
    signs: [
      [
        ' is not ready: ',
        re`\b(?<kind>Deployment|StatefulSet|DaemonSet|Pod|ReplicaSet) is not ready: ${qualified('name')}`,
      ],
      [' is not bound: ', re`(?<kind>PersistentVolumeClaim) is not bound: ${qualified('name')}`],
      ['job is not completed: ', re`(?<kind>Job) is not completed: ${qualified('name')}`],
      ['resource not ready, name', re`name: ${named('name')}, kind: ${named('kind')}`],
      [' not ready. status: ', re`resource ${named('kind')}/${qualified('name')} not ready`],
    ],
    repeats: true,
    latestOnly: true,
    recovery: HELM_SUCCEEDED,
    advise: ({ kind = '', name = '' }) => ({
      confidence: 'likely',
      summary: `Helm waits for ${kind} ${name}, which does not get ready`,
      step: `Helm's wait for ${kind} ${name}`,
      fixes: [byHand(`Find why ${kind} ${name} is not ready; a longer --timeout helps only if it is merely slow`)],
      ...about(kind, name),
    }),
  },
  {
    id: 'log-helm-failed',
    title: 'A Helm operation timed out, or its hook failed',
    explanation:
      "Helm gave up on objects that did not get ready, or on a hook's Job. The cause lies with those, and the release is now marked failed.",
    signs: [
      ['failed p', re`failed (?<hook>p(?:re|ost)-(?:install|upgrade|delete|rollback))`],
      [' hooks failed', re`(?<hook>p(?:re|ost)-\w{1,10}) hooks failed`],
      [
        'timed out waiting for the condition',
        re`(?:INSTALLATION|UPGRADE) FAILED|release \S{1,60} failed|Error: timed out`,
      ],
      [
        'context deadline exceeded',
        re`(?:(?:INSTALLATION|UPGRADE) FAILED|release \S{1,60} failed[^:]{0,80}): context deadline`,
      ],
    ],
    refine: ({ hook }, text) => ({ hook, release: /release "?([a-z\d][a-z\d.-]{0,52})"? failed/i.exec(text)?.[1] }),
    latestOnly: true,
    recovery: HELM_SUCCEEDED,
    symptomWithin: 20,
    advise: ({ hook, release }) => ({
      summary: hook ? `Helm's ${hook} hook failed` : "Helm gave up waiting for the release's objects to get ready",
      fixes: [byHand(`Mend ${hook ? "the hook's Job" : 'the object that is not ready'}, then run Helm again`)],
      ...about('HelmRelease', release),
    }),
  },
  {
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
  },
];
