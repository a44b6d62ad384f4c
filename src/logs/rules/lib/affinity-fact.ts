import type { Quote } from '../../diagnosis.ts';

export interface Fact {
  relation: string;
  pod: string;
  /** The fields after the pod. */
  rest: string;
  weight: number;
  quote: Quote;
}

/** "PodAntiAffinityViolated" is about "pod anti-affinity". */
export const subjectOf = (relation: string): string =>
  relation
    .replace(/Violat\w*$/, '')
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase()
    .replace('anti ', 'anti-');
