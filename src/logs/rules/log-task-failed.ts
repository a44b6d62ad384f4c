import type { Explanation } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import { count } from '../../text/index.ts';
import type { Diagnosis } from '../diagnosis.ts';
import { blamingStorage, type Failure, type Prechecks } from './lib/ansible-advice.ts';

const TIMED_OUT = /timed out waiting for the condition|context deadline exceeded/;

export const taskFailed: Explanation = {
  id: 'log-task-failed',
  title: 'An Ansible task failed',
  explanation:
    'A task failed and ended the play for its host. Failures that are followed by "...ignoring", were rescued, or passed on a retry are no fault. Where the result holds a known failure, that is reported instead.',
};

export function failedTask({ task, quote, unreachable }: Failure, hosts: number, { storage }: Prechecks): Diagnosis {
  const timeOut = TIMED_OUT.exec(quote.text)?.[0];
  const outcome = unreachable ? 'could not reach' : timeOut ? 'timed out on' : 'failed on';
  const diagnosis: Diagnosis = {
    id: taskFailed.id,
    severity: 'error',
    confidence: 'confirmed',
    names: { task: task.name },
    quote: { ...quote, cue: timeOut ?? /"(?:stderr|msg)": "(?!non-zero|")/.exec(quote.text)?.[0] ?? quote.cue },
    support: [task.quote],
    summary: `Task "${task.name}" ${outcome} ${count(hosts, 'host')}`,
    explainedFrom: task.quote.number,
    fixes: [byHand('Fix what the quoted result names, then run the playbook again')],
  };
  return timeOut && storage ? blamingStorage(diagnosis, storage, []) : diagnosis;
}
