import type { V1ObjectMeta } from '@kubernetes/client-node';
import { maskCredentials, maskNamedValue } from '../../text/credentials.ts';
import { compileMask, maskPaths, whole, type Kept, type NestedMask, type Wire } from './fields.ts';

// These hold a whole copy of the object, its secrets included.
const COPY_OF_THE_OBJECT = /last-applied|^kapp\.k14s\.io\/original$|^objectset\.rio\.cattle\.io\/applied$/;
/** All that is read of a Secret's or a ConfigMap's annotations: who manages it, and what to ignore. */
const SAYS_WHO_MANAGES =
  /^(?:kubectl-doctor\/ignore|meta\.helm\.sh\/release-name|argocd\.argoproj\.io\/tracking-id|cert-manager\.io\/certificate-name)$/;

export function keepAnnotations(annotations: Record<string, string>): Record<string, string> {
  const kept = Object.entries(annotations).filter(([key]) => !COPY_OF_THE_OBJECT.test(key));
  return Object.fromEntries(kept.map(([key, value]) => [key, maskNamedValue(key, value)]));
}

/** Any tool may copy an object's values into an annotation of its own. */
function keepManagerAnnotations(annotations: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(annotations).filter(([key]) => SAYS_WHO_MANAGES.test(key)));
}

const metadataMask = {
  ...whole('name', 'namespace', 'uid', 'generation', 'labels', 'finalizers', 'creationTimestamp', 'deletionTimestamp'),
  annotations: keepAnnotations,
  ownerReferences: whole('apiVersion', 'kind', 'name', 'uid', 'controller'),
} satisfies NestedMask<Wire<V1ObjectMeta>>;

export const conditionMask = { ...whole('type', 'status', 'reason', 'lastTransitionTime'), message: maskCredentials };

export interface Condition {
  type?: string;
  status?: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}

export type Metadata = Kept<Wire<V1ObjectMeta>, typeof metadataMask> & { name: string };

export interface KubeObject {
  kind: string;
  metadata: Metadata;
}

interface Address<Name extends string = string> {
  kind: Name;
  /** The API's versions, tried in order. */
  apiVersions: readonly string[];
  plural: string;
  namespaced: boolean;
  /** kubectl's short names. */
  aliases?: readonly string[];
  /** A custom resource: a cluster without the API simply has none. */
  custom?: boolean;
  /** Read only as asked for, never by listing a whole namespace: for what holds secret values. */
  onDemand?: boolean;
  /** Lists ask for metadata alone, so that the rest never leaves the server. */
  metadataOnly?: boolean;
  /** Only for a second reading of a resource that already has a Kind. */
  id?: string;
}

/** A kind of object: where the API serves it, and what is kept of it. */
export interface Kind<T extends KubeObject = KubeObject> extends Address {
  /** Its name in a snapshot. */
  id: string;
  /** As RBAC names it: "deployments.apps". */
  resource: string;
  fields: readonly string[];
  reduce: (raw: unknown) => T;
}

export type ObjectOf<K> = K extends Kind<infer T> ? T : never;

/** `defineKind<V1Pod>()({...})`: `keep` names the fields to keep, and `derive` adds facts about those that are not. */
export function defineKind<Raw>() {
  return <const Name extends string, const M extends NestedMask<Wire<Raw>>, Derived extends object = object>(
    definition: Address<Name> & { keep: M; derive?: { [Key in keyof Derived]: (raw: Wire<Raw>) => Derived[Key] } },
  ) => {
    type Reduced = { kind: Name; metadata: Metadata } & Kept<Wire<Raw>, M> & Derived;
    const { keep, derive, ...address } = definition;
    const metadata = address.onDemand ? { ...metadataMask, annotations: keepManagerAnnotations } : metadataMask;
    const mask = { metadata, ...(keep as object) };
    // Most runs read few kinds and save no snapshot, so neither this nor `fields` is worked out at start-up.
    let applyMask: ((raw: unknown) => unknown) | undefined;
    const derivations = Object.entries<(raw: Wire<Raw>) => unknown>(derive ?? {});
    const group = /^(.*)\//.exec(address.apiVersions[0] ?? '')?.[1];
    const resource = group ? `${address.plural}.${group}` : address.plural;
    const kind: Kind<Reduced> = {
      ...address,
      id: address.id ?? resource,
      resource,
      get fields() {
        return [...maskPaths(mask), ...derivations.map(([key]) => key)];
      },
      reduce(raw) {
        applyMask ??= compileMask(mask);
        const kept = applyMask(raw) as Record<string, unknown>;
        kept.kind = address.kind;
        for (const [key, derivation] of derivations) kept[key] = derivation(raw as Wire<Raw>);
        return kept as Reduced;
      },
    };
    return kind;
  };
}

export function conditionOf<C extends Condition>(
  object: { status?: { conditions?: C[] } },
  type: string,
): C | undefined {
  return object.status?.conditions?.find((condition) => condition.type === type);
}
