import { availabilityOf, Cluster, defineCheck, ref, refOf } from '../../engine/index.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { byHand, kubectlOn } from '../../fixes/index.ts';
import { claimNamesOf } from '../../k8s/claims.ts';
import { PersistentVolumeClaim } from '../../k8s/kinds/index.ts';
import { clip } from '../../text/index.ts';
import { refusalFault } from './lib/fault.ts';
import { verdictsOn } from './lib/verdict.ts';

export const refused = defineCheck({
  id: 'scheduling-refused',
  title: 'The scheduler refuses a pod for another reason',
  explanation:
    'The pod is unschedulable for a reason that is not worked out from state: a limit on attached volumes, storage ' +
    "capacity, a ResourceClaim, a scheduler's own plugin, or a cluster with no nodes. The finding quotes the scheduler.",
  subject: workloads,
  aspect: 'availability',
  *run(view, workload) {
    for (const verdict of verdictsOn(view, workload)) {
      if (verdict.basis !== 'message' || verdict.stage) continue;
      const { pod, condition, reasons } = verdict;
      const message = condition?.message ?? '';
      if (message.startsWith('no nodes available')) {
        yield refusalFault(view, verdict, {
          object: ref(Cluster, undefined, view.context),
          summary: 'The cluster has no nodes',
          fixes: [byHand('Add a node, or find out why the nodes do not join')],
        });
        continue;
      }
      const claims = claimNamesOf(pod).map((name) => ref(PersistentVolumeClaim, pod.metadata.namespace, name));
      const commands = [kubectlOn(refOf(pod), 'describe')];
      yield refusalFault(view, verdict, {
        summary: `The scheduler refuses the pod: ${clip(reasons[0]?.text ?? message.replace(/\.$/, ''), 120) || 'it gives no reason'}`,
        fixes: [{ summary: "Read the scheduler's events", risk: 'safe', commands }],
        dependsOn: claims.map(availabilityOf),
      });
    }
  },
});
