import { pause } from '../../kube/deadline.ts';
import { SECOND } from '../../text/index.ts';
import { oncePerRun } from '../once.ts';
import type { ProbeContext } from '../runner.ts';

/** All second readings of a run share this much waiting. With the last read, that stays within 20 s. */
const PATIENCE_MS = 18 * SECOND;
const PAUSE_MS = 1500;

const deadlineOnce = oncePerRun<number>();

/** Reads again and again, until `read` has seen enough, `mostMs` have passed, or the run's patience is spent. */
export async function readUntil(
  context: ProbeContext,
  read: (turn: number) => Promise<boolean>,
  mostMs = Infinity,
): Promise<void> {
  const deadline = await deadlineOnce(context, '', () => Promise.resolve(Date.now() + PATIENCE_MS));
  const end = Math.min(deadline, Date.now() + mostMs);
  // Turns are counted from the shared deadline, so that readers of one source can share a request.
  while (!(await read(Math.floor((deadline - Date.now()) / PAUSE_MS))) && Date.now() < end) {
    await pause(Math.min(PAUSE_MS, end - Date.now()), context.signal);
  }
}
