import { availabilityOf, type View } from '../../../engine/index.ts';
import { isTroubled, releasesIn } from '../../../k8s/helm/releases.ts';
import { tillerIn } from '../../../k8s/helm/tiller.ts';
import { listOf } from '../../../text/index.ts';
import { forwardState, noTillerState, podState } from '../../../facts/paths/tiller.ts';
import { placesForTiller, tillerRef } from '../../../facts/subjects/tillers.ts';
import type { Line } from './line.ts';
import type { Requirements } from './requirements.ts';

export function tillerLine(view: View, requirements: Requirements): Line {
  const searched = placesForTiller(view, requirements);
  const found = searched.flatMap((namespace) => tillerIn(view, namespace) ?? []).at(-1);
  if (!found) {
    const [status, text] = noTillerState(view, searched);
    return { state: [status, `tiller: ${text}`] };
  }
  const ref = tillerRef(found.namespace);
  const [status, text] = podState(view, found);
  const [forwardStatus, forward] = forwardState(view, found);
  return {
    state: status === 'ok' ? [forwardStatus, `port-forward to tiller: ${forward}`] : ['warning', text],
    follow: [availabilityOf(ref), { ref, aspect: 'upkeep' }],
  };
}

/** Another release's trouble doesn't stop this install, so it gets a line and no finding. */
export function releasesLine(view: View, { namespace }: Requirements): Line | undefined {
  const states = releasesIn(view, namespace)
    .filter(isTroubled)
    .map(({ ref, latest }) => `${ref.name} is ${latest.status}`);
  if (states.length === 0) return undefined;
  return { state: ['warning', `${listOf(states)}: see kubectl doctor helm -n ${namespace}`] };
}
