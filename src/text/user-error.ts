import { printable } from './printable.ts';

/** A failure that the user can fix. It is printed as a cause and a next step, never as a stack trace. */
export class UserError extends Error {
  readonly nextStep: string;

  constructor(cause: string, nextStep: string) {
    super(cause);
    this.name = 'UserError';
    this.nextStep = nextStep;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A cause and a next step, for any error. */
export function describeFailure(error: unknown): string {
  const { message, nextStep } =
    error instanceof UserError
      ? error
      : new UserError(
          `kubectl doctor failed: ${messageOf(error)}`,
          'This is a bug. Please report it, with the command.',
        );
  return `error: ${printable(message)}\n${nextStep.split('\n').map(printable).join('\n')}\n`;
}
