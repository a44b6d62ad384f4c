import { describeFailure } from '../text/index.ts';
import { parseArguments } from './parse.ts';
import { EXIT, openSession, widthOf, type Terminal } from './session.ts';
import { readSettings } from './settings.ts';

async function runCommand(argv: readonly string[], terminal: Terminal): Promise<number> {
  if (argv[0] === '__complete') {
    terminal.stdout.write(await (await import('./complete.ts')).complete(argv.slice(1), terminal.env));
    return EXIT.well;
  }
  const parsed = parseArguments(argv, widthOf(terminal));
  if ('output' in parsed) {
    terminal.stdout.write(parsed.output);
    return EXIT.well;
  }
  const session = await openSession(terminal, await readSettings(parsed.args));
  try {
    return await parsed.command.run(parsed.args, session);
  } finally {
    session.progress.stop();
  }
}

/** Runs one command line, and returns its exit status. It never throws. */
export async function run(argv: readonly string[], terminal: Terminal): Promise<number> {
  try {
    return await runCommand(argv, terminal);
  } catch (error) {
    if (terminal.signal.aborted) return EXIT.interrupted;
    terminal.stderr.write(describeFailure(error));
    return EXIT.failed;
  }
}
