import { forbidden, type Skipped } from '../engine/index.ts';

export type ApiFailure =
  | 'unauthorized'
  | 'forbidden'
  | 'not-found'
  | 'gone'
  | 'rejected'
  | 'throttled'
  | 'server-error'
  | 'bad-response'
  | 'timeout'
  | 'unreachable'
  | 'tls'
  | 'cancelled';

/** A request that failed. The message is one short line, in the server's words where it gave any. */
export class ApiError extends Error {
  readonly failure: ApiFailure;
  readonly status: number | undefined;

  constructor(failure: ApiFailure, message: string, status?: number) {
    super(message);
    this.name = 'ApiError';
    this.failure = failure;
    this.status = status;
  }
}

/** A failed request, as a report names it. */
export function gapOfError(what: string, error: ApiError, needs: string): Skipped {
  return error.failure === 'forbidden' ? forbidden(what, needs) : { code: 'failed', what, reason: error.message };
}
