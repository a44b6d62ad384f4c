import { doctor, ownKind, ref, type Hop, type Ref, type Subject, type View } from '../../engine/index.ts';
import { Pod, Service } from '../../k8s/kinds/index.ts';
import { endpointsOf } from '../../k8s/network/backends.ts';
import { count } from '../../text/index.ts';

export const CLUSTER_DNS: Ref = ref(ownKind('ClusterDNS'), undefined, 'dns');

/** Where distributions put the cluster's DNS Service. */
const USUAL_PLACES = [
  ['kube-system', 'kube-dns'],
  ['kube-system', 'coredns'],
  ['kube-system', 'rke2-coredns-rke2-coredns'],
  ['openshift-dns', 'dns-default'],
] as const;

export function dnsService(view: View): Service | undefined {
  // Files seldom hold kube-system, and would be told so by every report.
  if (view.origin === 'manifests') return undefined;
  for (const [namespace, name] of USUAL_PLACES) {
    const service = view.get(Service, namespace, name);
    if (service) return service;
  }
  return undefined;
}

/** The cluster's DNS, as the Service that provides it. */
export const clusterDns: Subject<Service> = {
  area: 'DNS',
  kinds: [CLUSTER_DNS],
  abstract: true,
  all(view) {
    const hasClients = !view.scope.selector && view.held(Pod, { namespace: view.scope.namespace }).length > 0;
    return hasClients && dnsService(view) ? [CLUSTER_DNS] : [];
  },
  load: dnsService,
  verify: () => doctor('kube-system', 'svc'),
};

/** What the cluster's state says of DNS. */
export function dnsHop(view: View): Hop {
  const label = 'DNS';
  const ready = view.optional(() => {
    const service = dnsService(view);
    return service && endpointsOf(view, service).ready.length;
  });
  if (ready === undefined)
    return { label, status: 'untested', text: "not tested: the cluster's DNS Service can't be seen" };
  if (ready === 0) return { label, status: 'failed', text: 'cluster DNS has no ready pod' };
  return { label, status: 'ok', text: `cluster DNS has ${count(ready, 'ready pod')}` };
}
