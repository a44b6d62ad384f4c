import { doctor } from '../../engine/index.ts';
import { byHand, kubectl } from '../../fixes/index.ts';
import { count } from '../../text/index.ts';
import { SWEEP } from '../advice.ts';
import type { Diagnosis, Quote } from '../diagnosis.ts';

export interface Task {
  name: string;
  quote: Quote;
  answered: boolean;
  retry?: Quote;
}

export interface Failure {
  task: Task;
  quote: Quote;
  unreachable: boolean;
  /** Later tasks ran on the host. Only the recap can tell a rescue from a clean-up. */
  carriedOn: boolean;
}

/** What the tasks that passed have shown. */
interface Prechecks {
  /** The task that found a StorageClass, where none went on to try it. */
  storage?: Quote;
  helm: boolean;
}

const INSTALLS = /\b(?:deploy|install|upgrad|helm|wait)/i;
const TIMED_OUT = /timed out waiting for the condition|context deadline exceeded/;
const HELM_WAITS =
  "The task likely waits for Helm, which is silent until the release is ready or its time is up: up to 30 minutes in KubeSphere's installer.";

function blamingStorage(diagnosis: Diagnosis, storageCheck: Quote, reasons: string[]): Diagnosis {
  return {
    ...diagnosis,
    confidence: 'likely',
    summary: `${diagnosis.summary}; storage is the likeliest cause`,
    support: [...(diagnosis.support ?? []), storageCheck],
    reasons: [
      ...reasons,
      'The prechecks passed, but they only saw that a StorageClass exists. None of them provisions a volume.',
    ],
    fixes: [
      {
        summary: 'Settle whether it is storage: look for Pending claims and their cause',
        risk: 'safe',
        commands: [kubectl(undefined, 'get', 'pvc', '-A'), kubectl(undefined, 'get', 'storageclass'), SWEEP],
        steps: [
          'If all claims are Bound, look at DNS, a firewall between nodes, or a crashing pod.',
          'Once the cause is mended, remove the unfinished release and start the installer again.',
        ],
      },
    ],
    confirm: doctor(undefined, 'preflight', '--probe', 'deep'),
  };
}

export function failedTask({ task, quote, unreachable }: Failure, hosts: number, { storage }: Prechecks): Diagnosis {
  const timeOut = TIMED_OUT.exec(quote.text)?.[0];
  const outcome = unreachable ? 'could not reach' : timeOut ? 'timed out on' : 'failed on';
  const diagnosis: Diagnosis = {
    id: 'log-task-failed',
    severity: 'error',
    confidence: 'confirmed',
    names: { task: task.name },
    quote: { ...quote, cue: timeOut ?? /"(?:stderr|msg)": "(?!non-zero|")/.exec(quote.text)?.[0] ?? quote.cue },
    support: [task.quote],
    summary: `Task "${task.name}" ${outcome} ${count(hosts, 'host')}`,
    explainedFrom: task.quote.number,
    fixes: [byHand('Mend what the quoted result names, then run the playbook again')],
  };
  return timeOut && storage ? blamingStorage(diagnosis, storage, []) : diagnosis;
}

export function unfinishedTask({ name, quote, retry }: Task, { storage, helm }: Prechecks): Diagnosis {
  const diagnosis: Diagnosis = {
    id: 'log-task-unfinished',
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
