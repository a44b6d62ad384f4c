import type { Command, ProposedFix } from '../engine/index.ts';
import { controllerRefOf, type Workload } from '../k8s/workload.ts';
import { isActive } from '../k8s/pods.ts';
import { kubectl, kubectlOn } from './commands.ts';
import { byHand } from './fixes.ts';

function rollsOut({ controller }: Workload): boolean {
  if (controller?.kind === 'Deployment') return !controller.spec?.paused;
  const isRolled = controller?.kind === 'StatefulSet' || controller?.kind === 'DaemonSet';
  return isRolled && controller.spec?.updateStrategy?.type !== 'OnDelete';
}

/** Replaces a workload's pods. None for a pod that nothing would bring back. */
export function restartPods(workload: Workload): Command[] {
  if (rollsOut(workload)) return [kubectlOn(workload.ref, 'rollout restart')];
  const names = workload.pods.filter((pod) => isActive(pod) && controllerRefOf(pod)).map((pod) => pod.metadata.name);
  return names.length > 0 ? [kubectl(workload.ref.namespace, 'delete', 'pod', ...names)] : [];
}

export function restart(workload: Workload, summary: string): ProposedFix {
  const commands = restartPods(workload);
  if (commands.length === 0) return byHand(summary, 'No controller owns this pod: delete it and create it again');
  return { summary, risk: 'disruptive', commands, target: workload.ref };
}
