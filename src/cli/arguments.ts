/** What yargs parsed. Read it with `text` and `texts`. */
export type Arguments = Readonly<Record<string, unknown>>;

/** Every value of a repeatable flag. */
export function texts(args: Arguments, name: string): string[] {
  return [args[name]].flat().filter((value) => typeof value === 'string');
}

/** As in kubectl, the last of a repeated flag wins. */
export function text(args: Arguments, name: string): string | undefined {
  return texts(args, name).at(-1);
}

/** The given flags among these, to repeat in the command that asks again. */
export function repeated(args: Arguments, flags: readonly string[]): string[] {
  return flags.flatMap((flag) => {
    const values = [args[flag]].flat();
    return values.flatMap((value) => {
      if (value === true || value === '') return [`--${flag}`];
      return typeof value === 'string' ? [`--${flag}=${value}`] : [];
    });
  });
}
