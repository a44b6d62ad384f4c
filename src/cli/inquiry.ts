import { isKind, only, unique, type Named, type Question, type Snapshot, type Sweep } from '../engine/index.ts';
import { Pod } from '../k8s/kinds/index.ts';
import type { ApiClient } from '../kube/api.ts';
import { listOf, UserError } from '../text/index.ts';
import { openClient, printedConnection } from './connection.ts';
import { parseObject } from './names.ts';
import type { Session } from './session.ts';

/** What a command asks, given the namespace that names are in. */
export type About = (namespace: string) => Named | Sweep;

/** A question, and what will answer it: a cluster, or what was read from files. */
export type Inquiry = { question: Question } & ({ client: ApiClient } | { saved: Snapshot });

function toQuestion(
  { settings }: Session,
  ask: About,
  context: string,
  namespace: string,
  everywhere: boolean,
): Question {
  const about = ask(namespace);
  const sweep = !('target' in about);
  if (!sweep && settings.selector) throw new UserError('-l cannot be used with a name', 'Drop one of them.');
  if (!sweep && settings.allNamespaces && about.target.namespace) {
    throw new UserError('An object cannot be looked up by name in all namespaces', 'Replace -A with -n NAMESPACE.');
  }
  return {
    about,
    scope: {
      namespace: sweep && everywhere ? undefined : namespace,
      selector: settings.selector,
      sweep,
      probe: settings.probe,
      from: settings.from === undefined ? undefined : parseObject(settings.from, Pod, namespace),
      port: sweep ? undefined : about.port,
      graceMs: settings.graceMs,
    },
    ignore: settings.ignore,
    probeFlags: [
      ...(settings.from === undefined ? [] : ['--from', settings.from]),
      ...(settings.probe === 'deep' ? ['--probe', 'deep', '--probe-image', settings.probeImage] : []),
    ],
    files: settings.files,
    connection: printedConnection(settings.connection, context),
  };
}

/** Files need no -n: a name is looked for wherever they hold it. */
function namespaceHolding(saved: Snapshot, about: Named | Sweep): string | undefined {
  if (!('target' in about)) return undefined;
  const { kind, name } = about.target;
  const objects = [...saved.stores.values()].flatMap((store) => store.all());
  const namesakes = objects.filter((object) => isKind(object, about.target) && object.metadata.name === name);
  const namespaces = unique(namesakes.map(({ metadata }) => metadata.namespace ?? ''));
  if (namespaces.length < 2 || namespaces.includes('default')) return only(namespaces) || undefined;
  throw new UserError(`The input holds a ${kind} "${name}" in ${listOf(namespaces)}`, 'Choose one with -n.');
}

export async function openInquiry(session: Session, ask: About): Promise<Inquiry> {
  const { files, connection, allNamespaces } = session.settings;
  if (files.length === 0) {
    const client = await openClient(session, connection);
    return { client, question: toQuestion(session, ask, client.context, client.namespace, allNamespaces) };
  }
  session.progress.show('Reading files');
  const { loadFiles } = await import('../gather/files/load.ts');
  const { stdin, signal } = session.terminal;
  const saved = await loadFiles(files, { stdin, signal, namespace: connection.namespace });
  const stated = connection.namespace ?? saved.provenance.namespace;
  const namespace = stated ?? namespaceHolding(saved, ask('default')) ?? 'default';
  const context = connection.context ?? saved.provenance.context;
  return { saved, question: toQuestion(session, ask, context, namespace, allNamespaces || stated === undefined) };
}
