import { availabilityOf, refOf, type Dependency, type View } from '../engine/index.ts';
import { Node, type Pod } from '../k8s/kinds/index.ts';
import { containerStatuses } from '../k8s/pods.ts';
import { ageOf, MINUTE } from '../text/index.ts';
import { outageOf } from './nodes/state.ts';

const MOST_PODS = 10;

export const hasStopped = (pod: Pod) => !containerStatuses(pod).some(({ state }) => state?.running);

/** A pod's deletionTimestamp is the end of its grace period, and Kubernetes itself needs a moment after that. */
export function isStuck(view: View, pod: Pod): boolean {
  const { deletionTimestamp, finalizers = [] } = pod.metadata;
  if (!deletionTimestamp) return false;
  const isHeldByOthers = finalizers.some((name) => name.includes('/') && !/kubernetes\.io\//.test(name));
  return (isHeldByOthers && hasStopped(pod)) || ageOf(deletionTimestamp, view.now) > MINUTE;
}

export function deadNodeOf(view: View, pod: Pod): Dependency[] {
  const node = view.optional(() => view.get(Node, undefined, pod.spec?.nodeName ?? ''));
  return node && outageOf(node) ? [availabilityOf(refOf(node))] : [];
}

/** What keeps pods from going away: their dead nodes, or whatever has them stuck. */
export function dependenciesOfStuck(view: View, pods: readonly Pod[]): Dependency[] {
  return view
    .each(pods.slice(0, MOST_PODS), (pod): Dependency[] => {
      const dead = deadNodeOf(view, pod);
      return dead.length === 0 && isStuck(view, pod) ? [{ ref: refOf(pod), aspect: 'upkeep' }] : dead;
    })
    .flat();
}
