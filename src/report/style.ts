import wrapAnsi from 'wrap-ansi';
import { printable } from '../text/printable.ts';
import type { Severity } from '../engine/report.ts';
import type { Shell } from '../text/shell.ts';

/** Where a report is going. */
export interface Style {
  width: number;
  color: boolean;
  shell: Shell;
  /** The severities that fail a run. */
  failing: readonly Severity[];
}

/** Cluster text as safe lines of at most `width` columns. A long word, such as a name, is never cut. */
export function wrap(text: string, width: number): string[] {
  const line = printable(text);
  const fits = line.length <= width && /^[ -~]*$/.test(line);
  return fits ? [line] : wrapAnsi(line, Math.max(width, 20)).split('\n');
}
