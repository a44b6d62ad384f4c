import { doctor, isKind, type Subject, typeAndName, type View } from '../../engine/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { isActive } from '../../k8s/pods.ts';
import { controllerKinds, workloadAt } from '../../k8s/workload.ts';
import { count, listOf } from '../../text/index.ts';
import { callersInScope, recentLogsOf, replicasToRead } from './callers.ts';
import { recentRollout } from './recent-rollout.ts';

function noteLeftOut(view: View, workloads: number): void {
  const { probe, namespace } = view.scope;
  const reason =
    probe === 'off' && namespace === undefined
      ? 'with --probe off, -A reads none; name a namespace to read them'
      : `a sweep reads those that changed last; name a ${namespace === undefined ? 'namespace' : 'workload'} to read more`;
  if (workloads > 0) view.skip({ code: 'limit', what: `The logs of ${count(workloads, 'Ready workload')}`, reason });
}

/** A workload, as the Ready replicas whose logs are read; or one pod, ready or not. */
export const callers: Subject<Pod[]> = {
  area: 'Calls',
  kinds: [Pod, ...controllerKinds],
  takesOtherKinds: true,
  all(view) {
    if (view.origin === 'manifests') return [];
    const { read, leftOut } = callersInScope(view, view.scope);
    noteLeftOut(view, leftOut);
    const isRead = view.each(read, ({ replicas }) =>
      view
        .each(replicas, (pod) => recentLogsOf(view, pod, pod === replicas[0]))
        .flat()
        .some(({ log }) => log),
    );
    const unread = read.filter((_, at) => !isRead[at]).map(({ ref }) => ref.name);
    // An input with no log at all is not asked about calls.
    if (view.origin === 'dump' && unread.length > 0 && unread.length < read.length)
      view.skip({
        code: 'not-tested',
        what: `The logs of ${listOf(unread)}`,
        reason: 'the input lacks them, or holds only an error in their place',
      });
    return read.filter((_, at) => isRead[at]).map(({ ref }) => ref);
  },
  load(view, target) {
    const pods = workloadAt(view, target)?.pods ?? [];
    return isKind(target, Pod) ? pods.filter(isActive) : replicasToRead(pods, view.scope);
  },
  silence: {
    holds: (view, pods) => pods.every((pod) => recentLogsOf(view, pod).every(({ log }) => log?.messages === 0)),
    text: 'logged nothing lately',
  },
  remarks: recentRollout,
  verify: (target) => doctor(target.namespace, typeAndName(target)),
};
