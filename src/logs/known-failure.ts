import type { Explanation } from '../engine/index.ts';
import { formatDuration, MINUTE, SECOND } from '../text/index.ts';
import type { Advice, Diagnosis, Names, Quote } from './diagnosis.ts';
import { Repeats, secondsAfter, wentOn, type Ending } from './ending.ts';
import { shapeOf } from './line-facts.ts';
import { remember, type Rule, type Sighting, type Sign, type Watcher } from './rule.ts';

export interface Seen {
  quote: Quote;
  count: number;
  /** The names of each different line that was counted. */
  variants: Names[];
  /** In the order that they were last seen. */
  clues: Pick<Sighting, 'names' | 'quote'>[];
  ending: Ending;
}

/** An entry in the table of known failures. Unless its advice says otherwise, it is a confirmed error. */
export interface KnownFailure extends Explanation {
  signs: readonly Sign[];
  /** Completes the names from the rest of the line, or turns the line down. */
  refine?: (names: Names, text: string) => Names | undefined;
  /** The names that tell one such fault from another; by default, all. */
  identity?: readonly string[];
  /** The program repeats it while it lasts, so it is over once the log goes on without it. */
  repeats?: true;
  /** Each new one means that those before it are over. */
  latestOnly?: true;
  /** Lines that say it is over. Where they give a name, it must be the failure's. */
  recovery?: readonly Sign[];
  recovers?: (failure: Names, recovery: Sighting) => boolean;
  /** Other lines that the advice draws on, from anywhere in the log. */
  clues?: readonly Sign[];
  /** A symptom yields to any other failure after it, or up to this many lines before it. */
  symptomWithin?: number;
  advise(names: Names, seen: Seen): Advice;
}

interface Case {
  names: Names;
  variants: Map<string, Names>;
  repeats: Repeats;
  recoveredAt?: number;
  relapses: number;
}

const MAX_CASES = 25;
const MAX_VARIANTS = 20;
const MAX_CLUES = 200;
/** A failure that came back this often after a "recovery" is not fixed by the next one. */
const MAX_RELAPSES = 2;

const keyOf = (names: Names): string => Object.values(names).join('\n');

const agree = (failure: Names, { names }: Sighting): boolean =>
  Object.entries(names).every(([key, value]) => !value || !failure[key] || failure[key] === value);

/** Said once and never taken back, it may still hold. But a program that then ran on for long is not down. */
function aged(diagnosis: Diagnosis, repeats: Repeats, ending: Ending): Diagnosis {
  const quiet = (secondsAfter(ending, repeats.last) ?? 0) * SECOND;
  if (diagnosis.severity !== 'error' || quiet < 10 * MINUTE || !wentOn(ending, repeats)) return diagnosis;
  const reason = `The log goes on for ${formatDuration(quiet)} without it, but never says that it is fixed.`;
  return { ...diagnosis, severity: 'warning', confidence: 'likely', reasons: [...(diagnosis.reasons ?? []), reason] };
}

type Event = 'failure' | 'recovery' | 'clue';

class FailureWatcher implements Watcher<Event> {
  readonly #failure: KnownFailure;
  readonly #cases = new Map<string, Case>();
  readonly #clues = new Map<string, Seen['clues'][number]>();

  constructor(failure: KnownFailure) {
    this.#failure = failure;
  }

  see(event: Event, sighting: Sighting): boolean {
    if (event === 'failure') return this.#count(sighting);
    const { names, quote } = sighting;
    if (event === 'clue') {
      const key = Object.entries(names).join('\n');
      this.#clues.delete(key);
      remember(this.#clues, key, { names, quote }, MAX_CLUES);
      return false;
    }
    for (const known of this.#cases.values()) {
      if (known.recoveredAt || known.relapses >= MAX_RELAPSES) continue;
      if ((this.#failure.recovers ?? agree)(known.names, sighting)) known.recoveredAt = quote.number;
    }
    return false;
  }

  #count(sighting: Sighting): boolean {
    const { refine, identity, latestOnly, symptomWithin } = this.#failure;
    const names = this.#namesBeforeCut(sighting) ?? (refine ? refine(sighting.names, sighting.text) : sighting.names);
    if (!names) return false;
    const key = identity ? identity.map((name) => names[name]).join('\n') : keyOf(names);
    let known = this.#cases.get(key);
    if (known) {
      known.names = names;
      known.repeats.add(sighting.quote);
      if (known.recoveredAt) known.relapses++;
      known.recoveredAt = undefined;
    } else {
      if (latestOnly) this.#cases.clear();
      if (this.#cases.size >= MAX_CASES) this.#forgetStalest();
      known = { names, variants: new Map(), repeats: new Repeats(sighting.quote), relapses: 0 };
      this.#cases.set(key, known);
    }
    if (identity) remember(known.variants, keyOf(names), names, MAX_VARIANTS);
    return symptomWithin === undefined;
  }

  /** Half a line gives half a name. If it begins as an earlier line does, it is a repeat of that one. */
  #namesBeforeCut({ cut, quote, names }: Sighting): Names | undefined {
    if (!cut) return undefined;
    const whole = Object.values(names).filter((name) => name && !quote.text.endsWith(name));
    return [...this.#cases.values()].findLast(({ repeats: { last } }) => {
      const longer = last.text.length > quote.text.length && shapeOf(last.text).startsWith(shapeOf(quote.text));
      return longer && whole.every((name = '') => last.text.includes(name));
    })?.names;
  }

  #forgetStalest(): void {
    const stalest = [...this.#cases].reduce((a, b) => (a[1].repeats.last.number < b[1].repeats.last.number ? a : b));
    this.#cases.delete(stalest[0]);
  }

  conclude(ending: Ending): Diagnosis[] {
    const failure = this.#failure;
    return [...this.#cases.values()].map(({ names, variants, repeats, recoveredAt }) => {
      const { quote, count } = repeats;
      const seen = { quote, count, variants: [...variants.values()], clues: [...this.#clues.values()], ending };
      const diagnosis: Diagnosis = {
        ...{ id: failure.id, severity: 'error', confidence: 'confirmed', names, quote },
        ...failure.advise(names, seen),
      };
      if (failure.symptomWithin !== undefined) diagnosis.explainedFrom = quote.number - failure.symptomWithin;
      if (recoveredAt) diagnosis.over = `line ${recoveredAt} shows that it recovered`;
      else if (failure.repeats && wentOn(ending, repeats)) diagnosis.over ??= 'the log goes on without it';
      return failure.repeats ? diagnosis : aged(diagnosis, repeats, ending);
    });
  }
}

export function ruleFor(failure: KnownFailure): Rule<Event> {
  const { id, title, explanation, signs, recovery = [], clues = [] } = failure;
  return {
    explanations: [{ id, title, explanation }],
    signs: { failure: signs, recovery, clue: clues },
    sequels: ['recovery'],
    watch: () => new FailureWatcher(failure),
  };
}
