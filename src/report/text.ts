import picocolors from 'picocolors';
import type { Finding, Hop, Report } from '../engine/index.ts';
import { count, printable } from '../text/index.ts';
import { FEW, overview } from './overview.ts';
import { type Passage, partsOfFinding } from './parts.ts';
import { type Style, styleFor, wrap } from './style.ts';
import { renderTable } from './table.ts';
import { timelineLines } from './timeline.ts';
import { verdictOfReport } from './verdict.ts';
import { gapsToShow, headline, HOP_MARKS, SEVERITY_MARKS, tally } from './wording.ts';

const LABEL_WIDTH = 10;
const INDENT = 2 + LABEL_WIDTH;
const SEVERITY_COLORS = { error: 'red', warning: 'yellow', info: 'blue' } as const;
const HOP_COLORS = { ok: 'green', warning: 'yellow', failed: 'red', untested: 'dim' } as const;

/** Leaves room, under 200, for the words on what was left out. */
const MOST_LINES = 195;
const MOST_ROWS = 60;
const MOST_SKIPPED = 30;
const MOST_COMMANDS = 12;

const palette = (style: Style) => picocolors.createColors(style.color);

function severityMark({ severity }: Finding, style: Style): string {
  return palette(style)[SEVERITY_COLORS[severity]](SEVERITY_MARKS[severity]);
}

function cutShort(lines: string[], most: number, style: Style): string[] {
  if (style.full || lines.length <= most + 1) return lines;
  return [...lines.slice(0, most), `# and ${lines.length - most} more lines: add --full`];
}

/** Puts `first` before the first line, and indents the rest to match. */
function hang(first: string, indent: number, lines: string[]): string[] {
  return lines.map((line, index) => (index === 0 ? first : ' '.repeat(indent)) + line);
}

function pathLines(path: readonly Hop[], style: Style): string[] {
  const labelWidth = Math.max(...path.map(({ label }) => printable(label).length)) + 2;
  return path.flatMap(({ label, status, text }) => {
    const mark = palette(style)[HOP_COLORS[status]](HOP_MARKS[status]);
    const indent = 4 + labelWidth;
    return hang(`  ${mark} ${printable(label).padEnd(labelWidth)}`, indent, wrap(text, style.width - indent));
  });
}

function blockLines(block: Passage, style: Style): string[] {
  const colors = palette(style);
  const room = style.width - INDENT;
  // Never wrapped: a command must paste as one line.
  if (block.as === 'commands') return cutShort(block.lines.map(colors.cyan), MOST_COMMANDS, style);
  if (block.as === 'sentence') return wrap(block.text, room);
  if (block.as === 'caution') return wrap(block.text, room).map(colors.yellow);
  // Later lines are indented, so that one item can be told from the next.
  const lines = hang(block.as === 'step' ? '- ' : '', 2, wrap(block.text, room - 2));
  return 'command' in block && block.command ? [...lines, `  ${colors.cyan(printable(block.command))}`] : lines;
}

export function findingLines(finding: Finding, style: Style): string[] {
  const colors = palette(style);
  const heading = wrap(headline(finding, style), style.width - 2).map(colors.bold);
  return [
    ...hang(`${severityMark(finding, style)} `, 2, heading),
    ...(finding.table ? renderTable(finding.table, style.width - 2).map((line) => `  ${line}`) : []),
    ...partsOfFinding(finding, style).flatMap(({ label, blocks }) => {
      const lines = blocks.flatMap((block) => blockLines(block, style));
      return hang(`  ${colors.dim(label.padEnd(LABEL_WIDTH))}`, INDENT, lines);
    }),
  ];
}

function overviewLines({ findings }: Report, style: Style): string[] {
  if (findings.length <= FEW) return [];
  const { title, lines, rest } = overview(findings, style);
  return [
    palette(style).bold(title),
    ...lines.map(({ finding, text }) => `  ${severityMark(finding, style)} ${text}`),
    ...rest.map((line) => `    ${line}`),
  ];
}

const heightOf = (blocks: readonly string[][]) => blocks.reduce((sum, { length }) => sum + (length && length + 1), 0);

/** All the findings where they fit the room, or else the first few. */
function details(findings: readonly Finding[], room: number, style: Style): string[][] {
  const blocks: string[][] = [];
  let left = room;
  for (const finding of findings) {
    const lines = findingLines(finding, style);
    left -= lines.length + 1;
    if (left < 0 && !style.full && findings.length > FEW && blocks.length > 0) break;
    blocks.push(lines);
  }
  if (blocks.length === findings.length) return blocks;
  const shown = blocks.slice(0, FEW);
  const how = `${count(findings.length - shown.length, 'more finding')} not shown in full: add --full or -o html, or ask about one object.`;
  return [...shown, wrap(how, style.width)];
}

export function renderText(report: Report, given: Style): string {
  const style = styleFor(report, given);
  const colors = palette(style);
  const skipped = gapsToShow(report, style).flatMap(({ text }) => hang('Skipped  ', 9, wrap(text, style.width - 9)));
  const verdict = verdictOfReport(report);
  const top = [
    [colors.bold(printable(report.title))],
    report.table ? cutShort(renderTable(report.table, style.width), MOST_ROWS, style) : overviewLines(report, style),
    pathLines(report.path, style),
  ];
  const bottom = [
    timelineLines(report, style),
    ...(report.appendices ?? []).map(({ title, lines }) => [
      colors.bold(printable(title)),
      ...lines.flatMap((line) => hang('  ', 4, wrap(line, style.width - 4))),
    ]),
    cutShort(skipped, MOST_SKIPPED, style).map((line) => colors.dim(line)),
    // Last, since that is what a terminal leaves on the screen.
    wrap(verdict ? `${verdict.text}: ${tally(report)}` : tally(report), style.width),
  ];
  return [...top, ...details(report.findings, MOST_LINES - heightOf([...top, ...bottom]), style), ...bottom]
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}
