import { basename, extname } from 'node:path';
import { only, Snapshot, unique, type Connection, type Scope } from '../../engine/index.ts';
import { NOT_IN_FILE, type Reading } from '../../federation/diagnose.ts';
import { memberWants } from '../../federation/member.ts';
import { closedSource } from '../../gather/closed-source.ts';
import { gather } from '../../gather/gather.ts';
import { servedOnly } from '../../gather/served-only.ts';
import { listContexts } from '../../kube/contexts.ts';
import { textOf } from '../../kube/fields.ts';
import { loadKubeconfig } from '../../kube/kubeconfig.ts';
import { count, UserError } from '../../text/index.ts';
import { openClient, printedConnection } from '../connection.ts';
import type { Session } from '../session.ts';
import { chooseContexts, matchContexts, unknownContext, type Choice } from './contexts.ts';

const UNNAMED = {
  what: 'The context',
  code: 'assumed' as const,
  reason: "not in the file, so commands use the file's name: name each file after its context",
};

/** The clusters to compare. */
export interface Fleet {
  scope: Scope;
  /** The flags that choose them again. */
  sources: Connection;
  /** Reads them all at once. One that fails is a reading too. */
  read(): Promise<Reading[]>;
  /** The contexts; none where it is made of files. */
  choices: readonly Choice[];
}

export interface FleetFlags {
  patterns: readonly string[];
  baseline: string | undefined;
}

function scopeOf({ settings }: Session, namespace: string | undefined): Scope {
  const { selector, graceMs, allNamespaces } = settings;
  return { namespace: allNamespaces ? undefined : namespace, selector, graceMs, sweep: false, probe: 'off' };
}

async function readContext(session: Session, scope: Scope, { context, named, refusal }: Choice): Promise<Reading> {
  if (refusal) return { context, named, failure: refusal };
  const { settings, terminal } = session;
  const { clusterSource } = await import('../../gather/cluster-source.ts');
  const takenAt = new Date().toISOString();
  const snapshot = new Snapshot({ origin: 'cluster', context, namespace: scope.namespace, takenAt });
  try {
    const client = await openClient(session, { ...settings.connection, context });
    const source = clusterSource(client, { scope, signal: terminal.signal, probeImage: settings.probeImage });
    await gather(snapshot, servedOnly(source, client, terminal.signal), () => memberWants(snapshot, scope)).finally(
      () => client.close(),
    );
    return { context, named, snapshot, connection: printedConnection(settings.connection, context) };
  } catch (error) {
    if (!(error instanceof UserError) || terminal.signal.aborted) throw error;
    return { context, named, failure: error.message };
  }
}

function namespaceOf({ settings, terminal }: Session, context = ''): string {
  return textOf(loadKubeconfig(settings.connection, terminal.env).contexts.get(context)?.fields.namespace) ?? 'default';
}

function fleetOfClusters(session: Session, { patterns, baseline }: FleetFlags): Fleet {
  const { connection } = session.settings;
  // Each would send every context to one server, or one cluster's credential to all the others.
  for (const flag of ['server', 'cluster', 'token', 'password'] as const) {
    if (!connection[flag]) continue;
    throw new UserError(
      `--${flag} is for one cluster, and federation reads several`,
      'Put it in a kubeconfig context, and name that with --contexts.',
    );
  }
  const known = listContexts(connection, session.terminal.env);
  const names = known.map(({ name }) => name);
  if (connection.context && !names.includes(connection.context)) throw unknownContext(connection.context, names);
  const choices = chooseContexts(known, patterns, baseline);
  const scope = scopeOf(
    session,
    connection.namespace ?? namespaceOf(session, known.find(({ current }) => current)?.name),
  );
  const contexts = choices.filter(({ refusal }) => !refusal).map(({ context }) => context);
  return {
    scope,
    choices,
    sources: [['--contexts', contexts.join()], ...printedConnection(connection, '')],
    read() {
      session.progress.show(`Reading ${count(contexts.length, 'context')}`);
      return Promise.all(choices.map((choice) => readContext(session, scope, choice)));
    },
  };
}

/** A file goes by the context that it was saved from, or else by the shortest name that tells it from the rest. */
function nameFiles(files: readonly { path: string; snapshot: Snapshot }[]): string[] {
  const spellings = files.map(({ path, snapshot }) => [
    snapshot.provenance.context,
    basename(path, extname(path)),
    path,
  ]);
  const isUnique = (name: string, level: number) => name && only(spellings.filter((other) => other[level] === name));
  return spellings.map((own) => {
    const name = own.find(isUnique);
    if (name) return name;
    throw new UserError(`${own.at(-1) ?? ''} is given twice`, 'Give -f once for each cluster.');
  });
}

async function fleetOfFiles(session: Session, { patterns, baseline }: FleetFlags): Promise<Fleet> {
  const { files: paths, connection } = session.settings;
  const { loadFiles } = await import('../../gather/files/load.ts');
  session.progress.show('Reading files');
  const { stdin, signal } = session.terminal;
  const load = (path: string) => loadFiles([path], { stdin, signal, namespace: connection.namespace });
  const files = await Promise.all(paths.map(async (path) => ({ path, snapshot: await load(path) })));
  const names = nameFiles(files);
  if (baseline !== undefined && !names.includes(baseline)) throw unknownContext(baseline, names);
  const chosen = patterns.length > 0 ? [...matchContexts(patterns, names), baseline] : names;
  const savedFrom = only(unique(files.map(({ snapshot }) => snapshot.provenance.namespace)));
  const scope = scopeOf(session, connection.namespace ?? savedFrom);

  const readings = files.flatMap(({ snapshot }, index) => {
    const context = names[index] ?? '';
    // A command without --context would change whichever cluster is current.
    const flags = printedConnection(connection, snapshot.provenance.context || context);
    const caveats = [...(snapshot.provenance.caveats ?? []), ...(snapshot.provenance.context ? [] : [UNNAMED])];
    snapshot.provenance = { ...snapshot.provenance, context, caveats };
    return chosen.includes(context) ? { context, named: true, snapshot, connection: flags } : [];
  });
  const source = closedSource(NOT_IN_FILE);
  await Promise.all(readings.map(({ snapshot }) => gather(snapshot, source, () => memberWants(snapshot, scope))));
  return { scope, choices: [], sources: paths.map((path) => ['-f', path]), read: () => Promise.resolve(readings) };
}

export async function openFleet(session: Session, flags: FleetFlags): Promise<Fleet> {
  return session.settings.files.length > 0 ? fleetOfFiles(session, flags) : fleetOfClusters(session, flags);
}
