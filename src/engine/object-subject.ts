import type { Subject } from './check.ts';
import type { Kind, KubeObject } from './kind.ts';
import { matchesSelector } from './labels.ts';
import { refOf } from './ref.ts';
import type { View } from './view.ts';

export function isSelected({ scope }: View, object: KubeObject): boolean {
  return !scope.selector || matchesSelector(object.metadata.labels, scope.selector);
}

/** The objects that a sweep covers. A namespace's sweep has none outside namespaces: it reaches them by symptoms. */
export function inScope<T extends KubeObject>(view: View, kind: Kind<T>): T[] {
  const { namespace } = view.scope;
  if (!kind.namespaced && namespace !== undefined) return [];
  return view.held(kind, { namespace }).filter((object) => isSelected(view, object));
}

/** The subject whose items are the objects of one kind. */
export function objectSubject<T extends KubeObject>(
  kind: Kind<T>,
  rest: Pick<Subject<T>, 'area'> & Partial<Subject<T>>,
): Subject<T> {
  return {
    kinds: [kind],
    all: (view) => inScope(view, kind).map(refOf),
    load: (view, { namespace, name }) => view.get(kind, namespace, name),
    ...rest,
  };
}
