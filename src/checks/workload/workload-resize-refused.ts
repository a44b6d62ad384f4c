import { defineCheck, fromObject } from '../../engine/index.ts';
import { conditionEvidence } from '../../facts/node-state.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { byHand, quote, sourceOf } from '../../fixes/index.ts';
import { conditionOf, type Condition, type Pod } from '../../k8s/kinds/index.ts';
import { describePods } from '../../k8s/pods.ts';
import { MINUTE } from '../../text/index.ts';
import { livePods } from './lib/trouble.ts';

/** Before Kubernetes 1.33 a field of the status said this, with no message. */
function refusalOf(pod: Pod): Condition | undefined {
  const standing = ['PodResizePending', 'PodResizeInProgress'].map((type) => conditionOf(pod, type));
  const refusal = standing.find(
    (each) => each?.status === 'True' && /^(?:Infeasible|Deferred|Error)$/.test(each.reason ?? ''),
  );
  return (
    refusal ??
    (pod.status?.resize === 'Infeasible' ? { type: 'Resize', status: 'refused', reason: 'Infeasible' } : undefined)
  );
}

export const resizeRefused = defineCheck({
  id: 'workload-resize-refused',
  title: 'A running pod was not given the CPU or memory that it was resized to',
  explanation:
    'The pod stays ready with its old resources, while its spec shows the new ones. The kubelet never retries an Infeasible resize. One that is Deferred or has met an error is a note for five minutes.',
  subject: workloads,
  aspect: 'upkeep',
  *run(view, workload) {
    const pods = livePods(view, workload).filter(refusalOf);
    const [pod] = pods;
    const refusal = pod && refusalOf(pod);
    if (!refusal) return;
    const { reason = '', message, lastTransitionTime } = refusal;
    const node = pod.spec?.nodeName ?? '';
    yield {
      object: sourceOf(workload),
      severity: 'warning',
      confidence: 'confirmed',
      summary: `The resize of ${describePods(pods)} is not applied (${reason})${message ? `: ${quote(message)}` : ''}`,
      evidence: [
        conditionEvidence(view, refusal),
        fromObject(`it runs on ${node} with the resources that it had before`),
      ],
      fixes: [
        reason === 'Error'
          ? byHand('Fix what the condition names, or resize the pod back')
          : byHand(
              `Resize the pod to what ${node} has room for`,
              'Or set the new resources in its template, so that a new pod goes to a node that has room',
            ),
      ],
      ...(reason !== 'Infeasible' && { grace: { since: lastTransitionTime, ms: 5 * MINUTE } }),
    };
  },
});
