import { doctor } from '../../../fixes/commands.ts';
import type { Kind } from '../../../k8s/kinds/kind.ts';
import { EndpointSlice, Service } from '../../../k8s/kinds/network.ts';
import { backendsOf } from '../../../k8s/network/backends.ts';
import { aliasTarget } from '../../../k8s/network/names.ts';
import { isHeadless } from '../../../k8s/network/ports.ts';
import { isReady } from '../../../k8s/pods.ts';
import { refOf } from '../../../engine/ref.ts';
import { routesTo } from '../../../facts/routes.ts';
import { addressOf, availabilityOf } from '../../../engine/check.ts';
import { connectionsTo } from '../../../facts/network/connection.ts';
import { CLUSTER_DNS } from '../../../facts/network/dns.ts';
import { serviceClientHops } from '../../connection/lib/path.ts';
import { addressHop } from '../../load-balancer/lib/hop.ts';
import { inScope, objectSubject } from '../../../engine/object-subject.ts';
import { backendHops } from './path.ts';

export const services = objectSubject(Service, {
  area: 'Services',
  all(view) {
    // Every Service needs its slices. Asked for now, they come along with the pods.
    const kinds = view.origin === 'cluster' ? [Service, EndpointSlice] : [];
    view.each(kinds, (kind: Kind) => inScope(view, kind));
    return inScope(view, Service).map(refOf);
  },
  path(view, service) {
    if (view.origin === 'manifests') return [];
    const parts = [
      () => [addressHop(view, service) ?? []].flat(),
      () => serviceClientHops(view, service),
      () => backendHops(view, service),
    ];
    return view.each(parts, (part) => part()).flat();
  },
  dependencies(view, service) {
    if (view.origin === 'manifests') return [];
    const backends = view.optional(() => backendsOf(view, service)) ?? [];
    const alias = aliasTarget(service);
    return [
      ...[CLUSTER_DNS, ...connectionsTo(view, service), ...(alias ? [alias] : [])].map(availabilityOf),
      ...backends.filter(({ pods }) => !pods.every(isReady)).map(({ owner }) => availabilityOf(owner)),
      ...(isHeadless(service)
        ? backends.filter(({ owner }) => owner.kind === 'StatefulSet').map(({ owner }) => addressOf(owner))
        : []),
    ];
  },
  dependents: (view, service) => routesTo(view, refOf(service)),
  verify: ({ namespace, name }) => doctor(namespace, 'svc', name),
});
