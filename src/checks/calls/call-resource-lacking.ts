import { defineCheck, fromObject } from '../../engine/index.ts';
import { editSpec, sourceOf } from '../../fixes/index.ts';
import { OWN_LACKS } from '../../logs/calls/sight.ts';
import { uncapitalised } from '../../text/index.ts';
import { failingCall, sinceRollout } from './lib/failing-call.ts';

export const resourceLacking = defineCheck({
  id: 'call-resource-lacking',
  title: 'A Ready pod keeps failing for lack of something of its own',
  explanation: `Its log keeps saying that its disk is full or read-only, that its heap is used up, or that it has no token that the
    API server accepts. Its probes pass all the same, so Kubernetes does not restart it.`,
  subject: failingCall,
  aspect: 'calls',
  run(view, call) {
    const { complaint, workload, container, pod } = call;
    const quote = { number: 0, text: complaint.line, cue: '' };
    const seen = { quote, count: complaint.count, variants: [], clues: [], ending: { head: [], tail: [] } };
    const advice = OWN_LACKS.find(({ id }) => id === complaint.id)?.advise(complaint.names, seen);
    if (!advice) return undefined;
    const lacksToken =
      complaint.id === 'log-token-not-mounted' &&
      !container.volumeMounts?.some(({ mountPath }) => mountPath.endsWith('/serviceaccount'));
    return sinceRollout(view, call, workload, {
      object: sourceOf(workload),
      key: complaint.id,
      severity: complaint.isMild && !lacksToken ? 'info' : 'error',
      confidence: lacksToken ? 'confirmed' : 'likely',
      summary: `Container ${container.name} is Ready, but ${uncapitalised(advice.summary)}`,
      evidence: lacksToken ? [fromObject(`${pod.metadata.name} has no volume for the token`)] : [],
      fixes: lacksToken
        ? [editSpec(workload, 'Set automountServiceAccountToken to true', { automountServiceAccountToken: true })]
        : advice.fixes,
    });
  },
});
