import { indexBy } from './collections.ts';

export type Labels = Readonly<Record<string, string>>;

export interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: Requirement[];
}

/** Label keys are cluster text: "constructor" must not find the prototype's. */
export function labelValue(labels: Labels | undefined, key: string): string | undefined {
  return labels && Object.hasOwn(labels, key) ? labels[key] : undefined;
}

export function hasLabels(labels: Labels | undefined, wanted: Labels | undefined): boolean {
  for (const key in wanted) if (labels?.[key] !== wanted[key]) return false;
  return true;
}

export function meetsRequirement(labels: Labels | undefined, { key, operator, values = [] }: Requirement): boolean {
  const value = labelValue(labels, key);
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
      return /^[-+]?\d+$/.test(value ?? '') && Number(value) > Number(values[0]);
    case 'Lt':
      return /^[-+]?\d+$/.test(value ?? '') && Number(value) < Number(values[0]);
    default:
      return false;
  }
}

/** An absent selector matches nothing; an empty one, everything. */
export function matchesSelector(labels: Labels | undefined, selector: LabelSelector | undefined): boolean {
  if (!selector || !hasLabels(labels, selector.matchLabels)) return false;
  return (selector.matchExpressions ?? []).every((requirement) => meetsRequirement(labels, requirement));
}

/** "app=web,tier=front" */
export function formatLabels(labels: Labels | undefined): string {
  return Object.entries(labels ?? {})
    .map(([key, value]) => `${key}=${value}`)
    .sort()
    .join(',');
}

export function formatRequirement({ key, operator, values = [] }: Requirement): string {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  if (operator === 'Gt' || operator === 'Lt') return `${key}${operator === 'Gt' ? '>' : '<'}${values.join()}`;
  return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
}

/** As `kubectl -l` takes it; empty for a selector that matches everything. */
export function formatSelector(selector: LabelSelector | undefined): string {
  const expressions = (selector?.matchExpressions ?? []).map(formatRequirement);
  return [formatLabels(selector?.matchLabels), ...expressions].filter(Boolean).join(',');
}

function parseRequirement(text: string): Requirement | undefined {
  const [, not, key, rest = ''] = /^(!?)\s*(\w[\w./-]*)\s*(.*)$/.exec(text.trim()) ?? [];
  if (!key) return undefined;
  if (!rest) return { key, operator: not ? 'DoesNotExist' : 'Exists' };
  if (not) return undefined;
  const [, sign, value = ''] = /^(==?|!=|<|>)\s*([\w.-]*)$/.exec(rest) ?? [];
  if (sign) return { key, operator: { '!=': 'NotIn', '<': 'Lt', '>': 'Gt' }[sign] ?? 'In', values: [value] };
  const [, word, set = ''] = /^(in|notin)\s*\(([\w.,\s-]*)\)$/.exec(rest) ?? [];
  if (!word) return undefined;
  return { key, operator: word === 'in' ? 'In' : 'NotIn', values: set.split(',').map((item) => item.trim()) };
}

/** Reads kubectl's `-l` syntax. */
export function parseSelector(text: string): LabelSelector | undefined {
  const requirements = text.split(/,(?![^(]*\))/).map(parseRequirement);
  return requirements.every((requirement) => requirement !== undefined)
    ? { matchExpressions: requirements }
    : undefined;
}

export const labelPairs = (labels: Labels = {}): string[] => Object.entries(labels).map((pair) => pair.join('='));

/** Finds the items that have all of some labels, by looking only at those with the rarest. */
export function labelIndex<T>(items: readonly T[], labelsOf: (item: T) => Labels | undefined): (wanted: Labels) => T[] {
  const byPair = indexBy(items, (item) => labelPairs(labelsOf(item)));
  return (wanted) => {
    const lists = labelPairs(wanted).map((pair): readonly T[] => byPair.get(pair) ?? []);
    const fewest = lists.reduce((a, b) => (b.length < a.length ? b : a), items);
    return fewest.filter((item) => hasLabels(labelsOf(item), wanted));
  };
}
