import type { Explanation } from '../engine/index.ts';
import type { Diagnosis, Names, Quote } from './diagnosis.ts';
import type { Ending } from './ending.ts';

/**
 * A kind of line. The cue is four or more characters of plain text, found in any letter case; the pattern runs only on lines that hold it, and only
 * on the text around it. Its named groups are the names that the line gives.
 */
export type Sign = readonly [cue: string, pattern?: RegExp];

export interface Sighting {
  names: Names;
  /** The text around the cue, without the escapes of JSON and logfmt. */
  text: string;
  quote: Quote;
  /** The log ends in the middle of this line, or at least without a line break. */
  cut: boolean;
}

export interface Watcher<Event extends string = string> {
  /** Returning true keeps the line from all later rules. */
  see(event: Event, sighting: Sighting): boolean;
  conclude(ending: Ending): Diagnosis[];
  /** Why a failure on this line, found by another rule, is no fault. */
  excuse?(lineNumber: number): string | undefined;
}

export interface Rule<Event extends string = string> {
  explanations: Explanation[];
  signs: Record<Event, readonly Sign[]>;
  /** Events that mean nothing until another has been seen. */
  sequels?: readonly Event[];
  watch(): Watcher<Event>;
}

/** A pattern that ignores case, built from the pieces below. */
export function re(source: TemplateStringsArray, ...pieces: string[]): RegExp {
  return new RegExp(String.raw(source, ...pieces), 'i');
}

// Names go into commands, so none may begin with a dash.
const NAME = String.raw`[a-z\d](?:[\w.-]{0,251}[a-z\d])?`;

export const named = (group: string): string => `(?<${group}>${NAME})`;
/** "shop/web" */
export const qualified = (group: string): string => `(?<${group}>${NAME}/${NAME})`;
export const HOST = String.raw`(?<host>\[[\da-f:.]{2,45}\]|${NAME})`;
export const PORT = String.raw`(?<port>\d{1,5})`;
export const ADDRESS = `${HOST}:${PORT}`;
export const GAP = '.{0,200}?';
/** What stands between a key and its value in logfmt, JSON and klog. */
export const IS = '"?[=:] ?"?';

/** Reads one key of a structured line, wherever it stands. */
export function field(key: string): (text: string) => string | undefined {
  const pattern = re`\b(?:${key})${IS}(${NAME}(?:/${NAME})?)`;
  return (text) => pattern.exec(text)?.[1];
}

/** Makes room in a bounded map by forgetting its oldest key. */
export function remember<Value>(map: Map<string, Value>, key: string, value: Value, limit: number): void {
  if (map.size >= limit && !map.has(key)) map.delete(map.keys().next().value ?? '');
  map.set(key, value);
}
