import { createReadStream, existsSync } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { findKind, type Outcome } from '../../engine/index.ts';
import { readLog } from '../../logs/read.ts';
import { reportOn } from '../../logs/report.ts';
import { UserError } from '../../text/index.ts';
import type { Caller } from '../request.ts';
import type { LogRequest, Logs } from './cluster.ts';

export const LOG_SOURCES = 'Give a file, - for standard input, or TYPE/NAME such as pod/web or deploy/web.';

const FILE_PROBLEMS: Partial<Record<string, [problem: string, nextStep: string]>> = {
  ENOENT: ['there is no such file', LOG_SOURCES],
  EISDIR: ['it is a folder', 'Name one file in it.'],
  EACCES: ['permission denied', 'Check who may read the file.'],
};

async function readFile(path: string, caller: Caller): Promise<Logs> {
  const name = path === '-' ? 'standard input' : path;
  if (path !== '-' || !caller.stdin.isTTY) caller.progress(`Reading ${name}`);
  const input = addAbortSignal(caller.signal, path === '-' ? caller.stdin : createReadStream(path));
  const reading = await readLog(input, name).catch((error: unknown) => {
    const { code = '', syscall, message } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    const [problem, nextStep] = FILE_PROBLEMS[code] ?? [message, LOG_SOURCES];
    throw new UserError(`Cannot read ${name}: ${problem}`, nextStep);
  });
  if (reading.lines === 0 && reading.skipped.length === 0) {
    const nextStep = 'For a container that has restarted, try: kubectl logs --previous';
    throw new UserError(`There is no text in ${name}`, nextStep);
  }
  return { readings: [reading], origin: { name } };
}

export async function diagnoseLog(request: LogRequest, caller: Caller): Promise<Outcome> {
  const { source, container, catalog } = request;
  const type = /^([^/]+)\/[^/]+$/.exec(source)?.[1];
  const isLive = type && findKind(catalog.kinds, type) && !existsSync(source);
  if (!isLive && container !== undefined)
    throw new UserError('-c picks a container of a live pod', 'Give TYPE/NAME, or drop -c.');
  const { readings, origin } = await (isLive
    ? (await import('./cluster.ts')).readClusterLogs(request, caller)
    : readFile(source, caller));
  return reportOn(readings, origin, request.ignore);
}
