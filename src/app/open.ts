import { isKind, only, unique } from '../engine/index.ts';
import type { Catalog, Named, Question, Snapshot, Sweep } from '../engine/index.ts';
import { Pod } from '../k8s/kinds/index.ts';
import type { ApiClient } from '../kube/api.ts';
import { listOf, UserError } from '../text/index.ts';
import { openClient, printedConnection } from './connection.ts';
import { parseObject } from './names.ts';
import type { Caller, DiagnoseRequest, Request } from './request.ts';

/** A question, and what will answer it: a cluster, or what was read from files. */
export type Opened = { question: Question; catalog: Catalog } & ({ client: ApiClient } | { saved: Snapshot });

function toQuestion(request: DiagnoseRequest, context: string, namespace: string, everywhere: boolean): Question {
  const about = request.about(namespace, request.catalog);
  const sweep = !('target' in about);
  if (!sweep && request.selector) throw new UserError('-l cannot be used with a name', 'Drop one of them.');
  if (!sweep && request.allNamespaces && about.target.namespace) {
    throw new UserError('An object cannot be looked up by name in all namespaces', 'Replace -A with -n NAMESPACE.');
  }
  return {
    about,
    scope: {
      namespace: sweep && everywhere ? undefined : namespace,
      selector: request.selector,
      sweep,
      probe: request.probe,
      from: request.from === undefined ? undefined : parseObject(request.catalog, request.from, Pod, namespace),
      port: sweep ? undefined : about.port,
      graceMs: request.graceMs,
    },
    ignore: request.ignore,
    probeFlags: [
      ...(request.from === undefined ? [] : ['--from', request.from]),
      ...(request.probe === 'deep' ? ['--probe', 'deep', '--probe-image', request.probeImage] : []),
    ],
    files: request.files,
    connection: printedConnection(request.connection, context),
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

export async function openFiles(request: Request, paths: readonly string[], caller: Caller): Promise<Snapshot> {
  caller.progress('Reading files');
  const { loadFiles } = await import('../gather/files/load.ts');
  const { stdin, signal } = caller;
  return loadFiles(paths, { stdin, signal, namespace: request.connection.namespace, kinds: request.catalog.kinds });
}

/** Opens the cluster or the files, and settles the question and the catalog that depend on them. */
export async function open(request: DiagnoseRequest, caller: Caller): Promise<Opened> {
  const { files, connection, allNamespaces, catalog } = request;
  // A bad name is refused before anything is opened.
  const about = request.about('default', catalog);
  if (files.length === 0) {
    const client = await openClient(caller, connection);
    // For Helm these two become a context, which needs both.
    const entries = (connection.cluster ?? connection.user) ? client.entries : undefined;
    const pinned = { ...request, connection: { ...connection, ...entries } };
    return { client, catalog, question: toQuestion(pinned, client.context, client.namespace, allNamespaces) };
  }
  const saved = await openFiles(request, files, caller);
  const stated = connection.namespace ?? saved.provenance.namespace;
  const namespace = stated ?? namespaceHolding(saved, about) ?? 'default';
  const context = connection.context ?? saved.provenance.context;
  const asSaved = { ...request, graceMs: request.graceMs ?? saved.provenance.graceMs };
  return { saved, catalog, question: toQuestion(asSaved, context, namespace, allNamespaces || stated === undefined) };
}
