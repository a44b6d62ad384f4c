import { crashLoopsIn } from '../app/watch/crash-loops.ts';
import type { Sighting } from '../app/watch/tracker.ts';
import { describeRef } from '../engine/index.ts';
import { clockTime } from '../report/changes.ts';
import { printable } from '../text/index.ts';
import type { Look } from './live-lookout.ts';
import type { Session } from './session.ts';

/** A line about the run itself. It goes to stderr, so that stdout holds findings alone. */
export function notify({ terminal, progress }: Session, text: string): void {
  progress.stop();
  terminal.stderr.write(`${clockTime(new Date())} ${printable(text)}\n`);
}

export function describeMissing({ outcome: { missing } }: Look): string | undefined {
  if (!missing) return undefined;
  return `${describeRef(missing.target)} does not exist${missing.nearest ? ` (did you mean ${missing.nearest}?)` : ''}`;
}

export function sightingOf({ outcome, passes, narrowed }: Look): Sighting {
  return {
    findings: outcome.report.findings,
    loops: new Map(passes.flatMap(({ snapshot }) => [...crashLoopsIn(snapshot)])),
    isProbing: passes.some(({ isProbing }) => isProbing),
    isPartial: narrowed !== undefined,
  };
}
