import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { groupBy, type Table } from '../engine/index.ts';
import { printable } from '../text/index.ts';
import { wrap } from './style.ts';

const GAP = '  ';
const MOST_LINES_OF_A_CELL = 12;

function linesOf(cell: string): string[] {
  const lines = cell.split(/\r?\n/).map(printable);
  if (lines.length <= MOST_LINES_OF_A_CELL) return lines;
  const shown = lines.slice(0, MOST_LINES_OF_A_CELL - 1);
  return [...shown, `… ${lines.length - shown.length} more lines`];
}

const widest = (lines: readonly string[]) => lines.reduce((most, line) => Math.max(most, stringWidth(line)), 0);

/** Cells, each a list of lines, side by side. */
function beside(cells: readonly (readonly string[])[], widths: readonly number[]): string[] {
  const height = Math.max(...cells.map(({ length }) => length));
  const pad = (line = '', width = 0) => line + ' '.repeat(Math.max(0, width - stringWidth(line)));
  return Array.from({ length: height }, (_, row) =>
    cells
      .map((cell, column) => pad(cell[row], widths[column]))
      .join(GAP)
      .trimEnd(),
  );
}

function grid({ columns, rows }: Table, width: number): string[] | undefined {
  const cells = [columns, ...rows].map((row) => row.map(linesOf));
  const widths = columns.map((_, column) => widest(cells.flatMap((row) => row[column] ?? [])));
  const total = widths.reduce((sum, own) => sum + own + GAP.length, -GAP.length);
  return total <= width ? cells.flatMap((row) => beside(row, widths)) : undefined;
}

/** Each row as a block, in which the columns that agree share a line. The rarest value comes last. */
function stacked({ columns, rows }: Table, width: number): string[] {
  const blocks = rows.map(([key = '', ...values]) => {
    const sides = [...groupBy(values.entries(), ([, value]) => value)]
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([value, holders]) => ({ value, names: holders.map(([index]) => columns[index + 1] ?? '').join(', ') }));
    return { key, sides };
  });
  const room = width - GAP.length * 2;
  const valueWidth = widest(blocks.flatMap(({ sides }) => sides.flatMap(({ value }) => linesOf(value))));
  const nameRoom = Math.max(room - valueWidth, Math.floor(room * 0.4));
  const nameWidth = widest(blocks.flatMap(({ sides }) => sides.flatMap(({ names }) => wrap(names, nameRoom))));
  const cut = (value: string, most: number) =>
    linesOf(value).flatMap((line) => wrapAnsi(line, Math.max(most, 10), { hard: true, trim: false }).split('\n'));
  const sideLines = ({ names, value }: { names: string; value: string }) =>
    // Names as long as a cloud's leave no room beside them.
    room - nameWidth < Math.min(valueWidth, 24)
      ? [...wrap(names, room), ...cut(value, room).map((line) => GAP + line)]
      : beside([wrap(names, nameRoom), cut(value, room - nameWidth)], [nameWidth]);
  return blocks.flatMap(({ key, sides }) => [
    ...wrap(key, width),
    ...sides.flatMap(sideLines).map((line) => GAP + line),
  ]);
}

/** A grid where that fits. The first column names the rows. */
export function renderTable(table: Table, width: number): string[] {
  return grid(table, width) ?? stacked(table, width);
}
