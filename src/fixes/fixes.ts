import { isDefined, type Fix, type ProposedFix } from '../engine/index.ts';

/** A fix that has no command. */
export function byHand(summary: string, ...steps: string[]): Fix {
  return { summary, risk: 'safe', commands: [], ...(steps.length > 0 && { steps }) };
}

/** Fixes of one object that fix a fault only as a whole. There must be at least one. */
export function together(fixes: readonly ProposedFix[]): ProposedFix {
  return fixes.reduce((all, fix) => ({
    ...fix,
    summary: `${all.summary}. ${fix.summary}`,
    risk: all.risk === 'safe' || fix.risk === 'destructive' ? fix.risk : all.risk,
    commands: [...all.commands, ...fix.commands],
    change: [all.change, fix.change].filter(isDefined).join(', and '),
  }));
}

export function guessed(fix: ProposedFix): ProposedFix {
  return { ...fix, isGuess: true };
}
