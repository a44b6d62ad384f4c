import type { Explanation } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import type { Advice } from '../diagnosis.ts';
import { subjectOf, type Fact } from './lib/affinity-fact.ts';

export const affinityUnmet: Explanation = {
  id: 'log-affinity-unmet',
  title: "A checker's log ends with a pod's affinity unmet",
  explanation:
    'The log lists changes, +1 and -1, and they are summed first: a violation that is retracted is no fault. One that stays keeps a pod without a node from being scheduled. A pod that already runs stays where it is, and is a warning.',
};

export function unmet({ relation, pod }: Fact, others: Fact[]): Advice & { id: string } {
  const subject = subjectOf(relation);
  const placement = others.findLast((fact) => fact.relation.endsWith('OnNode'));
  const node = placement && /"(.*)"/.exec(placement.rest)?.[1];
  return {
    id: affinityUnmet.id,
    severity: node ? 'warning' : 'error',
    summary: node
      ? `Pod ${pod} runs on ${node}, but its ${subject} is no longer met`
      : `Pod ${pod} has unmet ${subject}${placement ? ' and no node' : ''}`,
    support: placement && [placement.quote],
    reasons: ['With all +1 and -1 changes summed, this violation is never retracted.'],
    fixes: [byHand(`Provide the pods or nodes that its ${subject} asks for, or make the rule a preference`)],
  };
}
