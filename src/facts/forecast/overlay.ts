import {
  fieldValue,
  hasLabels,
  isKind,
  type Kind,
  type KubeObject,
  labelIndex,
  type ObjectChange,
  type Ref,
  refKey,
  refOf,
  sameRef,
  unique,
  View,
} from '../../engine/index.ts';
import { differsAsWritten } from '../../k8s/apply.ts';
import {
  Deployment,
  EndpointSlice,
  Pod,
  type PodTemplate,
  ReplicaSet,
  Service,
  StatefulSet,
} from '../../k8s/kinds/index.ts';
import { isMeshSidecar } from '../../k8s/mesh.ts';
import { podPortOf, selectorOf } from '../../k8s/network/ports.ts';
import { allContainers, isActive, isReady, podAddresses } from '../../k8s/pods.ts';
import { type Controller, desiredPods, isController, workloadAt, workloadRefOf } from '../../k8s/workload.ts';

// The objects as they would be once a change is made, and its controllers have done their work.

const MOST_PODS = 100;
const SERVICE_NAME = 'kubernetes.io/service-name';

/** What to put into a snapshot, and what to take out. */
export interface Overlay {
  changes: ObjectChange[];
  put: KubeObject[];
  removed: Ref[];
  /** The Services whose pods are replaced. */
  rolledServices: Set<string>;
}

/** How many pods a controller would run. A new DaemonSet's number is not known, and one stands for all. */
export function podsWanted(controller: Controller): number {
  if (controller.kind === 'Job')
    return controller.status || controller.spec?.suspend ? 0 : (controller.spec?.parallelism ?? 1);
  return desiredPods(controller) ?? 1;
}

/** A ready pod of a controller's template. It takes the name, the node and the address of `like`. */
export function podOfTemplate(owner: KubeObject, template: PodTemplate, index: number, like?: Pod): Pod {
  const { name, namespace } = owner.metadata;
  const ownName = like?.metadata.name ?? `${name}-${isKind(owner, StatefulSet) ? '' : 'new-'}${index}`;
  const ofController = Object.entries(like?.metadata.labels ?? {}).filter(([key]) =>
    /hash$|^statefulset\.|pod-index$/.test(key),
  );
  const byName = isKind(owner, StatefulSet) && { 'statefulset.kubernetes.io/pod-name': ownName };
  const { containers = [], ...spec } = template.spec ?? {};
  const injected = allContainers(like ?? {}).filter(
    (each) => isMeshSidecar(each.name) && !containers.some((own) => own.name === each.name),
  );
  return {
    apiVersion: Pod.apiVersion,
    kind: 'Pod',
    metadata: {
      name: ownName,
      namespace,
      creationTimestamp: like?.metadata.creationTimestamp,
      labels: { ...template.metadata?.labels, ...Object.fromEntries(ofController), ...byName },
      annotations: { ...like?.metadata.annotations, ...template.metadata?.annotations },
      ownerReferences: like?.metadata.ownerReferences ?? [
        { apiVersion: owner.apiVersion, kind: owner.kind, name, uid: '', controller: true },
      ],
    },
    spec: {
      ...spec,
      containers: [...containers, ...injected],
      nodeName: like?.spec?.nodeName ?? template.spec?.nodeName,
    },
    status: {
      phase: 'Running',
      podIP: like?.status?.podIP,
      podIPs: like?.status?.podIPs,
      conditions: [{ type: 'Ready', status: 'True' }],
    },
  };
}

function replacesPods({ before, isRetemplated }: ObjectChange, after: Controller): boolean {
  const isHeld =
    fieldValue(after, 'spec.paused') === true || fieldValue(after, 'spec.updateStrategy.type') === 'OnDelete';
  const rolls = isController(before) && after.kind !== 'Job' && after.kind !== 'ReplicaSet' && !isHeld;
  return (
    rolls &&
    ((isRetemplated ?? differsAsWritten(before.spec?.template, after.spec?.template)) ||
      fieldValue(before, 'spec.paused') === true)
  );
}

function withPods(view: View, change: ObjectChange): { change: ObjectChange; pods: Pod[] } {
  const { target, before, after, refusal } = change;
  if (refusal || !isController(after ?? before)) return { change, pods: [] };
  const oldPods = (before && view.optional(() => workloadAt(view, target)?.pods.filter(isActive))) ?? [];
  if (!isController(after)) return { change: { ...change, oldPods }, pods: [] };
  const rollsOut = replacesPods(change, after);
  const wanted =
    after.kind === 'Job' && before ? oldPods.length : Math.min(podsWanted(after), Math.max(MOST_PODS, oldPods.length));
  const pods = Array.from(
    { length: wanted },
    (_, index) =>
      (!rollsOut && oldPods[index]) || podOfTemplate(after, after.spec?.template ?? {}, index, oldPods[index]),
  );
  return { change: { ...change, oldPods, rollsOut }, pods };
}

function sliceOf(service: Service, pods: readonly Pod[]): EndpointSlice {
  const { name, namespace } = service.metadata;
  return {
    apiVersion: EndpointSlice.apiVersion,
    kind: 'EndpointSlice',
    metadata: { name: `${name}-new`, namespace, labels: { [SERVICE_NAME]: name } },
    addressType: service.spec?.ipFamilies?.[0] ?? 'IPv4',
    ports: service.spec?.ports?.map((port) => ({
      name: port.name,
      protocol: port.protocol,
      port: podPortOf(port, pods[0] ?? {}),
    })),
    endpoints: pods.map((pod) => ({
      addresses: podAddresses(pod).slice(0, 1),
      conditions: { ready: isReady(pod) },
      nodeName: pod.spec?.nodeName,
      targetRef: { kind: 'Pod', namespace, name: pod.metadata.name },
    })),
  };
}

/** The endpoints of each Service that is changed, or whose pods are. */
function withEndpoints(view: View, namespace: string, overlay: Overlay): void {
  const [put, removed] = [overlay.put, overlay.removed].map((some: readonly (KubeObject | Ref)[]) =>
    some.map((each) => ('metadata' in each ? refOf(each) : each)).filter((each) => each.namespace === namespace),
  );
  const touched = new Set([...(put ?? []), ...(removed ?? [])].map(refKey));
  const afterwards = <T extends KubeObject>(kind: Kind<T>) => {
    const own = overlay.put.filter((each): each is T => isKind(each, kind) && each.metadata.namespace === namespace);
    const held = view.held(kind, { namespace });
    return {
      all: [...held.filter((each) => !touched.has(refKey(refOf(each)))), ...own],
      moved: [...held.filter((each) => touched.has(refKey(refOf(each)))), ...own],
    };
  };
  const [pods, services] = [afterwards(Pod), afterwards(Service)];
  const select = labelIndex(pods.all.filter(isActive), ({ metadata }) => metadata.labels);
  const replaced = overlay.changes.flatMap(({ target, rollsOut, oldPods = [] }) =>
    rollsOut && target.namespace === namespace ? oldPods.slice(0, 1) : [],
  );
  for (const service of services.all) {
    const selector = selectorOf(service);
    const takes = ({ metadata }: KubeObject) => hasLabels(metadata.labels, selector);
    const isChanged = touched.has(refKey(refOf(service)));
    if (!selector || !(isChanged || pods.moved.some(takes))) continue;
    if (!isChanged && replaced.some(takes)) overlay.rolledServices.add(refKey(refOf(service)));
    overlay.removed.push(
      ...view.held(EndpointSlice, { namespace, labels: { [SERVICE_NAME]: service.metadata.name } }).map(refOf),
    );
    overlay.put.push(sliceOf(service, select(selector)));
  }
}

export function overlayOf(view: View, asked: readonly ObjectChange[]): Overlay {
  const planned = view.each(asked, (change) => withPods(view, change));
  const made = planned.filter(({ change }) => !change.refusal);
  const put = made.flatMap(({ change, pods }) => [
    ...(change.after ? [change.after] : []),
    ...pods.filter((pod) => !change.oldPods?.includes(pod)),
  ]);
  const removed = made.flatMap(({ change: { target, after, oldPods = [] }, pods }) => [
    ...(after ? [] : [target]),
    ...oldPods.slice(pods.length).map(refOf),
  ]);
  // A Deployment's ReplicaSets go with it.
  const replicaSets = view.each(made, ({ change: { target, after } }) =>
    after || !isKind(target, Deployment)
      ? []
      : view.held(ReplicaSet, { namespace: target.namespace }).filter((each) => sameRef(workloadRefOf(each), target)),
  );
  const namespaces = unique(asked.flatMap(({ target }) => target.namespace ?? []));
  view.each(namespaces, (namespace) =>
    view.each([Service, Pod, EndpointSlice], (kind: Kind) => view.held(kind, { namespace })),
  );
  const changes = planned.map(({ change }) => change);
  const overlay = {
    changes,
    put,
    removed: [...removed, ...replicaSets.flat().map(refOf)],
    rolledServices: new Set<string>(),
  };
  for (const namespace of namespaces) withEndpoints(view, namespace, overlay);
  return overlay;
}
