import { deletePods } from '../../../actions/index.ts';
import type { ProposedFix } from '../../../engine/index.ts';
import type { OddReplicas } from '../../../facts/calls/odd-replicas.ts';
import { controllerRefOf } from '../../../k8s/workload.ts';

/** The key of the fault that says only that requests fail. */
export const REQUESTS = 'requests';

/** What only some replicas of one revision have is in those pods or on their nodes, and a new pod may not have it. */
export function replaceOdd(odd: OddReplicas | undefined): ProposedFix[] {
  const pods = odd && !odd.isOfRevision ? odd.failing.filter(controllerRefOf) : [];
  if (!pods[0]) return [];
  const steps = ['Save its log first. If its successor fails too, look at the node'];
  const actions = [
    deletePods(
      pods[0].metadata.namespace,
      pods.map(({ metadata }) => metadata.name),
    ),
  ];
  return [
    {
      summary: `Replace ${pods.length > 1 ? 'the replicas that fail' : 'the one replica that fails'}`,
      risk: 'disruptive',
      actions,
      steps,
    },
  ];
}
