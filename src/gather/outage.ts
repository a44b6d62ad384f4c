import type { Kind } from '../engine/index.ts';
import { ApiError } from '../kube/api-error.ts';

/**
 * Notices that a server has stopped serving, so that each further round of gathering doesn't wait for it anew.
 * One kind that hangs is no outage, and nor are several while others are served.
 */
export class Outage {
  /** Why nothing more is asked. */
  failure: ApiError | undefined;
  readonly #waitedOut = new Map<Kind, ApiError>();
  #wasServed = false;

  async read<T>(kind: Kind, fetch: () => Promise<T>): Promise<T> {
    if (this.failure) throw this.failure;
    try {
      const fetched = await fetch();
      this.#wasServed = true;
      return fetched;
    } catch (error) {
      // Only these take a whole deadline to fail.
      if (error instanceof ApiError && ['timeout', 'throttled'].includes(error.failure))
        this.#waitedOut.set(kind, error);
      else this.#wasServed = true;
      throw error;
    }
  }

  /** Runs one round of reads, and judges the server by it. */
  async round(reads: () => Promise<void>): Promise<void> {
    const before = this.#waitedOut.size;
    this.#wasServed = false;
    await reads();
    this.#judge(before);
  }

  #judge(waitedOutBefore: number): void {
    const failures = [...this.#waitedOut.values()];
    if (!this.#wasServed && failures.length > Math.max(1, waitedOutBefore)) this.failure = failures.at(-1);
  }
}
