import {
  compareText,
  groupBy,
  isBuiltIn,
  isDefined,
  isKind,
  memoized,
  ref,
  refKey,
  refOf,
  sameRef,
  uniqueBy,
} from '../engine/index.ts';
import type { Kind, KubeObject, Ref, TypeMeta, View } from '../engine/index.ts';
import { DaemonSet, Deployment, Job, Pod, refTo, ReplicaSet, StatefulSet, type PodTemplate } from './kinds/index.ts';

export type Controller = Deployment | StatefulSet | DaemonSet | Job | ReplicaSet;

export const controllerKinds: readonly Kind<Controller>[] = [Deployment, StatefulSet, DaemonSet, Job, ReplicaSet];

export const isController = (object: TypeMeta | undefined): object is Controller =>
  controllerKinds.some((kind) => isKind(object, kind));

/** Pods, and the thing to change when they are wrong: their topmost controller, or a bare pod itself. */
export interface Workload {
  ref: Ref;
  /** None for a bare pod, and for a controller of a kind that is not read, such as an Argo Rollout. */
  controller?: Controller;
  /** The controller's, or else the first pod. */
  template: PodTemplate;
  /** Ended and terminating pods too. */
  pods: readonly Pod[];
  /** Those through which a controller that is not read makes its pods. */
  replicaSets?: readonly ReplicaSet[];
  /** The input may leave some of them out. */
  mayLackPods?: boolean;
}

export function controllerRefOf({ metadata }: KubeObject): Ref | undefined {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
  // A static pod names its node as its controller.
  return owner && owner.kind !== 'Node' ? refTo(owner, metadata.namespace) : undefined;
}

/** The pod that started this one, as a driver starts its executors. */
export function parentPodOf(pod: Pod): Ref | undefined {
  const owner = controllerRefOf(pod);
  return isKind(owner, Pod) ? owner : undefined;
}

export function ownerOf(view: View, pod: Pod): Ref {
  const owner = controllerRefOf(pod);
  // A pod is no template for those that it starts, so each of them stands alone.
  if (!owner || isKind(owner, Pod)) return refOf(pod);
  if (!isKind(owner, ReplicaSet)) return owner;
  const replicaSet = view.optional(() => view.get(ReplicaSet, owner.namespace, owner.name));
  if (replicaSet) return controllerRefOf(replicaSet) ?? owner;
  return apparentOwnerOf(pod);
}

/** A pod's owner, going by the pod alone. */
export function apparentOwnerOf(pod: Pod): Ref {
  const owner = controllerRefOf(pod);
  if (!owner || !isKind(owner, ReplicaSet)) return owner ?? refOf(pod);
  // A Deployment names each ReplicaSet after itself and this label.
  const suffix = `-${pod.metadata.labels?.['pod-template-hash'] ?? ''}`;
  return owner.name.endsWith(suffix) ? ref(Deployment, owner.namespace, owner.name.slice(0, -suffix.length)) : owner;
}

/** The distinct owners of some pods. */
export function ownersOf(view: View, pods: readonly Pod[]): Ref[] {
  const oneOfEach = uniqueBy(pods, (pod) =>
    refKey((parentPodOf(pod) ? undefined : controllerRefOf(pod)) ?? refOf(pod)),
  );
  return uniqueBy(
    view.each(oneOfEach, (pod) => ownerOf(view, pod)),
    refKey,
  );
}

const podsByOwner = memoized((view, namespace: string | undefined) => {
  const owned = view.each(view.held(Pod, { namespace }), (pod) => ({ pod, owner: refKey(ownerOf(view, pod)) }));
  return groupBy(owned, ({ owner }) => owner);
});

/** The ReplicaSets of controllers other than Deployments, by their owner, the newest first. */
export const replicaSetsByOwner = memoized((view, namespace: string | undefined) => {
  const owned = view.held(ReplicaSet, { namespace }).flatMap((replicaSet) => {
    const owner = controllerRefOf(replicaSet);
    return owner && !isKind(owner, Deployment) ? [{ owner, replicaSet }] : [];
  });
  const madeAt = ({ replicaSet }: (typeof owned)[number]) => replicaSet.metadata.creationTimestamp ?? '';
  return groupBy(
    owned.sort((a, b) => compareText(madeAt(b), madeAt(a))),
    ({ owner }) => refKey(owner),
  );
});

/** The workload that a controller stands for: itself, or the owner of a ReplicaSet. */
export function workloadRefOf(controller: Controller): Ref {
  return (controller.kind === 'ReplicaSet' ? controllerRefOf(controller) : undefined) ?? refOf(controller);
}

export function controllerAt(view: View, target: Ref): Controller | undefined {
  const kind = controllerKinds.find((candidate) => isKind(target, candidate));
  return kind && view.get(kind, target.namespace, target.name);
}

function podWorkload(view: View, pod: Pod): Workload {
  const owner = ownerOf(view, pod);
  const controller = view.optional(() => controllerAt(view, owner));
  return { ref: owner, controller, template: controller?.spec?.template ?? pod, pods: [pod] };
}

/** A controller with all its pods; for a pod, its controller with that pod alone. */
export function workloadAt(view: View, target: Ref): Workload | undefined {
  if (isKind(target, Pod)) {
    const pod = view.get(Pod, target.namespace, target.name);
    return pod && podWorkload(view, pod);
  }
  const controller = view.optional(() => controllerAt(view, target));
  if (!controller) {
    const pods = (podsByOwner(view, target.namespace).get(refKey(target)) ?? []).map(({ pod }) => pod);
    const owned = isBuiltIn(target) ? undefined : replicaSetsByOwner(view, target.namespace).get(refKey(target));
    const replicaSets = owned?.map(({ replicaSet }) => replicaSet);
    const template = pods[0] ?? replicaSets?.[0]?.spec?.template;
    if (template) return { ref: target, template, pods, replicaSets };
    // With no pods to go by, a controller that could not be read must end the check, not count as missing.
    controllerAt(view, target);
    return undefined;
  }
  const query = { namespace: target.namespace, labels: controller.spec?.selector?.matchLabels };
  // A file may hold a controller without its pods, and its status still says much.
  const mayLackPods = view.origin === 'dump' && !view.canRead(Pod, query);
  const selected = view.origin === 'manifests' ? [] : mayLackPods ? view.held(Pod, query) : view.list(Pod, query);
  const isOwn = (pod: Pod) =>
    sameRef(controllerRefOf(pod) ?? refOf(pod), target) || sameRef(ownerOf(view, pod), target);
  const pods = view.each(selected, (pod) => (isOwn(pod) ? pod : undefined)).filter(isDefined);
  // A row of a table has no template.
  const template = controller.spec?.template?.spec ? controller.spec.template : (pods[0] ?? {});
  return { ref: target, controller, template, pods, mayLackPods };
}

/** The controllers of a namespace that could be read, without the ReplicaSets that others own. */
export const controllersIn = memoized((view, namespace: string | undefined): Controller[] =>
  view
    .each(controllerKinds, (kind) => view.held(kind, { namespace }))
    .flat()
    .filter((controller) => controller.kind !== 'ReplicaSet' || !controllerRefOf(controller)),
);

/** How many pods it should have now; undefined for a Job, whose pods come and go. */
export function desiredPods(controller: Controller): number | undefined {
  if (controller.kind === 'Job') return undefined;
  if (controller.kind === 'DaemonSet') return controller.status?.desiredNumberScheduled;
  return controller.spec?.replicas ?? 1;
}
