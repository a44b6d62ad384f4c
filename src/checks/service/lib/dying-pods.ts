import { availabilityOf, type Dependency, type View } from '../../../engine/index.ts';
import type { Sample } from '../../../facts/network/port-survey.ts';
import { instancesOf, isCrashing } from '../../../k8s/container-state.ts';
import type { Pod } from '../../../k8s/kinds/index.ts';
import { notReadySince } from '../../../k8s/pods.ts';
import { revisionHash } from '../../../k8s/revisions.ts';
import { ageOf, MINUTE } from '../../../text/index.ts';

function isBrieflyReady({ now }: View, { pod, backend }: Sample): boolean {
  const crashes = (each: Pod) => instancesOf(each).some((instance) => isCrashing(instance, now));
  const isAlike = (each: Pod) => revisionHash(each) === revisionHash(pod);
  return ageOf(notReadySince(pod), now) < MINUTE && backend.pods.some((each) => isAlike(each) && crashes(each));
}

/** A pod without a readiness probe counts as ready between crashes, so its refusals are a symptom of those. */
export function crashesBehind(view: View, refusals: readonly Sample[]): Dependency[] {
  const areDying = refusals.every((sample) => isBrieflyReady(view, sample));
  return areDying ? refusals.map(({ backend }) => availabilityOf(backend.owner)) : [];
}
