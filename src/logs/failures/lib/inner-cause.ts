import { byHand, knownError, type KnownError } from '../../../fixes/index.ts';
import { cloudRefusalIn } from '../../../vendors/cloud-refusals.ts';
import { unescape } from '../../clean.ts';
import type { Advice } from '../../diagnosis.ts';
import type { Seen } from '../../known-failure.ts';

/** A failure that only wraps another program's error takes its cause and its fix from that one, where it is known. */
export function withInnerCause(
  summary: string,
  { quote }: Seen,
  table: readonly KnownError[],
  otherwise: string,
): Advice {
  const text = unescape(quote.text);
  const known = cloudRefusalIn(text) ?? knownError(table, text);
  return { summary: known ? `${summary}, because ${known.cause}` : summary, fixes: [known?.fix ?? byHand(otherwise)] };
}
