import { ref, type Kind, type Ref } from '../engine/index.ts';
import { kindNamed, kinds } from '../k8s/kinds/index.ts';
import { nearest, UserError } from '../text/index.ts';

export function typeNamed(spelling: string): Kind {
  const kind = kindNamed(spelling);
  if (kind) return kind;
  const near = nearest(
    spelling,
    kinds.map((known) => known.kind.toLowerCase()),
  );
  throw new UserError(
    `"${spelling}" is not a type that kubectl doctor knows`,
    near ? `Did you mean ${near}?` : 'Name an object as kubectl does, such as deploy/web or svc/web.',
  );
}

/** Reads "TYPE/NAME", or a bare name as one of `usualKind`. */
export function parseObject(given: string, usualKind: Kind, namespace: string): Ref {
  const [, type, name] = /^(?:([^/]+)\/)?([^/]+)$/.exec(given) ?? [];
  if (!name)
    throw new UserError(`"${given}" does not name an object`, 'Write NAME or TYPE/NAME, and the namespace with -n.');
  const kind = type ? typeNamed(type) : usualKind;
  return ref(kind, kind.namespaced ? namespace : undefined, name);
}
