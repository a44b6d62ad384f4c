import { availabilityOf } from '../../../engine/index.ts';
import { isTroubled, releasesIn } from '../../../k8s/helm/releases.ts';
import { tillerIn } from '../../../k8s/helm/tiller.ts';
import { listOf } from '../../../text/index.ts';
import { forwardVerdict, noTillerVerdict, podVerdict } from '../../helm/lib/hops.ts';
import { placesForTiller } from '../../helm/lib/overview.ts';
import { tillerRef } from '../../helm/lib/tiller.ts';
import type { Item } from './item.ts';

export const tiller: Item = {
  label: 'Helm',
  judge(view, requirements) {
    const searched = placesForTiller(view, requirements);
    const found = searched.flatMap((namespace) => tillerIn(view, namespace) ?? []).at(-1);
    if (!found) {
      const [status, text] = noTillerVerdict(view, searched);
      return { verdict: [status, `tiller: ${text}`] };
    }
    const ref = tillerRef(found.namespace);
    const [status, text] = podVerdict(view, found);
    const [forwardStatus, forward] = forwardVerdict(view, found);
    return {
      verdict: status === 'ok' ? [forwardStatus, `port-forward to tiller: ${forward}`] : ['warning', text],
      follow: [availabilityOf(ref), { ref, aspect: 'upkeep' }],
    };
  },
};

/** Another release's trouble doesn't stop this install, so it gets a line and no finding. */
export const releases: Item = {
  label: 'Releases',
  judge(view, { namespace }) {
    const states = releasesIn(view, namespace)
      .filter(isTroubled)
      .map(({ ref, latest }) => `${ref.name} is ${latest.status}`);
    if (states.length === 0) return undefined;
    return { verdict: ['warning', `${listOf(states)}: see kubectl doctor helm -n ${namespace}`] };
  },
};
