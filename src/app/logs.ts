import { existsSync, statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { wholeLogs } from '../checks/logs/lib/subject.ts';
import { describeRef, findKind, Log, ref, type Outcome } from '../engine/index.ts';
import { Pod } from '../k8s/kinds/index.ts';
import { UserError } from '../text/index.ts';
import { diagnose } from './diagnose.ts';
import { parseObject } from './names.ts';
import { aboutAnything } from './questions.ts';
import type { About, Caller, Request } from './request.ts';

export const LOG_SOURCES =
  'Give a file, - for standard input, TYPE/NAME such as deploy/web, or -l, -n or -A for many pods.';

/** `source` is a file, "-", or the TYPE/NAME of what runs in the cluster. Without one, all pods in scope are read. */
export type LogsRequest = Request & { source?: string; container?: string };

/** Reads the logs of a pod or workload, or of all the pods in scope. It opens no file. */
export function diagnoseLiveLogs(request: LogsRequest, caller: Caller): Promise<Outcome> {
  const { source, selector, container, sinceMs, allNamespaces } = request;
  const about: About = (current, catalog) => {
    const namespace = allNamespaces ? undefined : current;
    const pods = `the ${selector ? 'selected ' : ''}pods in ${namespace ?? 'all namespaces'}`;
    const target = source === undefined ? ref(Log, namespace, pods) : parseObject(catalog, source, Pod, current);
    const title = `Log of ${source === undefined ? pods : describeRef(target)}`;
    return { target, title, subject: wholeLogs, logs: { selector, container, sinceMs }, needsNoNamespace: true };
  };
  return diagnose({ ...request, files: [], selector: undefined, about }, caller);
}

/** The same diagnosis as `-f`. Only here is a text with no error in it an answer, and not the wrong file. */
function diagnoseFile(request: Request, path: string, caller: Caller): Promise<Outcome> {
  const asked = { files: [path], allNamespaces: true, isLogExpected: true, about: aboutAnything(undefined) };
  return diagnose({ ...request, ...asked }, caller);
}

export function diagnoseLogText(request: Request, text: string, caller: Caller): Promise<Outcome> {
  const stdin = Object.assign(Readable.from([Buffer.from(text)]), { label: 'text' });
  return diagnoseFile({ ...request, selector: undefined }, '-', { ...caller, stdin });
}

export async function diagnoseLog(request: LogsRequest, caller: Caller): Promise<Outcome> {
  const { source, container, sinceMs, selector, allNamespaces, connection, catalog } = request;
  if (source === undefined && !selector && !allNamespaces && connection.namespace === undefined)
    throw new UserError('logs needs a log to read', LOG_SOURCES);
  if (source !== undefined && (selector || allNamespaces))
    throw new UserError(`${selector ? '-l' : '-A'} cannot be used with logs ${source}`, LOG_SOURCES);
  const type = /^([^/]+)\/[^/]+$/.exec(source ?? '')?.[1];
  const isFile = source !== undefined && (source === '-' || existsSync(source));
  if (source === undefined || (!isFile && type && findKind(catalog.kinds, type)))
    return diagnoseLiveLogs(request, caller);
  if (!isFile) throw new UserError(`Cannot read ${source}: there is no such file`, LOG_SOURCES);
  if (source !== '-' && statSync(source).isDirectory())
    throw new UserError(
      `Cannot read ${source}: it is a folder`,
      'Name one file in it. For a dump or a bundle, use -f.',
    );
  if (container !== undefined) throw new UserError('-c picks a container of a live pod', 'Give TYPE/NAME, or drop -c.');
  if (sinceMs !== undefined)
    throw new UserError('--since limits the log of a live pod', 'Give TYPE/NAME, or drop --since.');
  return diagnoseFile(request, source, caller);
}
