import { sourceOf } from '../../actions/index.ts';
import { defineCheck, fromObject } from '../../engine/index.ts';
import { callersRecovered } from '../../facts/calls/troubled-callers.ts';
import { badNodeUnder } from '../../facts/calls/waits.ts';
import { fixForOwnLack, measuredLackBehind } from '../../facts/containers/own-lack.ts';
import { adviceForLine } from '../../signatures/match.ts';
import { isVague } from '../../signatures/signature.ts';
import { tokenNotMounted } from '../../signatures/topics/rights.ts';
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
    const { error, workload, container, pod } = call;
    const { signature, names, line } = error;
    if (signature?.stage !== 'own' || isVague(signature)) return undefined;
    if (error.isUnrepeated && callersRecovered(view, pod, error.span?.last ?? Infinity)) return undefined;
    const advice = adviceForLine(signature, names, line);
    const lacksToken =
      error.signature === tokenNotMounted &&
      !container.volumeMounts?.some(({ mountPath }) => mountPath.endsWith('/serviceaccount'));
    return sinceRollout(view, call, workload, {
      object: sourceOf(workload),
      key: signature.id,
      severity:
        error.isUnrepeated || (error.isMild && !lacksToken && !signature.lasts && !call.felt) ? 'info' : 'error',
      ...(error.isUnrepeated && { untilNeeded: { isHidden: true } }),
      confidence: lacksToken ? 'confirmed' : 'likely',
      summary: `Container ${container.name} is Ready, but ${uncapitalised(advice.summary)}`,
      evidence: lacksToken ? [fromObject(`${pod.metadata.name} has no volume for the token`)] : [],
      fixes: [fixForOwnLack(workload, container, error) ?? advice.fixes].flat(),
      dependsOn: [...measuredLackBehind(workload.ref, signature), ...badNodeUnder(call.odd?.failing)],
    });
  },
});
