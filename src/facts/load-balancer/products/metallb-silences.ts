import { byHand, guessed, mergePatch } from '../../../actions/index.ts';
import {
  describeRef,
  formatSelector,
  fromObject,
  isKind,
  matchesSelector,
  only,
  type ProposedFix,
  refOf,
  View,
} from '../../../engine/index.ts';
import { eventEvidence, eventsOf, lastSeen } from '../../../k8s/events.ts';
import { IPAddressPool, L2Advertisement, type MetalLbAdvertisement, Node, Service } from '../../../k8s/kinds/index.ts';
import { ageOf, isNear, listOf, SECOND } from '../../../text/index.ts';
import type { Hindrance } from '../balancer.ts';
import { describePool, metalLbAnnotation } from '../metallb-pools.ts';
import { listNodes } from '../node-rules.ts';

// What keeps MetalLB's speakers from announcing an address, in the order in which they ask.

const SO = 'answer only inside the cluster';

export function announcementCovers({ spec }: MetalLbAdvertisement, { metadata }: IPAddressPool): boolean {
  const { ipAddressPools: names = [], ipAddressPoolSelectors: selectors = [] } = spec ?? {};
  const isSelected = selectors.some((each) => matchesSelector(metadata.labels, each));
  return names.length + selectors.length === 0 || names.includes(metadata.name) || isSelected;
}

function edit(advertisement: MetalLbAdvertisement, spec: object, summary: string, change: string): ProposedFix {
  const target = refOf(advertisement);
  return guessed({ summary, actions: [mergePatch(target, { spec })], target, change });
}

export function uncovered(
  pool: IPAddressPool,
  pools: readonly IPAddressPool[],
  all: readonly MetalLbAdvertisement[],
): Hindrance {
  const { name, namespace = '' } = pool.metadata;
  const isSlip = (named: string) => isNear(named, name) && !pools.some(({ metadata }) => metadata.name === named);
  const misspelt = only(all.filter(({ spec }) => spec?.ipAddressPools?.some(isSlip)));
  const meant = misspelt ?? only(all);
  const named = meant?.spec?.ipAddressPools ?? [];
  const ipAddressPools = [...named.filter((each) => !isSlip(each)), name];
  const who = meant ? describeRef(refOf(meant)) : '';
  const create = byHand(
    'Announce the pool',
    `Create an L2Advertisement in ${namespace} with ${name} in spec.ipAddressPools; with BGP peers, a BGPAdvertisement`,
  );
  return {
    object: refOf(pool),
    // A router may have a static route to a pool that nobody meant to announce.
    severity: misspelt ? 'error' : 'warning',
    confidence: 'likely',
    summary: `Nothing announces its addresses, so they ${SO}`,
    evidence: [
      fromObject(`no L2Advertisement or BGPAdvertisement in ${namespace} covers the pool ${describePool(pool)}`),
      ...(named.length > 0 ? [fromObject(`${who} names ${listOf(named, 5)}`)] : []),
    ],
    fixes: meant
      ? [edit(meant, { ipAddressPools }, `Name the pool ${name} in ${who}`, `add ${name} to ipAddressPools`), create]
      : [create],
  };
}

const selectorsOf = (advertisement: MetalLbAdvertisement) =>
  fromObject(
    `${describeRef(refOf(advertisement))} takes Services with ${listOf((advertisement.spec?.serviceSelectors ?? []).map(formatSelector), 3, 'or')}`,
  );

export function unselected(service: Service, ofPool: readonly MetalLbAdvertisement[]): Hindrance {
  return {
    object: refOf(service),
    severity: 'error',
    confidence: 'likely',
    summary: `No advertisement of its pool selects it, so its addresses ${SO}`,
    evidence: ofPool.slice(0, 3).map(selectorsOf),
    fixes: [
      byHand(
        'If it is meant to be reached from outside, give it the labels that an advertisement selects, or add one for it',
      ),
    ],
  };
}

/** On layer 2, MetalLB refuses to announce a shared address through serviceSelectors. */
export function sharedAndSelected(service: Service, covering: readonly MetalLbAdvertisement[]): Hindrance | undefined {
  const selecting = covering.filter(({ spec }) => spec?.serviceSelectors?.length);
  const isRefused = selecting.length > 0 && covering.every((each) => isKind(each, L2Advertisement));
  if (!isRefused || !metalLbAnnotation(service, 'allow-shared-ip')) return undefined;
  return {
    ...unselected(service, selecting),
    summary: `It has allow-shared-ip, which does not go with an L2Advertisement's serviceSelectors, so its addresses ${SO}`,
    fixes: [byHand('Remove allow-shared-ip, or announce its pool without serviceSelectors')],
  };
}

export function selectsNoNode(advertisement: MetalLbAdvertisement, nodes: readonly Node[]): Hindrance {
  const wanted = listOf((advertisement.spec?.nodeSelectors ?? []).map(formatSelector), 3, 'or');
  return {
    object: refOf(advertisement),
    severity: 'error',
    confidence: 'confirmed',
    summary: `It selects no node that runs MetalLB's speaker, so its addresses ${SO}`,
    evidence: [fromObject(`its nodeSelectors ask for ${wanted}; speakers run on ${listNodes(nodes)}`)],
    fixes: [
      edit(advertisement, { nodeSelectors: null }, 'Let any node announce them', 'remove nodeSelectors'),
      byHand(`If only some nodes are on that network, label those to match ${wanted}`),
    ],
  };
}

/** Only the node knows its interfaces. Its speaker reports "nodeAssigned" at each attempt, right after any failure. */
export function interfaceMissing(
  view: View,
  service: Service,
  covering: readonly MetalLbAdvertisement[],
): Hindrance | undefined {
  const [advertisement] = covering;
  if (!advertisement || !covering.every(({ spec }) => spec?.interfaces?.length)) return undefined;
  const events = eventsOf(view, service);
  const [failure, attempt] = ['announceFailed', 'nodeAssigned'].map((name) =>
    events.find(({ reason }) => reason === name),
  );
  if (!failure) return undefined;
  if (attempt && ageOf(lastSeen(failure), view.now) > ageOf(lastSeen(attempt), view.now) + SECOND) return undefined;
  const interfaces = listOf(
    covering.flatMap(({ spec }) => spec?.interfaces ?? []),
    3,
    'or',
  );
  return {
    object: refOf(advertisement),
    severity: 'error',
    confidence: 'likely',
    summary: `The announcing node has no interface ${interfaces}, so its addresses ${SO}`,
    evidence: [eventEvidence(view, failure)],
    fixes: [
      edit(advertisement, { interfaces: null }, 'Announce them on every interface', 'remove interfaces'),
      byHand("Put the name of the node's interface in spec.interfaces"),
    ],
  };
}
