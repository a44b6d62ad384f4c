import { byHand } from '../../../actions/index.ts';
import { isDefined, isKind, type Kind, refOf, View } from '../../../engine/index.ts';
import { parseRange } from '../../../k8s/address-range.ts';
import {
  BGPAdvertisement,
  DaemonSet,
  IPAddressPool,
  L2Advertisement,
  type MetalLbAdvertisement,
  Pod,
  type PodTemplate,
  Service,
} from '../../../k8s/kinds/index.ts';
import { addressesOf } from '../../../k8s/network/addresses.ts';
import { allContainers, isActive, nodesOf } from '../../../k8s/pods.ts';
import { workloadAt } from '../../../k8s/workload.ts';
import { controllerDown } from '../../add-on-down.ts';
import { goesBy, readyPodsOfAddOn } from '../../installed.ts';
import type { Balancer, BalancerProduct, NodeRule } from '../balancer.ts';
import { METALLB } from '../implementations.ts';
import { anyMatches, holds, metalLbAnnotation } from '../metallb-pools.ts';
import { notExcluded } from '../node-rules.ts';
import { classOf } from '../support.ts';
import {
  announcementCovers,
  interfaceMissing,
  selectsNoNode,
  sharedAndSelected,
  uncovered,
  unselected,
} from './metallb-silences.ts';

const isSpeaker = (daemonSet: DaemonSet) => goesBy(daemonSet, /speaker/);

/** Speakers obey the label that excludes nodes from version 0.14 on. */
function obeysExclusion(template: PodTemplate): boolean {
  const words = allContainers(template).flatMap(({ image = '', command = [], args = [] }) => [
    image,
    ...command,
    ...args,
  ]);
  return !words.some((word) => /speaker:v?0\.(?:\d|1[0-3])\.|-ignore-exclude-lb(?!=false)/.test(word));
}

const exclusion = notExcluded(
  "Every node that could announce MetalLB's addresses is excluded from load balancers, so they answer only inside the cluster",
  { alternatives: [byHand("Start MetalLB's speaker with --ignore-exclude-lb")] },
);

/** A dump may hold the speakers' DaemonSet, their pods, or both. */
function speakersIn(view: View, namespace: string | undefined) {
  const isOurs = (daemonSet: DaemonSet) =>
    isSpeaker(daemonSet) && (namespace !== undefined || goesBy(daemonSet, /metallb/));
  const sets = view.held(DaemonSet, { namespace }).filter(isOurs);
  const owned = sets.flatMap((set) => view.optional(() => workloadAt(view, refOf(set)))?.pods ?? []);
  const hasImage = (pod: Pod) => allContainers(pod).some(({ image }) => image?.includes('speaker'));
  const loose =
    sets.length === 0 && namespace && !view.canRead(DaemonSet, { namespace })
      ? view.held(Pod, { namespace }).filter(hasImage)
      : [];
  const templates = [...sets.map(({ spec }) => spec?.template ?? {}), ...loose];
  const hosts = nodesOf([...owned, ...loose].filter(isActive));
  return { sets, templates, hosts: hosts.length > 0 ? hosts : undefined };
}

/** The advertisements that take the Service, or why none does. A dump shows no trace of a kind of which there is none. */
function advertisementsFor(view: View, service: Service, pool: IPAddressPool) {
  const query = { namespace: pool.metadata.namespace };
  const kinds: Kind<MetalLbAdvertisement>[] = [L2Advertisement, BGPAdvertisement];
  const all = view.each(kinds, (kind) => view.held(kind, query)).flat();
  const unread = kinds.find((kind) => !view.canRead(kind, query));
  if (unread && all.length === 0) return undefined;
  const unless = unread && `a ${unread.kind} that was not read announces it`;
  const ofPool = all.filter((advertisement) => announcementCovers(advertisement, pool));
  const covering = ofPool.filter(({ spec }) => anyMatches(spec?.serviceSelectors, service.metadata.labels));
  const unwanted = covering.length === 0 ? unselected(service, ofPool) : sharedAndSelected(service, covering);
  const refusal = ofPool.length === 0 ? uncovered(pool, view.held(IPAddressPool), all) : unwanted;
  return { covering, unless, refusal: refusal && { ...refusal, unless } };
}

function metalLbBalancer(view: View, service: Service, pool: IPAddressPool | undefined): Balancer {
  const balancer: Balancer = { name: METALLB, sendsTo: 'announcers', setUpAt: pool?.metadata.creationTimestamp };
  const { sets, templates, hosts } = speakersIn(view, pool?.metadata.namespace);
  // Without speakers something else announces the addresses, as Calico can.
  if (templates.length === 0) return { ...balancer, unseen: 'what announces it' };
  const { covering = [], unless, refusal } = (pool && advertisementsFor(view, service, pool)) ?? {};
  const down = sets.every((each) => readyPodsOfAddOn(each) === 0) ? sets[0] : undefined;
  const narrowing = covering.every(({ spec }) => spec?.nodeSelectors?.length) ? covering[0] : undefined;
  const selection: NodeRule | undefined = narrowing && {
    admits: ({ metadata }) => covering.some(({ spec }) => anyMatches(spec?.nodeSelectors, metadata.labels)),
    refusal: (nodes) => selectsNoNode(narrowing, nodes),
  };
  const isOnLayer2 = covering.some((each) => isKind(each, L2Advertisement));
  return {
    ...balancer,
    hosts,
    nodeRules: [selection, templates.every(obeysExclusion) ? exclusion : undefined].filter(isDefined),
    silence:
      refusal ??
      (down && { ...controllerDown(down, "nothing announces MetalLB's addresses"), severity: 'error' }) ??
      interfaceMissing(view, service, covering),
    unless: narrowing && unless,
    unseen:
      covering.length === 0
        ? 'its advertisements'
        : !isOnLayer2
          ? 'its BGP sessions'
          : hosts
            ? undefined
            : 'its speakers',
  };
}

export const metalLbByMark: BalancerProduct = (view, { service }) => {
  const name = metalLbAnnotation(service, 'ip-allocated-from-pool')?.value;
  if (!name) return undefined;
  return metalLbBalancer(
    view,
    service,
    view.held(IPAddressPool).find(({ metadata }) => metadata.name === name),
  );
};

/** Older releases leave no mark, but the address is from one of their pools. */
export const metalLbByPool: BalancerProduct = (view, { service }) => {
  const address = classOf(service) ? undefined : parseRange(addressesOf(service)[0] ?? '');
  const pool = address && view.held(IPAddressPool).find((each) => holds(each, address));
  return pool && metalLbBalancer(view, service, pool);
};
