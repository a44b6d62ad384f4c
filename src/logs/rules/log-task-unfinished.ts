import type { Explanation } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import { SWEEP } from '../advice.ts';
import type { Diagnosis } from '../diagnosis.ts';
import { blamingStorage, type Prechecks, type Task } from './lib/ansible-advice.ts';

const INSTALLS = /\b(?:deploy|install|upgrad|helm|wait)/i;
const HELM_WAITS =
  "The task likely waits for Helm, which is silent until the release is ready or its time is up: up to 30 minutes in KubeSphere's installer.";

export const taskUnfinished: Explanation = {
  id: 'log-task-unfinished',
  title: 'The last Ansible task in a log has no result',
  explanation:
    'Ansible prints a task when it begins and its result when it ends, so the installer is stuck in that task, or the log was cut there. Where prechecks only saw that a StorageClass exists, a volume that is never provisioned is the likeliest cause. Skipped tasks and inventory warnings are no fault.',
};

export function unfinishedTask({ name, quote, retry }: Task, { storage, helm }: Prechecks): Diagnosis {
  const diagnosis: Diagnosis = {
    id: taskUnfinished.id,
    severity: 'error',
    confidence: 'likely',
    names: { task: name },
    quote,
    support: retry && [retry],
    summary: `The last task, "${name}", ${retry ? 'is still being retried' : 'has no result'}`,
    reasons: ['It is still running, or the log was cut here.'],
    step: name,
    explainedFrom: quote.number,
    fixes: [
      byHand('Find what the task waits for', 'Look for pods, claims and Jobs that it made and that are not ready.'),
    ],
    confirm: SWEEP,
  };
  return storage && INSTALLS.test(name)
    ? blamingStorage(diagnosis, storage, helm && !retry ? [HELM_WAITS] : [])
    : diagnosis;
}
