import { availabilityOf, ref, refOf, type Dependency, type View } from '../../engine/index.ts';
import { eventsOf } from '../../k8s/events.ts';
import type { Pod } from '../../k8s/kinds/index.ts';
import { healthIn } from './health.ts';
import { customKindOf } from './kinds.ts';

const karpenter = (kind: string) => ({ apiVersion: 'karpenter.sh/v1', kind });

/** What Karpenter should make a node from: the claim that it named for this pod, or its pools where none of them works. */
export function nodeMakersOf(view: View, pod: Pod): Dependency[] {
  const pools = view.origin === 'manifests' ? undefined : customKindOf(view, karpenter('NodePool'));
  if (!pools) return [];
  const nomination = eventsOf(view, pod).find(({ reason }) => reason === 'Nominated');
  const claim = /\bnodeclaim\/([a-z\d.-]+)/.exec(nomination?.message ?? '')?.[1];
  if (claim) return [availabilityOf(ref(karpenter('NodeClaim'), undefined, claim))];
  const all = view.held(pools);
  return all.some((pool) => healthIn(view, pool).well) ? [] : all.map(refOf).map(availabilityOf);
}
