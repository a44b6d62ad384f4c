import type { Fix } from '../engine/report.ts';

/** A fix that has no command. */
export function byHand(summary: string, ...steps: string[]): Fix {
  return { summary, risk: 'safe', commands: [], ...(steps.length > 0 && { steps }) };
}
