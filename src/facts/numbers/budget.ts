import { compareText, groupBy, inScope, memoized, type Scope, View } from '../../engine/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { containerStatuses, isActive, isReady } from '../../k8s/pods.ts';

// Which nodes a sweep asks for their numbers.

export const MOST_NODES_READ = 20;

const isShaky = (pod: Pod) => !isReady(pod) || containerStatuses(pod).some(({ restartCount }) => restartCount > 0);

/** The nodes of the pods in scope: first those with most pods that are unready or have restarted, then the fullest. */
export const nodesInBudget = memoized((view, { namespace, probe }: Scope): { read: Set<string>; leftOut: number } => {
  if (view.origin !== 'cluster' || (namespace === undefined && probe === 'off')) return { read: new Set(), leftOut: 0 };
  const placed = inScope(view, Pod).filter((pod) => pod.spec?.nodeName && isActive(pod));
  const ranked = [...groupBy(placed, ({ spec }) => spec?.nodeName ?? '')]
    .map(([name, pods]) => ({ name, shaky: pods.filter(isShaky).length, all: pods.length }))
    .sort((a, b) => b.shaky - a.shaky || b.all - a.all || compareText(a.name, b.name));
  return {
    read: new Set(ranked.slice(0, MOST_NODES_READ).map(({ name }) => name)),
    leftOut: Math.max(0, ranked.length - MOST_NODES_READ),
  };
});

export const isInBudget = (view: View, node: string): boolean =>
  !view.scope.sweep || nodesInBudget(view, view.scope).read.has(node);

/** A reading keeps the pods of the namespace that was asked about, or else of the one that a cause was followed to. */
export function namespaceToRead({ gatheredFor }: View, own = gatheredFor): { namespace?: string } {
  return gatheredFor === undefined ? {} : { namespace: own };
}
