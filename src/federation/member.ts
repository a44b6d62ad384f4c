import { Agenda, isDefined, qualifiedName, View, withConnection } from '../engine/index.ts';
import type { Command, Connection, Kind, KubeObject, Scope, Skipped, Snapshot, Want } from '../engine/index.ts';
import { Ingress, IngressClass, Namespace, Service } from '../k8s/kinds/index.ts';
import type { Hub } from './hubs/hub.ts';
import { readKarmada } from './hubs/karmada.ts';
import { readKubeFed } from './hubs/kubefed.ts';

/** The objects of one kind in one cluster, by "namespace/name". */
export interface Holding<T> {
  objects: Map<string, T>;
  /** Otherwise absence proves nothing. */
  complete: boolean;
}

/** All that the comparison knows of one context. */
export interface Member {
  context: string;
  connection: Connection;
  now: number;
  Service: Holding<Service>;
  Ingress: Holding<Ingress>;
  IngressClass: Holding<IngressClass>;
  Namespace: Holding<Namespace>;
  hubs: (Hub & { gaps: Skipped[] })[];
  gaps: Skipped[];
}

function holding<T extends KubeObject>(view: View, kind: Kind<T>, name?: string): Holding<T> {
  const query = { namespace: view.scope.namespace, name };
  const complete = view.canRead(kind, query);
  return { objects: new Map(view.held(kind, query).map((item) => [qualifiedName(item.metadata), item])), complete };
}

const unasked = <T>(): Holding<T> => ({ objects: new Map(), complete: false });

function readers(snapshot: Snapshot, scope: Scope) {
  // A view each, as not all gaps are worth a line: most clusters are no hub, and `extra` only keeps fixes from harm.
  const [main, extra] = [new View(snapshot, scope), new View(snapshot, scope)];
  const hubs = [readKarmada, readKubeFed].map((readHub) => ({ readHub, view: new View(snapshot, scope) }));
  const read = {
    Service: () => holding(main, Service),
    Ingress: () => holding(main, Ingress),
    IngressClass: (): Holding<IngressClass> =>
      read.Ingress().objects.size > 0 ? holding(extra, IngressClass) : unasked(),
    Namespace: (): Holding<Namespace> =>
      // Whatever holds a Service exists.
      scope.namespace && read.Service().objects.size > 0 ? unasked() : holding(extra, Namespace, scope.namespace),
    hubs: () =>
      main
        .each(hubs, ({ readHub, view }) => {
          const hub = readHub(view);
          return hub && { ...hub, gaps: view.gaps };
        })
        .filter(isDefined),
  };
  return { main, views: [main, extra, ...hubs.map(({ view }) => view)], read };
}

/** What a snapshot still lacks for `readMember`. */
export function memberWants(snapshot: Snapshot, scope: Scope): Want[] {
  const { main, views, read } = readers(snapshot, scope);
  const agenda = new Agenda(main);
  for (const [what, reader] of Object.entries(read)) agenda.attempt(what, reader);
  return views.flatMap((view) => view.takeWants());
}

export function readMember(snapshot: Snapshot, scope: Scope, connection: Connection): Member {
  const { main, read } = readers(snapshot, scope);
  return {
    context: main.context,
    connection,
    now: main.now,
    Service: read.Service(),
    Ingress: read.Ingress(),
    IngressClass: read.IngressClass(),
    Namespace: read.Namespace(),
    hubs: read.hubs(),
    gaps: main.gaps,
  };
}

export function isKnownAbsent({ objects, complete }: Holding<unknown>, name: string): boolean {
  return complete && !objects.has(name);
}

export function on(member: Member, command: Command): Command {
  return withConnection(command, member.connection);
}
