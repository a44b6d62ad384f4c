import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, qualified, re } from '../rule.ts';
import { HELM_SUCCEEDED } from './lib/helm.ts';

export const helmWaiting: KnownFailure = {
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
};
