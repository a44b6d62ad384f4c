import { getOrAdd, groupBy, isDefined, labelValue, matchesSelector, unique } from '../../engine/index.ts';
import type { Labels, LabelSelector, Requirement } from '../../engine/index.ts';

/** A selector as one list, with each label as an `In` of one value. */
export function requirementsOf(selector: LabelSelector | undefined): Requirement[] {
  return [
    ...Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => ({ key, operator: 'In', values: [value] })),
    ...(selector?.matchExpressions ?? []),
  ];
}

/** Finds what a selector matches without looking at every item. */
export class LabelIndex<Item> {
  readonly #items: readonly Item[];
  readonly #labelsOf: (item: Item) => Labels | undefined;
  readonly #byKey = new Map<string, Map<string | undefined, Item[]>>();
  readonly #values = new Map<string, string[]>();
  readonly #answers = new Map<string, readonly Item[]>();

  constructor(items: readonly Item[], labelsOf: (item: Item) => Labels | undefined) {
    this.#items = items;
    this.#labelsOf = labelsOf;
  }

  /** The values that a label has. */
  values(key: string): readonly string[] {
    return getOrAdd(this.#values, key, () => [...this.#grouped(key).keys()].filter(isDefined));
  }

  select(selector: LabelSelector | undefined): readonly Item[] {
    if (!selector) return [];
    return getOrAdd(this.#answers, JSON.stringify(selector), () =>
      requirementsOf(selector)
        .filter(({ operator }) => operator === 'In')
        .map(({ key, values = [] }) => unique(values).flatMap((value) => this.#grouped(key).get(value) ?? []))
        .reduce<readonly Item[]>((a, b) => (a.length <= b.length ? a : b), this.#items)
        .filter((item) => matchesSelector(this.#labelsOf(item), selector)),
    );
  }

  #grouped(key: string): Map<string | undefined, Item[]> {
    return getOrAdd(this.#byKey, key, () => groupBy(this.#items, (item) => labelValue(this.#labelsOf(item), key)));
  }
}
