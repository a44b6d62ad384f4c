import { about } from '../../advice.ts';
import type { Diagnosis } from '../../diagnosis.ts';
import { remember, type Rule, type Sighting, type Watcher } from '../../rule.ts';
import type { Fact } from './affinity-fact.ts';
import { flaggedWithoutTerms, withoutTerms } from '../log-affinity-flagged-without-terms.ts';
import { affinityUnmet, unmet } from '../log-affinity-unmet.ts';

// Checkers built on differential Datalog log changes, not state: `Relation{.field = "value"} +1`, later `-1`.

const MAX_FACTS = 5000;
const CHANGE =
  /\b(?<relation>[A-Z]\w{0,60})\{\.\w{1,40} = "(?<pod>[a-z\d][\w./-]{0,316})"(?<rest>.{0,300}?)\}:? (?<change>[+-]\d{1,6})\b/;

class ChangeWatcher implements Watcher<'change'> {
  readonly #facts = new Map<string, Fact>();

  see(_event: 'change', { names: { relation = '', pod = '', rest = '', change }, quote }: Sighting): boolean {
    if (!/Affinity(?:Violat|Term)|OnNode$/.test(relation)) return false;
    const key = `${relation} ${pod} ${rest}`;
    const weight = (this.#facts.get(key)?.weight ?? 0) + Number(change);
    if (weight === 0) this.#facts.delete(key);
    else remember(this.#facts, key, { relation, pod, rest, weight, quote: { ...quote, cue: relation } }, MAX_FACTS);
    return true;
  }

  conclude(): Diagnosis[] {
    const byPod = new Map<string, Fact[]>();
    for (const fact of this.#facts.values()) {
      if (fact.weight > 0) byPod.set(fact.pod, [...(byPod.get(fact.pod) ?? []), fact]);
    }
    return [...byPod].flatMap(([pod, facts]) =>
      facts
        .filter(({ relation }) => relation.includes('Violat'))
        .map((fact) => ({
          ...{ severity: 'error' as const, confidence: 'likely' as const, names: { pod }, quote: fact.quote },
          ...about('Pod', pod),
          ...(withoutTerms(fact, facts) ?? unmet(fact, facts)),
        })),
    );
  }
}

export const affinityChanges: Rule<'change'> = {
  explanations: [affinityUnmet, flaggedWithoutTerms],
  signs: { change: ['} +1', '} -1', '}: +', '}: -'].map((cue) => [cue, CHANGE]) },
  watch: () => new ChangeWatcher(),
};
