import { byHand, kubectl } from '../../actions/index.ts';
import { defineCheck, refOf } from '../../engine/index.ts';
import { conditionEvidence, pressuresOn } from '../../facts/nodes/state.ts';
import { nodes } from '../../facts/subjects/nodes.ts';

const SHORTAGES: Record<string, [resource: string, ...steps: string[]]> = {
  DiskPressure: [
    'disk space',
    'On the machine, find what fills it with `df -h` and `df -i`; `crictl rmi --prune` removes unused images',
    'Give pods that write much a limit of ephemeral-storage, or enlarge the disk',
  ],
  MemoryPressure: [
    'memory',
    'Find the pods that use far more memory than they request, and raise their requests or set limits',
  ],
  PIDPressure: ['process IDs', "Find the pod that leaks processes or threads, and set the kubelet's podPidsLimit"],
};

export const nodeUnderPressure = defineCheck({
  id: 'node-under-pressure',
  title: 'A node is short of disk space, memory or process IDs',
  explanation:
    'Under pressure the kubelet evicts pods, and the node is tainted against new ones. It is a warning until a workload is down ' +
    'because of it. The condition clears about five minutes after the shortage ends.',
  subject: nodes,
  aspect: 'availability',
  *run(view, node) {
    const object = refOf(node);
    for (const pressure of pressuresOn(node)) {
      const [resource = '', ...steps] = SHORTAGES[pressure.type ?? ''] ?? [];
      yield {
        object,
        key: pressure.type,
        severity: 'warning',
        confidence: 'confirmed',
        summary: `It is short of ${resource}, so it evicts pods and turns new ones away`,
        evidence: [conditionEvidence(view, pressure)],
        fixes: [
          byHand(`Free ${resource} on the node`, ...steps),
          {
            summary: 'See what runs there',
            actions: [kubectl(undefined, 'describe', 'node', object.name)],
          },
        ],
      };
    }
  },
});
