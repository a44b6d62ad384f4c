import picocolors from 'picocolors';
import type { Change } from '../engine/index.ts';
import { printable } from '../text/index.ts';
import { renderJson } from './data.ts';
import type { Style } from './style.ts';
import { findingLines } from './text.ts';
import { headline, SEVERITY_MARKS } from './wording.ts';

const INDENT = '  ';

/** Local time, as "14:03:09". */
export function clockTime(time: Date): string {
  return time.toTimeString().slice(0, 8);
}

/** What appears is shown in full, unless it may only be work in progress. What clears takes one line. */
export function renderChangeText({ change, finding }: Change, time: Date, style: Style): string {
  const colors = picocolors.createColors(style.color);
  const stamp = colors.dim(clockTime(time));
  const line = printable(headline(finding));
  if (change === 'cleared') return `${colors.green('-')} ${stamp} ${colors.green('cleared')} ${line}\n`;
  if (finding.inProgress) return `+ ${stamp} ${colors.blue(SEVERITY_MARKS.info)} ${line} (may be in progress)\n`;
  const [first = '', ...rest] = findingLines(finding, { ...style, width: style.width - '+ 00:00:00 '.length });
  return `${[`${colors.bold('+')} ${stamp} ${first}`, ...rest.map((each) => INDENT + each)].join('\n')}\n\n`;
}

export function renderChangeJson({ change, finding }: Change, time: Date): string {
  return renderJson({ schemaVersion: 1, time: time.toISOString(), change, finding }, 0);
}
