import { byHand, editContainer, editSpec, together } from '../../actions/index.ts';
import type { ProposedFix } from '../../engine/index.ts';
import type { Instance } from '../../k8s/container-state.ts';
import { formatQuantity, parseQuantity } from '../../k8s/quantity.ts';
import type { Workload } from '../../k8s/workload.ts';

const LEAST_WORTH_TRYING = parseQuantity('128Mi');

/** The limit in `spec.resources`, which all containers of the pod share. */
export const limitOfPod = ({ pod }: Instance) => pod.spec?.resources?.limits?.memory;

export function moreMemory(workload: Workload, instance: Instance): ProposedFix[] {
  const { container } = instance;
  const [own, shared] = [container.resources?.limits?.memory, limitOfPod(instance)];
  if (!own && !shared)
    return [byHand(`Request the memory that container ${container.name} needs, so that its node keeps room`)];
  const wanted = Math.max(2 * parseQuantity(own ?? shared), LEAST_WORTH_TRYING);
  const memory = formatQuantity('memory', wanted);
  const raised = { resources: { limits: { memory } } };
  const fixes = own
    ? [editContainer(workload, container.name, `Raise the memory limit of ${container.name} to ${memory}`, raised)]
    : [];
  // The API server refuses a container's limit above the pod's, so the pod's is raised first.
  if (shared && wanted > parseQuantity(shared)) {
    const total = formatQuantity('memory', parseQuantity(shared) + wanted - parseQuantity(own ?? shared));
    fixes.unshift(
      editSpec(workload, `Raise the pod's own memory limit from ${shared} to ${total}`, {
        resources: { limits: { memory: total } },
      }),
    );
  }
  return [together(fixes), byHand('If it fills that too, look for a leak, or a heap size set above the limit')];
}
