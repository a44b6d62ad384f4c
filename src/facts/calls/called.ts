import {
  availabilityOf,
  callsOf,
  type Dependency,
  isDefined,
  memoized,
  refOf,
  unique,
  View,
} from '../../engine/index.ts';
import { Pod, Service } from '../../k8s/kinds/index.ts';
import { backendsOf } from '../../k8s/network/backends.ts';
import { applicationContainers } from '../../k8s/network/ports.ts';
import { addressesGivenTo, serviceAt } from './addresses.ts';
import { isTelemetry, selects } from './callee.ts';
import { replicasToRead } from './callers.ts';

// What a workload calls, going by its settings.

/** The Services that a workload's settings lead to. */
export function servicesCalledBy(view: View, pod: Pod): Service[] {
  const { namespace } = pod.metadata;
  const addresses = view
    .each(applicationContainers(pod), (container) => addressesGivenTo(view, namespace, pod, container))
    .flat();
  const services = view.each(
    addresses.filter((address) => !isTelemetry({ ...address, address })),
    ({ host }) => serviceAt(view, namespace, pod, host),
  );
  return unique(services.filter(isDefined).filter((service) => !selects(service, pod)));
}

/** Whatever is wrong with these Services, their pods, or their pods' own calls. */
export function behind(view: View, services: readonly Service[]): Dependency[] {
  const owners = view
    .each(services, (service) => view.optional(() => backendsOf(view, service)) ?? [])
    .flat()
    .map(({ owner }) => owner);
  return [...[...services.map(refOf), ...owners].map(availabilityOf), ...owners.map(callsOf)];
}

/** The replicas whose logs are read, of each workload that a pod calls. */
export const replicasCalledBy = memoized((view, pod: Pod): Pod[][] =>
  view
    .each(servicesCalledBy(view, pod), (service) => view.optional(() => backendsOf(view, service)) ?? [])
    .flat()
    .map(({ pods }) => replicasToRead(pods, view.scope)),
);
