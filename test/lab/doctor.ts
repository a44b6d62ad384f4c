import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Report } from '../../src/engine/index.ts';
import { start, type RunOptions } from './process.ts';

export const projectRoot = resolve(import.meta.dirname, '../..');

/** The command under test, with absolute paths so that it runs in any folder. */
export function doctorCommand() {
  const words = (process.env.DOCTOR ?? 'release/kubectl-doctor').split(' ');
  const command = words.map((word) => (word.includes('/') ? resolve(projectRoot, word) : word));
  const missing = command.find((word) => word.includes('/') && !existsSync(word));
  if (missing) throw new Error(`${missing} is missing. Run \`npm run package\`, or set DOCTOR to another command.`);
  return command;
}

export type Args = string | string[];

export function words(args: Args) {
  return Array.isArray(args) ? args : args.split(' ').filter(Boolean);
}

/** Starts the doctor without waiting for it, as for --watch or a signal. */
export function startDoctor(args: Args, options?: RunOptions) {
  return start([...doctorCommand(), ...words(args)], options);
}

/** Runs the doctor with exactly these arguments. Reading `report` parses its JSON output. */
export async function doctor(args: Args, options?: RunOptions) {
  const result = await startDoctor(args, options).ended;
  return {
    ...result,
    get report(): Report {
      if (!result.stdout.startsWith('{')) throw new Error(`No report (status ${result.status}): ${result.stderr}`);
      return JSON.parse(result.stdout);
    },
  };
}

export type Diagnosis = Awaited<ReturnType<typeof doctor>>;
