import { defineCheck, refOf } from '../../engine/index.ts';
import { conditionEvidence } from '../../facts/nodes/state.ts';
import { byHand } from '../../actions/index.ts';
import { MINUTE, quote } from '../../text/index.ts';
import { disruptionBudgets } from './disruption-budget-blocks-drain.ts';

export const budgetFailing = defineCheck({
  id: 'disruption-budget-failing',
  title: 'Kubernetes cannot work out a PodDisruptionBudget',
  explanation:
    'Its controller reports SyncFailed, and then refuses every eviction of its pods, so the next drain will hang. Most often the ' +
    "budget has maxUnavailable or a percentage, and selects pods whose owner has no scale, such as a Job's or a DaemonSet's.",
  subject: disruptionBudgets,
  aspect: 'upkeep',
  run(view, budget) {
    const failure = budget.status?.conditions?.find(({ reason }) => reason === 'SyncFailed');
    if (!failure) return undefined;
    return {
      object: refOf(budget),
      severity: 'warning',
      confidence: 'confirmed',
      summary: `It allows no eviction, because its controller fails${failure.message ? ` with ${quote(failure.message)}` : ''}`,
      evidence: [conditionEvidence(view, failure)],
      fixes: [byHand('Select only the pods of workloads that can be scaled, or give minAvailable as a whole number')],
      grace: { since: failure.lastTransitionTime, ms: 5 * MINUTE },
    };
  },
});
