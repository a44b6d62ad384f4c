import { basename, extname } from 'node:path';
import pLimit from 'p-limit';
import { only, Snapshot, unique, type Connection, type Outcome, type Scope } from '../../engine/index.ts';
import { NOT_IN_FILE, type ContextReading } from './diagnose-fleet.ts';
import { memberWants } from '../../checks/fleet/lib/member.ts';
import type { Selection } from '../../checks/fleet/lib/other-kinds.ts';
import type { Swept } from './sweeps.ts';
import { closedSource } from '../../gather/closed-source.ts';
import { gather } from '../../gather/gather.ts';
import { listContexts } from '../../kube/contexts.ts';
import { textOf } from '../../text/fields.ts';
import { loadKubeconfig } from '../../kube/kubeconfig.ts';
import { count, UserError } from '../../text/index.ts';
import { openClient, printedConnection } from '../connection.ts';
import { answerFrom, diagnose } from '../diagnose.ts';
import { openFiles, openSaved } from '../open.ts';
import type { About, Caller, Request } from '../request.ts';
import { chooseContexts, matchContexts, unknownContext, type Choice } from './contexts.ts';

/** Each holds a whole cluster in memory. */
const SWEEPS_AT_ONCE = 4;

const UNNAMED = {
  what: "The context's name",
  code: 'assumed' as const,
  reason: "a file does not hold it, so the commands take the file's name for it",
};

/** The clusters to compare. */
export interface Fleet {
  scope: Scope;
  /** The flags that choose them again. */
  sources: Connection;
  /** Reads them all at once. One that fails is a reading too. */
  read(selection: Selection): Promise<ContextReading[]>;
  /** Diagnoses each by itself. */
  sweep(about: About): Promise<Swept[]>;
  /** The contexts; none where it is made of files. */
  choices: readonly Choice[];
}

export interface FleetRequest extends Request {
  patterns: readonly string[];
  baseline: string | undefined;
}

function scopeOf({ selector, graceMs, allNamespaces }: Request, namespace: string | undefined): Scope {
  return { namespace: allNamespaces ? undefined : namespace, selector, graceMs, sweep: false, probe: 'off' };
}

async function readContext(
  request: Request,
  caller: Caller,
  scope: Scope,
  choice: Choice,
  selection: Selection,
): Promise<ContextReading> {
  const { context, named, refusal } = choice;
  if (refusal) return { context, named, failure: refusal };
  const { clusterSource } = await import('../../gather/cluster-source.ts');
  const takenAt = new Date().toISOString();
  const snapshot = new Snapshot({ origin: 'cluster', context, namespace: scope.namespace, takenAt }, caller.redactor);
  try {
    const client = await openClient(caller, { ...request.connection, context });
    const source = clusterSource(client, {
      scope,
      signal: caller.signal,
      redactor: caller.redactor,
      probeImage: request.probeImage,
    });
    await gather(snapshot, source, () => memberWants(snapshot, scope, selection)).finally(() => client.close());
    return { context, named, snapshot, connection: printedConnection(request.connection, context) };
  } catch (error) {
    if (!(error instanceof UserError) || caller.signal.aborted) throw error;
    return { context, named, failure: error.message };
  }
}

async function sweepOf(context: string, caller: Caller, run: () => Promise<Outcome>): Promise<Swept> {
  try {
    return { context, outcome: await run() };
  } catch (error) {
    if (!(error instanceof UserError) || caller.signal.aborted) throw error;
    return { context, failure: error.message };
  }
}

function namespaceOf(request: Request, caller: Caller, context = ''): string {
  return textOf(loadKubeconfig(request.connection, caller.env).contexts.get(context)?.fields.namespace) ?? 'default';
}

function fleetOfClusters(request: FleetRequest, caller: Caller): Fleet {
  const { patterns, baseline, connection } = request;
  // Each would send every context to one server, or one cluster's credential to all the others.
  for (const flag of ['server', 'cluster', 'token', 'password'] as const) {
    if (!connection[flag]) continue;
    throw new UserError(
      `--${flag} is for one cluster, and federation reads several`,
      'Put it in a kubeconfig context, and name that with --contexts.',
    );
  }
  const known = listContexts(connection, caller.env);
  const names = known.map(({ name }) => name);
  if (connection.context && !names.includes(connection.context)) throw unknownContext(connection.context, names);
  const choices = chooseContexts(known, patterns, baseline);
  const current = known.find((context) => context.current)?.name;
  const scope = scopeOf(request, connection.namespace ?? namespaceOf(request, caller, current));
  const contexts = choices.filter(({ refusal }) => !refusal).map(({ context }) => context);
  return {
    scope,
    choices,
    sources: [['--contexts', contexts.join()], ...printedConnection(connection, '')],
    sweep(about) {
      const namespace = scope.namespace;
      const one = (context: string) =>
        diagnose({ ...request, connection: { ...connection, context, namespace }, about }, caller);
      return pLimit(SWEEPS_AT_ONCE).map(contexts, (context) => sweepOf(context, caller, () => one(context)));
    },
    read(selection) {
      caller.progress(`Reading ${count(contexts.length, 'context')}`);
      return Promise.all(choices.map((choice) => readContext(request, caller, scope, choice, selection)));
    },
  };
}

/** A file goes by the context that it was saved from, or else by the shortest name that tells it from the rest. */
function nameFiles(files: readonly { path: string; snapshot: Snapshot }[]): string[] {
  const stem = (path: string) => basename(path, extname(path));
  const spellings = files.map(({ path, snapshot }) => [snapshot.provenance.context, stem(path), path]);
  const isUnique = (name: string, level: number) => name && only(spellings.filter((other) => other[level] === name));
  return spellings.map((own) => {
    const name = own.find(isUnique);
    if (name) return name;
    throw new UserError(`${own.at(-1) ?? ''} is given twice`, 'Give -f once for each cluster.');
  });
}

async function fleetOfFiles(request: FleetRequest, caller: Caller): Promise<Fleet> {
  const { patterns, baseline, files: paths, connection } = request;
  if (connection.context) caller.warn('--context does not choose among files. Name them with --contexts.');
  const open = async (path: string) => ({ path, snapshot: await openFiles(request, [path], caller) });
  const files = await Promise.all(paths.map(open));
  const names = nameFiles(files);
  if (baseline !== undefined && !names.includes(baseline)) throw unknownContext(baseline, names);
  const chosen = patterns.length > 0 ? [...matchContexts(patterns, names), baseline] : names;
  const savedFrom = only(unique(files.map(({ snapshot }) => snapshot.provenance.namespace)));
  const graceMs = request.graceMs ?? only(unique(files.map(({ snapshot }) => snapshot.provenance.graceMs)));
  const scope = scopeOf({ ...request, graceMs }, connection.namespace ?? savedFrom);

  const readings = files.flatMap(({ path, snapshot }, index) => {
    const context = names[index] ?? '';
    // A command without --context would change whichever cluster is current.
    const flags = printedConnection(connection, snapshot.provenance.context || context);
    const caveats = [...(snapshot.provenance.caveats ?? []), ...(snapshot.provenance.context ? [] : [UNNAMED])];
    snapshot.provenance = { ...snapshot.provenance, context, caveats };
    return chosen.includes(context) ? { context, path, named: true, snapshot, connection: flags } : [];
  });
  const source = closedSource(NOT_IN_FILE);
  return {
    scope,
    choices: [],
    sources: paths.map((path) => ['-f', path]),
    async read(selection) {
      for (const { snapshot } of readings)
        await gather(snapshot, source, () => memberWants(snapshot, scope, selection));
      return readings;
    },
    sweep(about) {
      const one = async ({ snapshot, path }: (typeof readings)[number]) =>
        answerFrom(snapshot, source, await openSaved({ ...request, about, files: [path] }, snapshot), caller);
      return Promise.all(readings.map((reading) => sweepOf(reading.context, caller, () => one(reading))));
    },
  };
}

export async function openFleet(request: FleetRequest, caller: Caller): Promise<Fleet> {
  return request.files.length > 0 ? fleetOfFiles(request, caller) : fleetOfClusters(request, caller);
}
