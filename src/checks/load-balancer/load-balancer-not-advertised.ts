import { defineCheck, fromObject, matchesSelector, refOf } from '../../engine/index.ts';
import { goesBy } from '../../facts/installed.ts';
import { GRACE_MS } from '../../facts/load-balancer/wait.ts';
import { services } from '../../facts/subjects/services.ts';
import { byHand } from '../../fixes/index.ts';
import { BGPAdvertisement, DaemonSet, IPAddressPool, L2Advertisement } from '../../k8s/kinds/index.ts';
import { addressesOf } from '../../k8s/network/addresses.ts';
import { describePool, metalLbAnnotation } from './lib/metallb.ts';

export const notAdvertised = defineCheck({
  id: 'load-balancer-not-advertised',
  title: 'MetalLB gave an address, but does not announce it',
  explanation:
    'An address from a pool that no L2Advertisement or BGPAdvertisement covers answers inside the cluster, but the network never ' +
    "learns where it is. Not reported where MetalLB's speaker is not installed, since something else then announces addresses.",
  subject: services,
  aspect: 'address',
  *run(view, service) {
    const name = metalLbAnnotation(service, 'ip-allocated-from-pool')?.value;
    if (!name || addressesOf(service).length === 0) return;
    const pool = view.list(IPAddressPool).find(({ metadata }) => metadata.name === name);
    if (!pool) return;
    const { namespace = '', labels, creationTimestamp } = pool.metadata;
    const isCovered = [
      ...view.list(L2Advertisement, { namespace }),
      ...view.list(BGPAdvertisement, { namespace }),
    ].some(
      ({ spec: { ipAddressPools: names = [], ipAddressPoolSelectors: selectors = [] } = {} }) =>
        names.length + selectors.length === 0 ||
        names.includes(name) ||
        selectors.some((each) => matchesSelector(labels, each)),
    );
    if (isCovered || !view.list(DaemonSet, { namespace }).some((daemonSet) => goesBy(daemonSet, /speaker/))) return;
    yield {
      object: refOf(pool),
      severity: 'warning',
      confidence: 'likely',
      summary: 'Nothing announces its addresses, so they answer only inside the cluster',
      evidence: [
        fromObject(`no L2Advertisement or BGPAdvertisement in ${namespace} covers the pool ${describePool(pool)}`),
      ],
      fixes: [
        byHand(
          'Announce the pool',
          `Create an L2Advertisement in ${namespace} with ${name} in spec.ipAddressPools; with BGP peers, a BGPAdvertisement`,
        ),
      ],
      grace: { since: creationTimestamp, ms: GRACE_MS },
    };
  },
});
