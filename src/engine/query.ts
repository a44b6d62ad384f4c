import { isRecord } from './collections.ts';
import type { Kind, KubeObject } from './kind.ts';
import { formatLabels, hasLabels, type Labels } from './labels.ts';

/** Which objects of a kind. Without a namespace it means all namespaces. */
export interface Query {
  namespace?: string;
  /** One object, read with `get`. */
  name?: string;
  labels?: Labels;
  /** A field selector, such as `{'spec.nodeName': 'node1'}`. The API must support the field, and the kind keep it. */
  fields?: Labels;
}

export function queryKey({ namespace = '', name = '', labels, fields }: Query): string {
  return `${namespace}|${name}|${labels ? formatLabels(labels) : ''}|${fields ? formatLabels(fields) : ''}`;
}

export function fieldValue(object: unknown, path: string): unknown {
  return path.split('.').reduce((value, key) => (isRecord(value) ? value[key] : undefined), object);
}

export function matchesQuery(object: KubeObject, { namespace, name, labels, fields }: Query): boolean {
  if (namespace !== undefined && object.metadata.namespace !== namespace) return false;
  if (name !== undefined && object.metadata.name !== name) return false;
  for (const path in fields) if ((fieldValue(object, path) ?? '') !== fields[path]) return false;
  return hasLabels(object.metadata.labels, labels);
}

/** "NetworkPolicies" */
export function pluralName({ kind, plural }: Kind): string {
  const stem = kind.slice(0, -1);
  return plural.startsWith(stem.toLowerCase()) ? stem + plural.slice(stem.length) : plural;
}

/** "Secrets in shop", "Nodes" */
export function describeQuery(kind: Kind, { namespace }: Query): string {
  const plural = pluralName(kind);
  if (!kind.namespaced) return plural;
  return `${plural} in ${namespace ?? 'all namespaces'}`;
}
