import { doctor, isKind, typeAndName, type Subject, type View } from '../../engine/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { isActive } from '../../k8s/pods.ts';
import { controllerKinds, workloadAt } from '../../k8s/workload.ts';
import { count } from '../../text/index.ts';
import { callersInScope, recentLogsOf, replicaToRead } from './callers.ts';

function noteLeftOut(view: View, workloads: number): void {
  const { probe, namespace } = view.scope;
  const reason =
    probe === 'off' && namespace === undefined
      ? 'with --probe off, -A reads none; name a namespace to read them'
      : `a sweep reads those that changed last; name a ${namespace === undefined ? 'namespace' : 'workload'} to read more`;
  if (workloads > 0) view.skip({ code: 'limit', what: `The logs of ${count(workloads, 'Ready workload')}`, reason });
}

/** A workload, as the one Ready replica whose log is read; or one pod, ready or not. */
export const callers: Subject<Pod> = {
  area: 'Calls',
  kinds: [Pod, ...controllerKinds],
  takesOtherKinds: true,
  all(view) {
    if (view.origin === 'manifests') return [];
    const { read, leftOut } = callersInScope(view, view.scope);
    const logs = view.each(read, ({ ref, pod }) => ({ ref, logs: recentLogsOf(view, pod).map(({ log }) => log) }));
    const late = logs.filter((each) => each.logs.some((log) => log?.isLeftOut));
    noteLeftOut(view, leftOut + late.length);
    return logs.filter((each) => each.logs.some((log) => log && !log.isLeftOut)).map(({ ref }) => ref);
  },
  load(view, target) {
    const pods = workloadAt(view, target)?.pods ?? [];
    return isKind(target, Pod) ? pods.find(isActive) : replicaToRead(pods);
  },
  verify: (target) => doctor(target.namespace, typeAndName(target)),
};
