import { byHand } from '../../actions/index.ts';
import { defineCheck, type Fault, fromObject, type ObjectChange, typeAndName, View } from '../../engine/index.ts';
import { HorizontalPodAutoscaler } from '../../k8s/kinds/index.ts';
import { desiredPods, isController } from '../../k8s/workload.ts';
import { count } from '../../text/index.ts';
import { objectChanges } from './lib/subject.ts';

function judge(view: View, { target, before, after, losesReplicas }: ObjectChange): Fault[] {
  const [from = 0, to = 0] = [before, after].map((each) => (isController(each) ? desiredPods(each) : undefined));
  // None at all is a way to switch an autoscaler off.
  if (to >= from || to === 0) return [];
  const autoscaler = view
    .held(HorizontalPodAutoscaler, { namespace: target.namespace })
    .find(({ spec }) => spec?.scaleTargetRef.kind === target.kind && spec.scaleTargetRef.name === target.name);
  if (!autoscaler && !losesReplicas) return [];
  const forget = `First take replicas out of the last manifest: kubectl apply edit-last-applied ${typeAndName(target)}`;
  return [
    {
      object: target,
      severity: 'warning',
      confidence: 'confirmed',
      summary: `It would fall from ${count(from, 'pod')} to ${to}${autoscaler ? `, until autoscaler ${autoscaler.metadata.name} adds them again` : ''}`,
      evidence: [
        fromObject(
          losesReplicas
            ? 'the last manifest had replicas and this one has none, which means 1'
            : `the manifest sets replicas to ${to}`,
        ),
      ],
      fixes: [
        byHand(
          autoscaler ? 'Leave replicas to the autoscaler' : 'Keep replicas in the manifest',
          ...(autoscaler ? [forget] : []),
        ),
      ],
    },
  ];
}

export const replicasReset = defineCheck({
  id: 'forecast-replicas-reset',
  title: 'An apply would take away replicas that it does not mean to',
  explanation: `The manifest sets fewer replicas than an autoscaler has chosen, or drops the field, which then goes back to 1. Fewer
    replicas that are written for a workload with no autoscaler are meant.`,
  subject: objectChanges,
  aspect: 'upkeep',
  run: (view, { objects, isMade }) =>
    view.each(isMade ? objects : [], (change) => (change.refusal ? [] : judge(view, change))).flat(),
});
