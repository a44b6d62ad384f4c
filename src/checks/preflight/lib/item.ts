import type { Dependency, Explanation, Fault, View } from '../../../engine/index.ts';
import { Namespace } from '../../../k8s/kinds/index.ts';
import type { Verdict } from '../../helm/lib/hops.ts';
import type { Requirements } from './requirements.ts';

export interface Judgement {
  /** Its line of the report. */
  verdict: Verdict;
  fault?: Fault;
  /** What other areas' checks should look at. */
  follow?: Dependency[];
}

/** One line of the preflight list. */
export interface Item {
  label: string;
  /** The finding that it may give. */
  finding?: Explanation;
  /** Undefined leaves the line out. */
  judge(view: View, requirements: Requirements): Judgement | undefined;
}

/** Where trials are made: the install's namespace, unless it has yet to be created. */
export function trialNamespace(view: View, { namespace }: Requirements): string {
  return view.optional(() => !view.get(Namespace, undefined, namespace)) ? 'default' : namespace;
}

export function passed(text: string): Judgement {
  return { verdict: ['ok', text] };
}

export function untested(text: string): Judgement {
  return { verdict: ['untested', text] };
}

export function failed(text: string, fault: Fault): Judgement {
  return { verdict: [fault.severity === 'error' ? 'failed' : 'warning', text], fault };
}
