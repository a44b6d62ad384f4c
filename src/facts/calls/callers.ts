// Whose logs are read: one replica of each workload, as far as a sweep's budget goes.
import {
  compareText,
  groupBy,
  isSelected,
  memoized,
  refKey,
  refOf,
  type Ref,
  type Scope,
  type View,
} from '../../engine/index.ts';
import { instancesOf, type Instance } from '../../k8s/container-state.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { isMeshSidecar } from '../../k8s/mesh.ts';
import { isActive, isReady, podTarget } from '../../k8s/pods.ts';
import { recentLog, type RecentLog } from '../../k8s/probes/calls.ts';
import { controllerAt, controllerRefOf, ownerOf } from '../../k8s/workload.ts';
import { latest } from '../../text/index.ts';

export const MOST_WORKLOADS = 100;
const MOST_CONTAINERS = 3;

export interface Caller {
  ref: Ref;
  pod: Pod;
}

const madeAt = ({ metadata }: Pod) => metadata.creationTimestamp ?? '';
const controllerKey = (pod: Pod) => refKey(controllerRefOf(pod) ?? refOf(pod));

/** Of the newest revision, which may be the broken one, the oldest pod, which may hold old settings. */
export function replicaToRead(pods: readonly Pod[]): Pod | undefined {
  const oldestFirst = pods
    .filter((pod) => isActive(pod) && isReady(pod))
    .sort((a, b) => compareText(madeAt(a), madeAt(b)));
  return [...groupBy(oldestFirst, controllerKey).values()].at(-1)?.[0];
}

/** The workloads of a namespace, or of all, that have pods which run or are meant to. */
export const runningIn = memoized((view, namespace: string | undefined) => {
  const replicas = [...groupBy(view.held(Pod, { namespace }).filter(isActive), controllerKey).values()];
  const owned = view.each(replicas, (pods) => ({ ref: ownerOf(view, pods[0]), pods }));
  return [...groupBy(owned, ({ ref }) => refKey(ref)).values()].map((all) => ({
    ref: all[0].ref,
    pods: all.flatMap(({ pods }) => pods),
  }));
});

function changedAt(view: View, { ref, pod }: Caller): string {
  const writes = view.optional(() => controllerAt(view, ref))?.metadata.writes ?? [];
  return latest([madeAt(pod), ...writes.map(({ time }) => time)]) ?? '';
}

/** The workloads in scope with a Ready pod: those whose logs are read, and how many more there are. */
export const callersInScope = memoized((view, { namespace, probe, sweep }: Scope) => {
  const all = runningIn(view, namespace).flatMap(({ ref, pods }) => {
    const pod = replicaToRead(pods.filter((each) => isSelected(view, each)));
    return pod ? [{ ref, pod }] : [];
  });
  if (sweep && namespace === undefined && probe === 'off') return { read: [], leftOut: all.length };
  const read = view
    .each(all, (caller) => ({ caller, changed: changedAt(view, caller) }))
    .sort((a, b) => compareText(b.changed, a.changed))
    .slice(0, MOST_WORKLOADS)
    .map(({ caller }) => caller);
  return { read, leftOut: all.length - read.length };
});

/** What each of a pod's own containers keeps complaining of. No log where it could not be read. */
export function recentLogsOf(view: View, pod: Pod): { instance: Instance; log: RecentLog | undefined }[] {
  const running = instancesOf(pod)
    .filter(
      ({ container, status, role }) =>
        role !== 'init container' && status.state?.running && !isMeshSidecar(container.name),
    )
    .sort((a, b) => Number(a.role === 'sidecar') - Number(b.role === 'sidecar'));
  return view.each(running.slice(0, MOST_CONTAINERS), (instance) => ({
    instance,
    log: view.observe(recentLog, { ...podTarget(pod), container: instance.container.name }),
  }));
}
