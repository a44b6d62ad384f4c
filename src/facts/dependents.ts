import { describeRef, fromObject, Graph, isDefined, isKind, refOf, sameRef, View } from '../engine/index.ts';
import type { Fault, Kind, KubeObject, Ref } from '../engine/index.ts';
import { APIService, HTTPRoute, Ingress, type Service } from '../k8s/kinds/index.ts';
import { addressesOf } from '../k8s/network/addresses.ts';
import { controllerKinds, controllerRefOf } from '../k8s/workload.ts';
import { listOf } from '../text/index.ts';
import type { ServiceAddress } from './api-backends.ts';
import { keeperOf } from './keeper.ts';
import { allConfigurations, failsClosed } from './webhooks.ts';

/** A canary's route stays between releases, with no share of the traffic. */
function takesNoTraffic({ metadata: { annotations = {} } }: KubeObject): boolean {
  const settings = Object.entries(annotations).filter(([key]) => key.includes('/canary-'));
  return settings.length > 0 && settings.every(([key, value]) => key.endsWith('-weight') && value === '0');
}

/** `owners` know that the Service is empty, so what they made along with it does not wait for it. */
function routesAndCallers(view: View, service: Service, owners: readonly Ref[]): Ref[] {
  const graph = Graph.of(view);
  const sources = view.each(
    ['routes to', 'calls'] as const,
    (relation) => view.optional(() => graph.sources(refOf(service), relation)) ?? [],
  );
  const isOwner = (other: Ref | undefined) => owners.some((owner) => other && sameRef(owner, other));
  const waits = (source: Ref) => {
    const kind: Kind | undefined = [Ingress, HTTPRoute, ...controllerKinds].find((each) => isKind(source, each));
    const object = kind && view.optional(() => view.get(kind, source.namespace, source.name));
    return !isOwner(source) && !(object && (takesNoTraffic(object) || isOwner(controllerRefOf(object))));
  };
  return view.each(sources.flat(), (source) => (waits(source) ? source : undefined)).filter(isDefined);
}

/** Webhooks and aggregated APIs. A sweep of all namespaces examines those itself. */
function apiServerCalls(view: View, { metadata }: Service): Ref[] {
  if (view.scope.namespace === undefined || !metadata.namespace) return [];
  const isIt = (address: ServiceAddress | undefined) =>
    address?.name === metadata.name && address.namespace === metadata.namespace;
  const hooks = (allConfigurations(view, undefined) ?? []).filter(({ webhooks = [] }) =>
    webhooks.some((hook) => failsClosed(hook) && isIt(hook.clientConfig.service)),
  );
  return [...hooks, ...view.held(APIService).filter(({ spec }) => isIt(spec?.service))].map(refOf);
}

export type Impact = Pick<Fault, 'severity' | 'evidence' | 'affects' | 'untilNeeded'>;

/**
 * How much it matters that a Service has no endpoints: an error where it was asked about or something depends on it,
 * and otherwise a note. `parked` is the workload that would serve it, and `own` are workloads of its own application.
 */
export function impactOfEmpty(
  view: View,
  service: Service,
  { parked, own = [] }: { parked?: KubeObject; own?: Ref[] } = {},
): Impact {
  if (!view.scope.sweep) return { severity: 'error', evidence: [] };
  const owners = [...own, ...[service, parked].flatMap((object) => (object && controllerRefOf(object)) ?? [])];
  const dependents = view
    .each([() => routesAndCallers(view, service, owners), () => apiServerCalls(view, service)], (find) => find())
    .flat();
  const { name } = service.metadata;
  if (dependents.length > 0) {
    const evidence = [fromObject(`Service ${name} is needed by ${listOf(dependents.map(describeRef))}`)];
    return { severity: 'error', evidence, affects: dependents };
  }
  // Nothing in the cluster shows who comes from outside. A controller publishes roles that it has no pod for, though.
  const [address] = service.spec?.type === 'LoadBalancer' && !keeperOf(service) ? addressesOf(service) : [];
  if (address) return { severity: 'error', evidence: [fromObject(`Service ${name} is published at ${address}`)] };
  return { severity: 'info', evidence: [], untilNeeded: {} };
}
