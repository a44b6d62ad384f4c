import { doctor, inScope, isKind, isSelected, refKey, refOf, typeAndName, uniqueBy } from '../../engine/index.ts';
import type { Subject } from '../../engine/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { controllerKinds, controllersIn, ownersOf, workloadAt, type Workload } from '../../k8s/workload.ts';
import { workloadPath } from '../paths/workload.ts';

export const workloads: Subject<Workload> = {
  area: 'Workloads',
  kinds: [Pod, ...controllerKinds],
  takesOtherKinds: true,
  all(view) {
    const [controllers = [], owners = []] = view.each(
      [
        () =>
          controllersIn(view, view.scope.namespace)
            .filter((controller) => isSelected(view, controller))
            .map(refOf),
        () => ownersOf(view, inScope(view, Pod)),
      ],
      (read) => read(),
    );
    return uniqueBy([...controllers, ...owners], refKey);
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
