import { defineCheck, fromObject, qualifiedName, refOf, type ProposedFix, type View } from '../../engine/index.ts';
import { byHand, mergePatch } from '../../fixes/index.ts';
import { parseRange } from '../../k8s/address-range.ts';
import type { IPAddressPool, Service } from '../../k8s/kinds/index.ts';
import { listOf } from '../../text/index.ts';
import {
  admits,
  describePool,
  eligiblePools,
  familyOf,
  fillersOf,
  holderOf,
  holds,
  metalLbAnnotation,
  poolsFor,
  requestedAddresses,
} from './lib/metallb.ts';
import { errorOn, pendingAddress } from './lib/pending-address.ts';

const portsOf = ({ spec }: Service) => (spec?.ports ?? []).map(({ port, protocol = 'TCP' }) => `${port}/${protocol}`);

function refusal(view: View, pools: readonly IPAddressPool[], service: Service, text: string) {
  const address = parseRange(text);
  if (!address) return { why: 'is not an IP address', remedy: 'Correct the address' };
  const pool = pools.find((each) => holds(each, address));
  if (!pool) return { why: "is in none of MetalLB's pools", remedy: `Add ${text} to an IPAddressPool` };
  const { name } = pool.metadata;
  if (!admits(view, pool, service)) {
    return {
      why: `is in the pool ${name}, which is kept for other Services`,
      remedy: `Widen the serviceAllocation of ${name}`,
    };
  }
  const holder = holderOf(view, address.first);
  if (!holder) return undefined;
  const other = `Service ${qualifiedName(holder.metadata)}`;
  const clashes = portsOf(service).filter((port) => portsOf(holder).includes(port));
  if (clashes.length > 0) {
    return {
      why: `is taken by ${other}, which also uses ${listOf(clashes)}`,
      remedy: `Move ${other} to another address`,
    };
  }
  const [ours, theirs] = [service, holder].map((each) => metalLbAnnotation(each, 'allow-shared-ip')?.value);
  if (ours && ours === theirs) return undefined;
  return {
    why: `is taken by ${other}`,
    remedy: 'Share it: give both Services the same metallb.io/allow-shared-ip annotation',
  };
}

function dropRequest(service: Service): ProposedFix {
  const key = metalLbAnnotation(service, 'loadBalancerIPs')?.key;
  const body = {
    ...(key && { metadata: { annotations: { [key]: null } } }),
    ...(service.spec?.loadBalancerIP && { spec: { loadBalancerIP: null } }),
  };
  return {
    summary: 'Let MetalLB choose a free address',
    risk: 'safe',
    commands: [mergePatch(refOf(service), body)],
    change: `remove ${key ?? 'loadBalancerIP'}`,
  };
}

export const addressUnavailable = defineCheck({
  id: 'load-balancer-address-unavailable',
  title: 'MetalLB cannot give the address that the Service asks for',
  explanation:
    'The address in loadBalancerIP or the loadBalancerIPs annotation is outside the pools, in a pool kept for others, or held by ' +
    'another Service. Two Services may share an address if they have the same allow-shared-ip annotation and no port in common.',
  subject: pendingAddress,
  aspect: 'address',
  run(view, wait) {
    const { service, error } = wait;
    const pools = poolsFor(view, wait)?.pools;
    if (!pools) return undefined;
    for (const address of requestedAddresses(service)) {
      const refused = refusal(view, pools, service, address);
      if (!refused) continue;
      const hasFree = eligiblePools(view, pools, service).some((pool) => !fillersOf(view, pool, familyOf(service)));
      return {
        ...errorOn(service),
        confidence: 'confirmed',
        summary: `The address is pending because ${address}, which it asks for, ${refused.why}`,
        evidence: [
          fromObject(`MetalLB's pools: ${listOf(pools.map(describePool), 5)}`),
          ...(error ? [error.evidence] : []),
        ],
        fixes: [...(hasFree ? [dropRequest(service)] : []), byHand(refused.remedy)],
      };
    }
    return undefined;
  },
});
