import {
  doctor,
  inScope,
  isKind,
  isSelected,
  refKey,
  refOf,
  typeAndName,
  uniqueBy,
  type Ref,
  type View,
} from '../../engine/index.ts';
import type { Subject } from '../../engine/index.ts';
import { cronJobRefOf } from '../../k8s/jobs.ts';
import { CronJob, Job, Pod } from '../../k8s/kinds/index.ts';
import {
  controllerKinds,
  controllersIn,
  ownerOf,
  ownersOf,
  replicaSetsByOwner,
  workloadAt,
} from '../../k8s/workload.ts';
import type { Workload } from '../../k8s/workload.ts';
import { workloadPath } from '../paths/workload.ts';

/** A fix replaces a controller's pods, and a CronJob's next run is another Job. */
function lastingOwner(view: View, target: Ref): Ref {
  const pod = isKind(target, Pod) ? view.get(Pod, target.namespace, target.name) : undefined;
  const owner = pod ? ownerOf(view, pod) : target;
  const job = isKind(owner, Job) ? view.get(Job, owner.namespace, owner.name) : undefined;
  return (job && cronJobRefOf(job)) ?? owner;
}

export const workloads: Subject<Workload> = {
  area: 'Workloads',
  kinds: [Pod, ...controllerKinds],
  takesOtherKinds: true,
  all(view) {
    const found = view.each(
      [
        () =>
          controllersIn(view, view.scope.namespace)
            .filter((controller) => isSelected(view, controller))
            .map(refOf),
        () => ownersOf(view, inScope(view, Pod)),
        () =>
          [...replicaSetsByOwner(view, view.scope.namespace).values()]
            .filter(([{ replicaSet }]) => isSelected(view, replicaSet))
            .map(([{ owner }]) => owner),
      ],
      (read) => read(),
    );
    return uniqueBy(found.flat(), refKey);
  },
  load: workloadAt,
  path: workloadPath,
  verify(target, view) {
    const lasting = view.peek(() => lastingOwner(view, target)) ?? target;
    const isKnown = [...workloads.kinds, CronJob].some((kind) => isKind(lasting, kind));
    // New pods would pass within their grace, whether or not they work.
    return doctor(target.namespace, 'pod', ...(isKnown ? [typeAndName(lasting)] : []), '--grace', '0s');
  },
};
