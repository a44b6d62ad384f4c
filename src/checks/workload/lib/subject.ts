import { uniqueBy } from '../../../engine/collections.ts';
import { doctor } from '../../../fixes/commands.ts';
import { Service } from '../../../k8s/kinds/network.ts';
import { Pod } from '../../../k8s/kinds/pod.ts';
import { hasLabels } from '../../../engine/labels.ts';
import { isReady } from '../../../k8s/pods.ts';
import { refKey, refOf } from '../../../engine/ref.ts';
import { controllerKinds, controllersIn, ownersOf, workloadAt, type Workload } from '../../../k8s/workload.ts';
import type { Subject } from '../../../engine/check.ts';
import { inScope, isSelected } from '../../../engine/object-subject.ts';
import { workloadPath } from './path.ts';

export const workloads: Subject<Workload> = {
  area: 'Workloads',
  kinds: ['Pod', ...controllerKinds.map(({ kind }) => kind), '*'],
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
  dependents(view, { ref, template, pods }) {
    if (pods.some(isReady)) return [];
    const { namespace } = ref;
    return view
      .held(Service, { namespace })
      .filter(({ spec }) => spec?.selector && hasLabels(template.metadata?.labels, spec.selector))
      .filter(({ spec }) => !view.held(Pod, { namespace, labels: spec?.selector }).some(isReady))
      .map(refOf);
  },
  verify: ({ kind, namespace, name }) =>
    kind === 'Pod' || controllerKinds.some((known) => known.kind === kind)
      ? doctor(namespace, 'pod', `${kind.toLowerCase()}/${name}`)
      : doctor(namespace, 'pod'),
};
