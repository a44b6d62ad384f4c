import { doctor } from '../../../engine/index.ts';
import { kubectl } from '../../../fixes/index.ts';
import { SWEEP } from '../../advice.ts';
import type { Diagnosis, Quote } from '../../diagnosis.ts';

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
export interface Prechecks {
  /** The task that found a StorageClass, where none went on to try it. */
  storage?: Quote;
  helm: boolean;
}

export function blamingStorage(diagnosis: Diagnosis, storageCheck: Quote, reasons: string[]): Diagnosis {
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
          'Once the cause is fixed, remove the unfinished release and start the installer again.',
        ],
      },
    ],
    confirm: doctor(undefined, 'preflight', '--probe', 'deep'),
  };
}
