import { defineCheck, fromObject, type ProposedFix } from '../../engine/index.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { conditionOf } from '../../k8s/kinds/index.ts';
import { progressOf } from '../../k8s/rollout-progress.ts';
import type { Workload } from '../../k8s/workload.ts';
import { count, MINUTE } from '../../text/index.ts';

export function resume({ ref }: Workload): ProposedFix {
  const actions = [{ type: 'resume' as const, target: ref }];
  return { summary: 'Resume the rollout', risk: 'disruptive', actions, change: 'set paused to false' };
}

export const rolloutPaused = defineCheck({
  id: 'workload-rollout-paused',
  title: 'A paused Deployment has changes that are not rolled out',
  explanation:
    'While a Deployment is paused, changes to its template reach no pod, and neither does an undo. A paused Deployment whose pods are all up to date is no fault.',
  subject: workloads,
  aspect: 'upkeep',
  *run(_view, workload) {
    const { controller, ref } = workload;
    const progress = progressOf(workload);
    if (controller?.kind !== 'Deployment' || !controller.spec?.paused || !progress?.observed) return;
    if (progress.rolledOut || progress.desired === 0 || progress.existing < progress.desired) return;
    yield {
      object: ref,
      severity: 'warning',
      confidence: 'confirmed',
      summary: `It is paused, so its latest change has reached ${progress.updated} of ${count(progress.desired, 'pod')}`,
      evidence: [
        fromObject(`paused is true; ${count(progress.existing - progress.updated, 'pod')} of an older template`),
      ],
      fixes: [resume(workload)],
      grace: { since: conditionOf(controller, 'Progressing')?.lastTransitionTime, ms: MINUTE },
    };
  },
});
