import { defineCheck, isDefined, memoized } from '../../../engine/index.ts';
import type { Check, Explanation, Fault, View } from '../../../engine/index.ts';
import { workloads } from '../../../facts/subjects/workloads.ts';
import type { Workload } from '../../../k8s/workload.ts';

/** One of several explanations for the same sign, such as a container that keeps ending. */
export interface Rival<Sign> extends Explanation {
  /** Nothing where this is not the cause. */
  explain(view: View, workload: Workload, sign: Sign): Fault | Fault[] | undefined;
}

/** A check for each rival. The first that explains a sign reports it, so no sign is reported twice. */
export function rivalChecks<Sign>(
  signsOf: (view: View, workload: Workload) => Sign[],
  rivals: readonly Rival<Sign>[],
): Check[] {
  const verdicts = memoized((view, workload: Workload) => {
    const verdictOn = (sign: Sign) => {
      for (const rival of rivals) {
        const faults = [view.optional(() => rival.explain(view, workload, sign))].flat().filter(isDefined);
        if (faults.length > 0) return { rival, faults };
      }
      return undefined;
    };
    return view.each(signsOf(view, workload), verdictOn).filter(isDefined);
  });
  return rivals.map((rival) =>
    defineCheck({
      id: rival.id,
      title: rival.title,
      explanation: rival.explanation,
      subject: workloads,
      aspect: 'availability',
      run: (view, workload) => verdicts(view, workload).flatMap((each) => (each.rival === rival ? each.faults : [])),
    }),
  );
}
