import { defineCheck, type Aspect, type Check, type Fault, type Subject } from './check.ts';
import type { Explanation } from './report.ts';
import { memoized, type View } from './view.ts';

/** A fault of what was examined, unless it names another object. */
export type Verdict = Omit<Fault, 'object' | 'severity'> & Partial<Pick<Fault, 'object'>>;

/** One of several reasons for the same symptom. */
export interface ReasonFor<Case> extends Explanation {
  judge(view: View, facts: Case): Verdict | undefined;
}

interface Symptom<Item, Case> {
  subject: Subject<Item>;
  aspect: Aspect;
  /** What the reasons go by; undefined where the item does not show the symptom. */
  caseOf: (view: View, item: Item) => Case | undefined;
  faultOf: (view: View, facts: Case, verdict: Verdict) => Fault;
}

/** Makes a check of each reason. Only the first that holds reports, so that one symptom is one finding. */
export function firstThatHolds<Item, Case>(
  reasons: readonly ReasonFor<Case>[],
  { subject, aspect, caseOf, faultOf }: Symptom<Item, Case>,
) {
  const judge = memoized((view, item: Item) => {
    const facts = caseOf(view, item);
    if (facts === undefined) return undefined;
    for (const reason of reasons) {
      const verdict = reason.judge(view, facts);
      if (verdict) return { id: reason.id, fault: faultOf(view, facts, verdict) };
    }
    return undefined;
  });
  const checks: readonly Check[] = reasons.map(({ id, title, explanation }) =>
    defineCheck({
      id,
      title,
      explanation,
      subject,
      aspect,
      *run(view, item) {
        const judged = judge(view, item);
        if (judged?.id === id) yield judged.fault;
      },
    }),
  );
  return { checks, faultIn: (view: View, item: Item) => judge(view, item)?.fault };
}
