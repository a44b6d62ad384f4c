import { groupBy, type View } from '../../../engine/index.ts';
import { NetworkPolicy } from '../../../k8s/kinds/index.ts';
import { networkTrial, type NodeTrial } from '../../../k8s/probes/preflight.ts';
import { usableNodes } from './nodes.ts';

const MOST_NODES = 5;
const ZONE = 'topology.kubernetes.io/zone';

/** A few Linux nodes, from as many zones as there are. */
function sampledNodes(view: View): string[] {
  const linux = usableNodes(view).filter(({ metadata }) => metadata.labels?.['kubernetes.io/os'] !== 'windows');
  return [...groupBy(linux, ({ metadata }) => metadata.labels?.[ZONE]).values()]
    .flatMap((zone) => zone.map(({ metadata }, rank) => ({ name: metadata.name, rank })))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST_NODES)
    .map(({ name }) => name);
}

export function trialsIn(view: View, namespace: string): NodeTrial[] | undefined {
  const nodes = view.scope.probe === 'deep' ? view.optional(() => sampledNodes(view)) : undefined;
  return nodes?.length ? view.observe(networkTrial, { namespace, nodes })?.trials : undefined;
}

/** A policy for all of a namespace's pods applies to ours too. Undefined where policies can't be read. */
export function blanketPolicies(view: View, namespace: string): NetworkPolicy[] | undefined {
  return view
    .optional(() => view.list(NetworkPolicy, { namespace }))
    ?.filter(({ spec }) => Object.keys(spec?.podSelector?.matchLabels ?? {}).length === 0);
}

export const isCut = ({ across }: NodeTrial) => across !== undefined && !['open', 'no-tool'].includes(across.outcome);
