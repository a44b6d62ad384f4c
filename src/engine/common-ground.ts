// Finds what sets apart objects that fail alike: a place that the working ones are not in, or a moment.
import { count, formatDuration, listOf, MINUTE } from '../text/index.ts';
import { compareText, groupBy, unique } from './collections.ts';
import type { Ref } from './ref.ts';
import type { View } from './view.ts';

/** Something that a cause may be tied to. Read as words: "in pool" "workers". */
export interface Trait {
  name: string;
  value: string;
  /** Where it is an object of the cluster, such as a node. */
  object?: Ref;
}

export interface Traits {
  /** Those that all that fails of this object has, the narrowest first. */
  ofFailing(view: View, object: Ref): Trait[];
  /** Those of each thing like it that works, which `noun` names: "ready pod". */
  ofWorking(view: View, like: Ref): { noun: string; each: Trait[][] };
}

export interface Case {
  traits: Trait[];
  /** When it broke, having worked before. */
  onset: number | undefined;
}

export interface Group<T> {
  cases: T[];
  trait?: Trait;
  /** What they share, and what the unaffected have instead. */
  facts: string[];
}

type Working = ReturnType<Traits['ofWorking']>;

/** Two that fail alike may well be chance. */
export const MANY = 3;

export const traitText = ({ name, value }: Trait) => `${name} ${value}`;

/** Whether more of those that have the trait fail than work, while some work without it. */
function isTelling(failing: number, holders: number, { each }: Working): boolean {
  return failing > holders && each.length > holders;
}

function contrast(trait: Trait, failing: number, holders: number, { noun, each }: Working): string[] {
  const values = each.flatMap((traits) => traits.filter(({ name }) => name === trait.name).map(({ value }) => value));
  const others = unique(values.filter((value) => value !== trait.value)).sort(compareText);
  const working = `the ${count(each.length, noun)} ${each.length === 1 ? 'is' : 'are'}`;
  const unaffected =
    holders > 0
      ? `so ${holders === 1 ? 'is' : 'are'} only ${holders} of the ${count(each.length, noun)}`
      : `${working} not${others.length > 0 ? `, but ${trait.name} ${listOf(others, 3, 'or')}` : ''}`;
  return [`all ${failing} are ${traitText(trait)}; ${unaffected}`];
}

/** Groups by the telling traits, the one that most have first. No case is in two groups. */
function byTrait<T extends Case>(cases: readonly T[], working: Working): Group<T>[] {
  const holders = groupBy(working.each.flat(), traitText);
  const pairs = cases.flatMap((one) => one.traits.map((trait) => ({ one, trait })));
  const candidates = [...groupBy(pairs, ({ trait }) => traitText(trait))]
    .map(([text, having]) => ({ having, held: holders.get(text)?.length ?? 0 }))
    .sort((a, b) => b.having.length - a.having.length || a.held - b.held);
  const taken = new Set<T>();
  return candidates.flatMap(({ having, held }) => {
    const [{ trait }] = having;
    const free = having.map(({ one }) => one).filter((one) => !taken.has(one));
    if (free.length < MANY || !isTelling(free.length, held, working)) return [];
    for (const one of free) taken.add(one);
    return { cases: free, trait, facts: contrast(trait, free.length, held, working) };
  });
}

function moment(cases: readonly Case[]): string[] {
  const onsets = cases.flatMap(({ onset }) => onset ?? []).sort((a, b) => a - b);
  const span = (onsets.at(-1) ?? 0) - (onsets[0] ?? 0);
  if (onsets.length < cases.length || span > MINUTE) return [];
  return [`all ${cases.length} began to fail ${span === 0 ? 'in the same second' : `within ${formatDuration(span)}`}`];
}

function byMoment<T extends Case>(cases: readonly T[]): Group<T>[] {
  const runs: T[][] = [];
  const timed = cases.filter(({ onset }) => onset !== undefined);
  for (const one of timed.sort((a, b) => (a.onset ?? 0) - (b.onset ?? 0))) {
    const run = runs.at(-1);
    if (run && (one.onset ?? 0) - (run[0]?.onset ?? 0) <= MINUTE) run.push(one);
    else runs.push([one]);
  }
  return runs.filter(({ length }) => length >= MANY).map((run) => ({ cases: run, facts: [] }));
}

const withMoment = <T extends Case>(group: Group<T>) => ({ ...group, facts: [...group.facts, ...moment(group.cases)] });

/** Those among the cases that are no chance. */
export function groupsAmong<T extends Case>(cases: readonly T[], working: Working): Group<T>[] {
  const placed = byTrait(cases, working);
  const taken = new Set(placed.flatMap((group) => group.cases));
  return [...placed, ...byMoment(cases.filter((one) => !taken.has(one)))].map(withMoment);
}

/** Describes cases that are known to have one cause. */
export function asGroup<T extends Case>(cases: T[], working: Working): Group<T> {
  const [widest] = byTrait(cases, working);
  return withMoment(widest?.cases.length === cases.length ? widest : { cases, facts: [] });
}
