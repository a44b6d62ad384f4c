// Reads `kubectl describe` by its keys alone: a paste often loses its indentation.

import { DAY, HOUR, MINUTE, SECOND, timestampOf } from '../../text/index.ts';

/** Stand for what a paste does not name. */
export const UNNAMED = { object: 'NAME', container: 'CONTAINER' };
export const IS_NAME = /^[a-z\d][\w.-]{0,252}$/i;

const KEYED = /^\s*([A-Za-z][\w ()/-]{0,40}):(?:\s+(.*))?$/;
const NOTHING = /^<(?:none|unset|nil|unknown)>$/;

/** The lines under each of some keys. Only a key's first use begins a field, so later ones stay where they are. */
export class DescribedFields {
  readonly #fields = new Map<string, string[]>();

  /** The `nested` keys also occur further in, so they count only until a line that is one of `sections`. */
  constructor(lines: readonly string[], keys: string, nested = '') {
    const [known, early] = [keys, nested].map((list) => new Set(list.split('|')));
    let open: string[] = [];
    for (const line of lines) {
      const [, key = '', value = ''] = KEYED.exec(line.trimEnd()) ?? [];
      const begins = key && (known?.has(key) || (early?.has(key) && !this.has('Containers', 'Init Containers')));
      if (begins && !this.#fields.has(key)) this.#fields.set(key, (open = [value]));
      else open.push(line.trim());
    }
  }

  has(...keys: string[]): boolean {
    return keys.some((key) => this.#fields.has(key));
  }

  /** What stands after the key, on its line. */
  text(key: string): string | undefined {
    const value = this.#fields.get(key)?.[0];
    return value && !NOTHING.test(value) ? value : undefined;
  }

  word(key: string): string | undefined {
    return this.text(key)?.split(/\s/)[0];
  }

  number(key: string): number | undefined {
    return numberIn(this.text(key));
  }

  time(key: string): string | undefined {
    return timeIn(this.text(key));
  }

  lines(key: string): string[] {
    return (this.#fields.get(key) ?? []).filter((line) => line && !NOTHING.test(line));
  }

  /** Lines of KEY=VALUE or KEY: VALUE. */
  pairs(key: string): Record<string, string> {
    const pairs = this.lines(key).map((line) => /^([a-z\d][\w./-]*)(?:=|:\s+)(.*)/.exec(line));
    return Object.fromEntries(pairs.flatMap((pair) => (pair ? [[pair[1] ?? '', pair[2] ?? '']] : [])));
  }
}

export function numberIn(text = ''): number | undefined {
  return /^-?\d{1,10}\b/.test(text) ? parseInt(text) : undefined;
}

export const portIn = (text = ''): number | string => (/^\d+$/.test(text) ? Number(text) : text);

export function timeIn(text = ''): string | undefined {
  // kubectl prints "no time" as the year 1.
  const ms = / 0001 /.test(text) ? NaN : Date.parse(text);
  return ms >= 0 && ms < Date.UTC(9999, 0) ? timestampOf(ms) : undefined;
}

export const AGE = String.raw`(?:\d{1,4}[ydhms]){1,3}|<unknown>|<invalid>`;
const UNITS: Partial<Record<string, number>> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY, y: 365 * DAY };

/** "3d4h" in milliseconds. */
export function ageIn(text = ''): number | undefined {
  const parts = [...text.matchAll(/(\d{1,4})([ydhms])/g)];
  if (parts.length === 0) return undefined;
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS[unit] ?? 0), 0);
}

/** "app=web,tier=front". Undefined where it has none, or also says what equality can't. */
export function labelsIn(text = ''): Record<string, string> | undefined {
  const pairs = text.split(',').map((pair) => /^([\w./-]+)=([\w.-]*)$/.exec(pair));
  if (pairs.includes(null)) return undefined;
  return Object.fromEntries(pairs.map((pair) => [pair?.[1] ?? '', pair?.[2] ?? '']));
}

/** Cuts lines into items, each begun by a "name:" that one of these keys follows. */
export function describedItems(lines: readonly string[], firstKey: RegExp): { name: string; lines: string[] }[] {
  const items: { name: string; lines: string[] }[] = [];
  for (const [at, line] of lines.entries()) {
    const name = /^([a-z\d][a-z\d.-]*):$/.exec(line)?.[1];
    if (name && firstKey.test(lines[at + 1] ?? '')) items.push({ name, lines: [] });
    else items.at(-1)?.lines.push(line);
  }
  return items;
}
