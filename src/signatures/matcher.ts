import { detach, unescaped } from '../text/index.ts';
import type { Names } from './advice.ts';
import { CueFinder } from './cue-finder.ts';
import { around } from './quote.ts';
import type { Sign } from './sequence.ts';

/** No pattern sees more of a line than this, which bounds the cost of the worst one. */
export const WINDOW = 2000;

/** What a visitor asked for. Its words are the visitor's, and not the program's. */
const REQUEST_TARGET = /(?<=\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) )\/\S*(?= HTTP\/\d)/;

const isOnlyAskedFor = (text: string, cue: string) =>
  REQUEST_TARGET.test(text) && !text.replace(REQUEST_TARGET, '').toLowerCase().includes(cue.toLowerCase());

export interface SignMatch<Owner> {
  owner: Owner;
  /** The place of its sign among all. A lower one is more exact. */
  rank: number;
  cue: string;
  names: Names;
  /** The text around the cue, without the escapes of JSON and logfmt. */
  text: string;
}

/** Finds the signs that a line shows. All cues are searched in one pass, and a pattern runs only where its cue is. */
export class Matcher<Owner> {
  readonly #signs: { owner: Owner; cue: string; pattern: RegExp | undefined }[];
  readonly #finder: CueFinder;

  constructor(owners: readonly Owner[], signsOf: (owner: Owner) => readonly Sign[]) {
    this.#signs = owners.flatMap((owner) => signsOf(owner).map(([cue, pattern]) => ({ owner, cue, pattern })));
    this.#finder = new CueFinder(this.#signs.map(({ cue }) => cue));
  }

  /** The first sign of each owner that fits, in the order of the owners, until `take` gives something. */
  first<T>(
    line: string,
    take: (match: SignMatch<Owner>) => T | undefined,
    isWanted?: (owner: Owner) => boolean,
  ): T | undefined {
    let [whole, done]: [string?, Owner?] = [];
    for (const rank of this.#finder.find(line) ?? NONE) {
      const sign = this.#signs[rank];
      if (!sign || sign.owner === done || isWanted?.(sign.owner) === false) continue;
      const { owner, cue, pattern } = sign;
      const text =
        line.length > WINDOW ? unescaped(detach(around(line, cue, WINDOW))) : (whole ??= unescaped(detach(line)));
      const found = pattern?.exec(text);
      if (found === null || isOnlyAskedFor(text, cue)) continue;
      const taken = take({ owner, rank, cue, names: { ...found?.groups }, text });
      if (taken !== undefined) return taken;
      done = owner;
    }
    return undefined;
  }
}

const NONE: readonly number[] = [];
