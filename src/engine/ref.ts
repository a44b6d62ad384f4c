/** Names an object, whether or not it exists. */
export interface Ref {
  kind: string;
  namespace?: string;
  name: string;
}

interface Named {
  kind: string;
  metadata: { name: string; namespace?: string };
}

export function ref(kind: string, namespace: string | undefined, name: string): Ref {
  return namespace ? { kind, namespace, name } : { kind, name };
}

export function refOf({ kind, metadata }: Named): Ref {
  return ref(kind, metadata.namespace, metadata.name);
}

export function refKey({ kind, namespace, name }: Ref): string {
  return `${kind}/${namespace ?? ''}/${name}`;
}

export function sameRef(a: Ref, b: Ref): boolean {
  return a.kind === b.kind && a.name === b.name && a.namespace === b.namespace;
}

/** "shop/web", or "node1" for an object outside namespaces. */
export function qualifiedName({ namespace, name }: Pick<Ref, 'namespace' | 'name'>): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** "Service shop/web" */
export function describeRef(object: Ref): string {
  return `${object.kind} ${qualifiedName(object)}`;
}
