import type { ProposedFix } from '../engine/index.ts';
import { abridge } from '../text/index.ts';
import { byHand } from './fixes.ts';

/** Another program's error, and what to do about it. "$1" stands for what the pattern's first group matched. */
export interface KnownError {
  pattern: RegExp;
  cause: string;
  remedy: string;
  steps?: string[];
}

/** The first row of a table that matches. */
export function knownError(
  table: readonly KnownError[],
  message: string,
): { cause: string; fix: ProposedFix } | undefined {
  const known = table.find(({ pattern }) => pattern.test(message));
  if (!known) return undefined;
  const fill = (text: string) => text.replaceAll('$1', () => known.pattern.exec(message)?.[1] ?? '');
  return { cause: fill(known.cause), fix: byHand(fill(known.remedy), ...(known.steps ?? []).map(fill)) };
}

/** An error that no table knows, short enough for a summary. */
export function quote(message: string): string {
  const [line = ''] = message.replace(/rpc error: code = \w+ desc = /g, '').split('\n');
  return `"${abridge(line.trim().replace(/\.$/, ''), 160)}"`;
}
