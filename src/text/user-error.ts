/** A failure that the user can mend. It is printed as a cause and a next step, never as a stack trace. */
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
