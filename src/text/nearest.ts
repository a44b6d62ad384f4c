import { distance } from 'fastest-levenshtein';

/** Edit distance, where swapping two neighbouring letters counts as one slip. */
function slips(a: string, b: string): number {
  const edits = distance(a, b);
  if (edits !== 2 || a.length !== b.length) return edits;
  let at = 0;
  while (a[at] === b[at]) at++;
  return a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2) ? 1 : edits;
}

/** Whether one word could be a mistyping of the other. */
export function isNear(a: string, b: string): boolean {
  const allowed = Math.min(3, Math.floor(Math.max(a.length, b.length) / 3));
  return Math.abs(a.length - b.length) <= allowed && slips(a.toLowerCase(), b.toLowerCase()) <= allowed;
}

/** The candidate that was probably meant; none where two are equally near. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const [best, next] = [...new Set(candidates)]
    .filter((candidate) => candidate !== word && isNear(word, candidate))
    .map((candidate) => ({ candidate, slips: slips(word.toLowerCase(), candidate.toLowerCase()) }))
    .sort((a, b) => a.slips - b.slips);
  return best && best.slips !== next?.slips ? best.candidate : undefined;
}
