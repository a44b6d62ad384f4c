import { memoized, unique, type ProposedFix, type View } from '../../engine/index.ts';
import { Service } from '../../k8s/kinds/index.ts';
import { addressesOf } from '../../k8s/network/addresses.ts';
import { platformOf, unknownPlatform } from '../../vendors/platforms.ts';
import { implementationsIn } from './implementations.ts';

export function classOf(service: Service): string {
  return service.spec?.loadBalancerClass ?? '';
}

/** The cluster's Services that have a load balancer's address, as far as they can be read. */
export const addressedServices = memoized((view) =>
  view.held(Service).filter((service) => service.spec?.type === 'LoadBalancer' && addressesOf(service).length > 0),
);

export interface LoadBalancerSupport {
  /** As in "this cluster runs on ...". */
  platform: string;
  /** What takes Services that name no class. Empty where nothing known does. */
  implementations: string[];
  /** Services without a class that have an address: a sign of an implementation, known or not. */
  addressed: Service[];
  /** False where nodes, workloads or Services could not be read, so that finding nothing proves nothing. */
  isCertain: boolean;
  /** How to get load balancers on this platform. */
  advice: ProposedFix;
}

/** What would give a new Service of type LoadBalancer its address here. */
export function loadBalancerSupport(view: View): LoadBalancerSupport {
  const { found, isComplete } = implementationsIn(view, undefined);
  const platform = platformOf(view, undefined);
  return {
    platform: platform.name,
    implementations: unique(found.filter(({ classes }) => classes.includes('')).map(({ name }) => name)),
    addressed: addressedServices(view, undefined).filter((service) => !classOf(service)),
    isCertain: isComplete && platform !== unknownPlatform && view.canRead(Service),
    advice: platform.advice,
  };
}
