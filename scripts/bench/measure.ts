import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const MB = 1_000_000;

/** A folder for the run's files, which is also the HOME of all that is measured. */
export const scratch = mkdtempSync(join(tmpdir(), 'doctor-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

export interface Cost {
  seconds: number;
  /** User and system time, in seconds. */
  processor: number;
  megabytes: number;
}

export interface Job {
  command: string[];
  /** Sees each run's output, and throws if it is wrong. Without it the output is dropped, and the status must be 0. */
  verify?: (stdout: string) => void;
  rounds?: number;
}

/** A row of the table that the benchmark prints. `met` is absent where there is no target. */
export type Row = [work: string, result: string, target?: string, met?: boolean];

/** Needs GNU time, which reads the peak memory from the kernel. */
export async function measure({ command, verify }: Job): Promise<Cost> {
  const [usage, output, errors] = ['usage', 'output', 'errors'].map((name) => join(scratch, name));
  const files = [openSync(verify ? output : '/dev/null', 'w'), openSync(errors, 'w')];
  const env = { PATH: process.env.PATH, HOME: scratch, TMPDIR: scratch };
  const began = performance.now();
  const child = spawn('time', ['-q', '-o', usage, '-f', '%M %U %S', ...command], { env, stdio: ['ignore', ...files] });
  const [status] = await once(child, 'exit').catch((error) => {
    throw new Error(`The benchmark needs GNU time: ${error.message}`);
  });
  const seconds = (performance.now() - began) / 1000;
  files.forEach((file) => closeSync(file));
  try {
    if (verify) verify(readFileSync(output, 'utf8'));
    else if (status !== 0) throw new Error('It failed');
  } catch (cause) {
    throw new Error(`${command.join(' ')} ended with ${status}:\n${readFileSync(errors, 'utf8')}`, { cause });
  }
  const [kibibytes, user, system] = readFileSync(usage, 'utf8').split(' ').map(Number);
  return { seconds, processor: user + system, megabytes: (kibibytes * 1024) / MB };
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The jobs take turns, so that a slow spell of the machine falls on them all. */
export async function medians<Name extends string>(rounds: number, jobs: Record<Name, Job>) {
  const runs = Object.entries<Job>(jobs).map(([name, job]) => ({ name, job, costs: [] as Cost[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { job, costs } of runs) if (round < (job.rounds ?? rounds)) costs.push(await measure(job));
  }
  const middle = (costs: Cost[]) => ({
    seconds: median(costs.map(({ seconds }) => seconds)),
    processor: median(costs.map(({ processor }) => processor)),
    megabytes: median(costs.map(({ megabytes }) => megabytes)),
  });
  return Object.fromEntries(runs.map(({ name, costs }) => [name, middle(costs)])) as Record<Name, Cost>;
}

export const time = ({ seconds }: Cost) => `${seconds.toFixed(seconds < 1 ? 2 : 1)} s`;
export const cost = (of: Cost) => `${time(of)}, ${Math.round(of.megabytes).toLocaleString('en')} MB`;

export function ratioRow(work: string, own: Cost, yardstick: Cost, most: number): Row {
  const ratio = own.seconds / yardstick.seconds;
  return [work, `${ratio.toFixed(2)} times`, `${most} times`, ratio <= most];
}

export function memoryRow(work: string, own: Cost, most: number): Row {
  return [work, cost(own), `${most.toLocaleString('en')} MB`, own.megabytes <= most];
}
