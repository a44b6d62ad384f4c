import { findKind, ref, type Catalog, type Kind, type Outcome, type Ref } from '../engine/index.ts';
import { nearest, UserError } from '../text/index.ts';

/** A cluster or a file may still know it. */
export class UnknownType extends UserError {}

export function typeNamed({ kinds }: Catalog, spelling: string): Kind {
  const kind = findKind(kinds, spelling);
  if (kind) return kind;
  const names = kinds.map((known) => known.kind.toLowerCase());
  const near = nearest(spelling, names);
  const nextStep = near ? `Did you mean ${near}?` : 'Name an object as kubectl does, such as deploy/web or svc/web.';
  throw new UnknownType(`"${spelling}" is not a type that kubectl doctor knows`, nextStep);
}

export function splitName(given: string): { type?: string; name: string } {
  const [, type, name] = /^(?:([^/]+)\/)?([^/]+)$/.exec(given) ?? [];
  if (!name)
    throw new UserError(`"${given}" does not name an object`, 'Write NAME or TYPE/NAME, and the namespace with -n.');
  return { type, name };
}

/** Reads "TYPE/NAME", or a bare name as one of `usualKind`. */
export function parseObject(catalog: Catalog, given: string, usualKind: Kind, namespace: string): Ref {
  const { type, name } = splitName(given);
  const kind = type ? typeNamed(catalog, type) : usualKind;
  return ref(kind, kind.namespaced ? namespace : undefined, name);
}

export function notFound({ target, nearest }: NonNullable<Outcome['missing']>, context: string): UserError {
  const { kind, name, namespace } = target;
  const where = (namespace ? ` in namespace ${namespace}` : '') + (context ? ` on ${context}` : '');
  const outside = kind === 'Namespace' ? 'List them with: kubectl get namespaces' : 'Check the name and the context.';
  const otherwise = namespace ? 'Check the name, or name its namespace with -n.' : outside;
  return new UserError(`There is no ${kind} "${name}"${where}`, nearest ? `Did you mean ${nearest}?` : otherwise);
}
