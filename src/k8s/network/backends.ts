import {
  formatLabels,
  groupBy,
  hasLabels,
  indexBy,
  isKind,
  labelIndex,
  labelPairs,
  memoized,
  refKey,
  refOf,
} from '../../engine/index.ts';
import type { Labels, Ref, View } from '../../engine/index.ts';
import { latest } from '../../text/index.ts';
import { EndpointSlice, Pod, Service, type PodTemplate, type ServicePort } from '../kinds/index.ts';
import { isActive, isReady } from '../pods.ts';
import { controllersIn, ownerOf, replicaSetsByOwner, type Controller } from '../workload.ts';
import { selectorOf } from './ports.ts';

/** Pods of one sort behind a Service. Among manifests there is a template and no pod. */
export interface Backend {
  owner: Ref;
  template: PodTemplate;
  pods: Pod[];
}

export const selectedPods = memoized((view, service: Service): Pod[] => {
  const query = { namespace: service.metadata.namespace, labels: selectorOf(service) };
  if (!query.labels) return [];
  return (view.origin === 'manifests' ? view.held(Pod, query) : view.list(Pod, query)).filter(isActive);
});

export function readyPods(view: View, service: Service): Pod[] {
  return selectedPods(view, service).filter(isReady);
}

const controllersByLabels = memoized((view, namespace: string | undefined) => {
  const ofOthers = [...replicaSetsByOwner(view, namespace).values()].flat().map(({ replicaSet }) => replicaSet);
  return labelIndex<Controller>(
    [...controllersIn(view, namespace), ...ofOthers],
    ({ spec }) => spec?.template?.metadata?.labels,
  );
});

/** Each Service is filed under the pair of its selector that the fewest others have. */
const servicesByPair = memoized((view, namespace: string | undefined) => {
  const pairsOf = (service: Service) => labelPairs(selectorOf(service));
  const services = view.held(Service, { namespace });
  const all = indexBy(services, pairsOf);
  const rarity = (pair: string) => all.get(pair)?.length ?? 0;
  return groupBy(services, (service) => pairsOf(service).sort((a, b) => rarity(a) - rarity(b))[0]);
});

export function servicesSelecting(view: View, namespace: string | undefined, labels: Labels | undefined): Service[] {
  const filed = labelPairs(labels).flatMap((pair) => servicesByPair(view, namespace).get(pair) ?? []);
  return filed.filter((service) => hasLabels(labels, selectorOf(service)));
}

/** The controllers whose pods a Service would select, whether or not they have any. */
export function selectedControllers(view: View, service: Service): Controller[] {
  const selector = selectorOf(service);
  return selector ? controllersByLabels(view, service.metadata.namespace)(selector) : [];
}

export function groupIntoBackends(view: View, pods: readonly Pod[]): Backend[] {
  const owned = view.each(pods, (pod) => ({ pod, owner: ownerOf(view, pod) }));
  // Bare pods with the same labels are replicas in all but name.
  const sorts = groupBy(owned, ({ pod, owner }) =>
    isKind(owner, Pod) ? formatLabels(pod.metadata.labels) : refKey(owner),
  );
  return [...sorts.values()].map((sort) => ({
    owner: sort[0].owner,
    template: sort[0].pod,
    pods: sort.map(({ pod }) => pod),
  }));
}

export function controllerAsBackend(controller: Controller): Backend {
  return { owner: refOf(controller), template: controller.spec?.template ?? {}, pods: [] };
}

export const backendsOf = memoized((view, service: Service): Backend[] => [
  ...groupIntoBackends(view, selectedPods(view, service)),
  ...(view.origin === 'manifests' ? selectedControllers(view, service).map(controllerAsBackend) : []),
]);

export function slicesOf(view: View, { metadata }: Service): readonly EndpointSlice[] {
  return view.list(EndpointSlice, {
    namespace: metadata.namespace,
    labels: { 'kubernetes.io/service-name': metadata.name },
  });
}

type Endpoint = NonNullable<EndpointSlice['endpoints']>[number];

/** The endpoints of the Service's first address family. An absent `ready` means ready. */
export function endpointsOf(view: View, service: Service): { all: Endpoint[]; ready: Endpoint[] } {
  const family = selectorOf(service) && service.spec?.ipFamilies?.[0];
  const slices = slicesOf(view, service).filter(({ addressType }) => !family || addressType === family);
  const all = slices.flatMap(({ endpoints }: Partial<EndpointSlice>) => endpoints ?? []);
  return { all, ready: all.filter(({ conditions }) => conditions?.ready !== false) };
}

/** All of a Service's ports, or the one that `tcp` asked about. */
export function portsInQuestion({ scope }: View, service: Service): ServicePort[] {
  const ports = service.spec?.ports ?? [];
  const asked = ports.filter(({ port, nodePort }) => scope.port && [port, nodePort].includes(scope.port));
  return asked.length > 0 ? asked : ports;
}

/** When its endpoints last changed, as far as that is on record. */
export function endpointsChangedAt(view: View, service: Service): string | undefined {
  return latest(
    slicesOf(view, service).map(
      ({ metadata }) => metadata.annotations?.['endpoints.kubernetes.io/last-change-trigger-time'],
    ),
  );
}
