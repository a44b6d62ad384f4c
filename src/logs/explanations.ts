import type { Explanation } from '../engine/index.ts';
import { rules } from './catalogue.ts';

export const logExplanations: readonly Explanation[] = rules.flatMap((rule) => rule.explanations);
