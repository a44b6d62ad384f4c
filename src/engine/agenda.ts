import { UserError } from '../text/index.ts';
import { crashed } from './run-check.ts';
import { PENDING, UNKNOWN, type View } from './view.ts';

interface Task {
  what: string;
  /** Reads, and only then acts: it may be stopped at any read, and run again. */
  run: () => void;
  /** Called where it ends without an answer. */
  onSkip?: () => void;
}

/** Runs tasks against a view. One that waits for more to be gathered is kept for the next round; the rest run once. */
export class Agenda {
  readonly #view: View;
  #tasks: Task[] = [];
  #waiting: Task[] = [];

  constructor(view: View) {
    this.#view = view;
  }

  add(what: string, run: () => void, onSkip?: () => void): void {
    this.#tasks.push({ what, run, onSkip });
  }

  /** Like `add`, but starts at once. A big sweep runs millions of checks, and only those that wait are kept. */
  attempt(what: string, run: () => void, onSkip?: () => void): void {
    try {
      run();
    } catch (error) {
      if (error === PENDING) {
        this.#waiting.push({ what, run, onSkip });
        return;
      }
      // The question itself is at fault, as when --from names no pod.
      if (error instanceof UserError) throw error;
      if (error !== UNKNOWN) this.#view.skip(crashed(what, error));
      onSkip?.();
    }
  }

  advance(): void {
    // Tasks add tasks, which this loop reaches too.
    for (const { what, run, onSkip } of this.#tasks) this.attempt(what, run, onSkip);
    this.#tasks = this.#waiting;
    this.#waiting = [];
  }
}
