import { byHand } from '../../actions/index.ts';
import {
  availabilityOf,
  defineCheck,
  type Fault,
  fromObject,
  isDefined,
  qualifiedName,
  refOf,
  unique,
  View,
} from '../../engine/index.ts';
import { destinationRulesNaming, MESH_ROOT } from '../../facts/mesh/destination-rules.ts';
import { isExportedTo } from '../../facts/mesh/names.ts';
import { actsOnSidecars } from '../../facts/mesh/routes.ts';
import { DestinationRule, VirtualService } from '../../k8s/kinds/index.ts';
import { listOf, nearest } from '../../text/index.ts';
import { ofDestination, type SameDestination, setDestination } from './lib/faults.ts';
import { virtualServices } from './lib/subjects.ts';
import { lookUpSubset, routedSubsets, type SubsetLookup, subsetNames } from './lib/subsets.ts';

const named = (rule: DestinationRule) => `DestinationRule ${qualifiedName(rule.metadata)}`;

function whyUnread(unread: DestinationRule, { caller = '', rules: [read] }: SubsetLookup): string {
  if (!isExportedTo(unread.spec?.exportTo, unread.metadata.namespace, caller))
    return `${named(unread)} defines it, but its exportTo leaves out ${caller}`;
  if (read) return `${named(unread)} defines it, but proxies in ${caller} read ${named(read)} instead`;
  return `${named(unread)} defines it, but is in neither the caller's namespace, nor the host's, nor ${MESH_ROOT}`;
}

function judge(view: View, route: VirtualService, key: string, places: SameDestination): Fault | undefined {
  const [{ host, written, subset = '', service }] = places;
  const lookups = lookUpSubset(view, route, places[0]);
  const lookup = lookups.find(({ found }) => !found);
  if (!lookup) return undefined;
  const home = service?.namespace ?? route.metadata.namespace;
  const all = destinationRulesNaming(view, host, home, lookup.caller);
  const seesAll = view.canRead(DestinationRule, { namespace: home });
  if (!seesAll && (all.length === 0 || view.origin === 'cluster')) return undefined;
  const unread = all.find((rule) => subsetNames(rule).includes(subset));
  const defined = unique(lookup.rules.flatMap(subsetNames));
  const common = {
    ...ofDestination(route, key, places),
    unless: seesAll ? undefined : 'a DestinationRule that the input lacks defines it',
    // Where the host is missing too, that is the cause.
    dependsOn: [{ ...availabilityOf(refOf(route)), accepts: (cause: Fault) => cause.key === host }],
  };
  if (unread) {
    // The sidecars that call it may all be where the rule is.
    const mayServe = lookup.caller === route.metadata.namespace && lookup.rules.length === 0 && actsOnSidecars(route);
    return {
      ...common,
      ...(mayServe && { severity: 'warning' }),
      confidence: 'likely',
      summary: `It routes to the subset ${subset} of ${written}, whose DestinationRule the proxies in ${lookup.caller ?? ''} do not read`,
      evidence: [fromObject(whyUnread(unread, lookup))],
      fixes: [
        byHand(
          lookup.rules[0]
            ? `Define the subset ${subset} in ${named(lookup.rules[0])}`
            : `Keep the DestinationRule in ${home ?? ''}, and export it to ${lookup.caller ?? ''}`,
        ),
      ],
    };
  }
  const stem = (name: string) => name.replace(/\d/g, '');
  const meant = nearest(
    subset,
    defined.filter((name) => stem(name) !== stem(subset)),
  );
  const define = byHand(`Define the subset ${subset} in a DestinationRule for ${written}, or route to one that exists`);
  return {
    ...common,
    confidence: 'confirmed',
    summary: `It routes to the subset ${subset} of ${written}, which no DestinationRule defines`,
    evidence: [
      fromObject(
        defined.length > 0
          ? `that host has only the ${defined.length > 1 ? 'subsets' : 'subset'} ${listOf(defined, 6)}`
          : 'no DestinationRule gives that host a subset',
      ),
    ],
    fixes: meant ? [setDestination(route, places, 'subset', meant), define] : [define],
  };
}

export const subsetMissing = defineCheck({
  id: 'mesh-subset-missing',
  title: 'A VirtualService routes to a subset that no DestinationRule defines',
  explanation: `The caller's proxy has nowhere to send those requests, and answers 503 with the flag NC, though every pod is ready. It
reads the rules of its own namespace, or else the host's, or else istio-system's, as far as exportTo allows. A destination with a
weight of 0 gets no traffic, and is no fault. Among manifests it is reported only where they hold a rule for that host.`,
  subject: virtualServices,
  aspect: 'availability',
  onManifests: true,
  run: (view, route) =>
    view.each(routedSubsets(route), ([key, places]) => judge(view, route, key, places)).filter(isDefined),
});
