import { groupBy } from '../../../../engine/collections.ts';
import { doctor } from '../../../../fixes/commands.ts';
import { Gateway, HTTPRoute } from '../../../../k8s/kinds/routing.ts';
import { ref, refKey, refOf, type Ref } from '../../../../engine/ref.ts';
import { servicesBehind } from '../../../../facts/routes.ts';
import { memoized } from '../../../../engine/view.ts';
import { availabilityOf, type Dependency } from '../../../../engine/check.ts';
import { objectSubject } from '../../../../engine/object-subject.ts';
import { attachmentsOf } from './attachment.ts';
import { gatewayPath, routePath } from './paths.ts';

const verify = ({ kind, namespace, name }: Ref) => doctor(namespace, 'ingress', `${kind.toLowerCase()}/${name}`);

const routesByGateway = memoized((view, namespace: string | undefined) => {
  const edges = view.held(HTTPRoute, { namespace }).flatMap((route) =>
    (route.spec?.parentRefs ?? []).map(({ kind = 'Gateway', namespace: home = route.metadata.namespace, name }) => ({
      parent: refKey(ref(kind, home, name)),
      route: refOf(route),
    })),
  );
  return groupBy(edges, ({ parent }) => parent);
});

export const gateways = objectSubject(Gateway, {
  area: 'Gateways',
  path: gatewayPath,
  dependents: (view, gateway) =>
    (routesByGateway(view, view.scope.namespace).get(refKey(refOf(gateway))) ?? []).map(({ route }) => route),
  verify,
});

export const httpRoutes = objectSubject(HTTPRoute, {
  area: 'HTTPRoutes',
  path: routePath,
  dependencies(view, route) {
    const parents = attachmentsOf(view, route).map((attachment) => attachment.ref);
    // Someone who asks about one route wants to hear of its Gateway's certificates too.
    const listeners = view.scope.sweep ? [] : parents.map((parent): Dependency => ({ ref: parent, aspect: 'upkeep' }));
    return [...[...parents, ...servicesBehind(route)].map(availabilityOf), ...listeners];
  },
  verify,
});
