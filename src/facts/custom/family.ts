import { getOrAdd, groupBy, isBuiltIn, isKind, memoized, refKey, refOf, uniqueBy } from '../../engine/index.ts';
import type { Kind, KubeObject, Ref, RelationRule, View } from '../../engine/index.ts';
import { PersistentVolumeClaim, Pod, ReplicaSet, refTo, type CustomObject } from '../../k8s/kinds/index.ts';
import { controllerKinds, controllerRefOf } from '../../k8s/workload.ts';
import { customKindOf, customObjectAt, kindsAlongside, sweptKinds } from './kinds.ts';

const ownerKey = (kind: string, name: string) => `${kind}/${name}`;

/** The objects of a kind in a namespace, or in all, by each custom resource that owns them. */
const byOwner = memoized((view, kind: Kind) => {
  const indexes = new Map<string | undefined, Map<string, { child: KubeObject }[]>>();
  return (namespace: string | undefined) =>
    getOrAdd(indexes, namespace, () => {
      const links = view
        .held(kind, { namespace })
        .flatMap((child) =>
          (child.metadata.ownerReferences ?? []).flatMap((owner) =>
            isBuiltIn(refTo(owner, namespace)) ? [] : { child, owner },
          ),
        );
      return groupBy(links, ({ owner }) => ownerKey(owner.kind, owner.name));
    });
});

/** A sweep has read every kind. One object's diagnosis looks only among the kinds of its own project. */
function kindsOfChildren(view: View, owner: CustomObject): Kind[] {
  const custom = view.scope.sweep
    ? [...sweptKinds(view, undefined), ...kindsAlongside(view, owner)]
    : kindsAlongside(view, owner);
  const all = [...controllerKinds, Pod, PersistentVolumeClaim, ...new Set(custom)];
  return all.filter(({ namespaced }) => namespaced || owner.metadata.namespace === undefined);
}

/** The workloads, pods, claims and custom resources that it owns. */
export const childrenOf = memoized((view, owner: CustomObject): KubeObject[] => {
  const { name, namespace, uid } = owner.metadata;
  const isOwn = ({ metadata }: KubeObject) =>
    metadata.ownerReferences?.some(
      (each) => each.name === name && isKind(refTo(each, namespace), owner) && (!uid || !each.uid || each.uid === uid),
    );
  return view
    .each(kindsOfChildren(view, owner), (kind) => byOwner(view, kind)(namespace).get(ownerKey(owner.kind, name)) ?? [])
    .flatMap((links) => links.map(({ child }) => child))
    .filter(isOwn);
});

/** Who made it: its controller, or else its only owner. */
export function makerRefOf({ metadata: { ownerReferences = [], namespace } }: KubeObject): Ref | undefined {
  const owner =
    ownerReferences.find(({ controller }) => controller) ??
    (ownerReferences.length === 1 ? ownerReferences[0] : undefined);
  return owner && refTo(owner, namespace);
}

const MOST_GENERATIONS = 5;

/** The custom resources above it, the nearest first, as far as they can be read. */
export const ancestorsOf = memoized((view, object: KubeObject): CustomObject[] => {
  const ancestors: CustomObject[] = [];
  for (let maker = makerRefOf(object); maker && ancestors.length < MOST_GENERATIONS;) {
    const named: Ref = maker;
    const found: CustomObject | undefined = view.optional(() => customObjectAt(view, named));
    if (!found || found === object || ancestors.includes(found)) break;
    ancestors.push(found);
    maker = makerRefOf(found);
  }
  return ancestors;
});

/** Pods and ReplicaSets are examined as their controller's workload. */
export function examinedAs(child: KubeObject): Ref {
  return (isKind(child, Pod) || isKind(child, ReplicaSet) ? controllerRefOf(child) : undefined) ?? refOf(child);
}

export const customOwns: RelationRule = {
  relation: 'owns',
  targets(view, from) {
    const owner =
      !isBuiltIn(from) && customKindOf(view, from) ? view.optional(() => customObjectAt(view, from)) : undefined;
    return uniqueBy((owner ? childrenOf(view, owner) : []).map(refOf), refKey);
  },
};
