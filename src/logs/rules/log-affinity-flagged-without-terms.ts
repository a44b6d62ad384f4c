import type { Explanation } from '../../engine/index.ts';
import type { Advice } from '../diagnosis.ts';
import { subjectOf, type Fact } from './lib/affinity-fact.ts';

export const flaggedWithoutTerms: Explanation = {
  id: 'log-affinity-flagged-without-terms',
  title: 'A checker flags a pod that has no affinity terms',
  explanation:
    'A pod with no terms cannot break them, so the flag is a mistake of the checker. Nothing needs to change.',
};

export function withoutTerms({ relation, pod }: Fact, others: Fact[]): (Advice & { id: string }) | undefined {
  const terms = others.filter((fact) => fact.relation.startsWith(relation.replace(/Violat\w*$/, 'Term')));
  if (terms.length === 0 || !terms.every(({ rest }) => rest.endsWith('= []'))) return undefined;
  return {
    id: flaggedWithoutTerms.id,
    severity: 'info',
    summary: `Pod ${pod} is flagged, but has no ${subjectOf(relation)} terms to break: the checker is wrong`,
    support: terms.map(({ quote }) => quote),
    fixes: [],
  };
}
