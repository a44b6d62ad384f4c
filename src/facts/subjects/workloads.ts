import { doctor, inScope, isKind, isSelected, refKey, refOf, typeAndName, uniqueBy } from '../../engine/index.ts';
import type { Subject } from '../../engine/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { controllerKinds, controllersIn, ownersOf, replicaSetsByOwner, workloadAt } from '../../k8s/workload.ts';
import type { Workload } from '../../k8s/workload.ts';
import { workloadPath } from '../paths/workload.ts';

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
  verify: (target) =>
    doctor(
      target.namespace,
      'pod',
      ...(workloads.kinds.some((kind) => isKind(target, kind)) ? [typeAndName(target)] : []),
    ),
};
