import type { View } from '../../engine/index.ts';
import { Node, Pod, Service } from '../../k8s/kinds/index.ts';
import { blockAround, familyOf, inCidr, isAddress } from '../../k8s/network/addresses.ts';
import { clusterIPsOf, protocolOf } from '../../k8s/network/ports.ts';

/** An address in one of the cluster's own ranges that nothing has. */
export interface Vacancy {
  of: 'Service' | 'pod';
  range: string;
}

export function nodeAt(view: View, host: string): string | undefined {
  return view.held(Node).find(({ status }) => status?.addresses?.some(({ address }) => address === host))?.metadata
    .name;
}

export function serviceOnNodePort(view: View, namespace: string, port: number): Service | undefined {
  const hasIt = ({ spec }: Service) =>
    spec?.ports?.some((each) => each.nodePort === port && protocolOf(each) === 'TCP');
  return view.held(Service, { namespace }).find(hasIt) ?? view.held(Service).find(hasIt);
}

/** For an address that no Service or pod was found to have. Absence counts only where all of them could be read. */
export function vacancyAt(view: View, address: string): Vacancy | undefined {
  const podRange = view
    .held(Node)
    .flatMap(({ spec }) => spec?.podCIDRs ?? spec?.podCIDR ?? [])
    .find((range) => inCidr(address, range));
  // Pods are looked up by their first address, which is seldom the IPv6 one.
  const isKnown = familyOf(address) === 'IPv4' && podRange;
  if (isKnown && view.canRead(Pod, { fields: { 'status.podIP': address } })) return { of: 'pod', range: podRange };
  // Few clusters publish their range for Services, but it holds at least the block around those in use.
  const inUse = (view.optional(() => view.list(Service)) ?? []).flatMap(clusterIPsOf).filter(isAddress);
  const range = blockAround(inUse.filter((each) => familyOf(each) === familyOf(address)));
  return range && inCidr(address, range) ? { of: 'Service', range } : undefined;
}
