// Draws the README's picture from the real output of the built command on the demo's snapshot.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

const root = `${import.meta.dirname}/..`;
const args = ['-n', 'orders'];
const COLUMNS = 92;
const [CELL, LINE, MARGIN] = [8.4, 20, 16];
const PLAIN = '#e6edf3';
const COLOURS = { 2: '#8b949e', 31: '#ff7b72', 32: '#7ee787', 33: '#e3b341', 34: '#79c0ff', 36: '#76e3ea' };

interface Cell {
  character: string;
  style: string;
}

function cellsOf(line: string): Cell[] {
  let [fill, bold] = [PLAIN, false];
  return line.split('\u001b[').flatMap((part, index) => {
    const [, code = '', text = part] = (index > 0 && /^(\d+)m(.*)$/.exec(part)) || [];
    if (code === '1' || code === '22') bold = code === '1';
    if (code && code !== '1') fill = COLOURS[code] ?? PLAIN;
    return [...text].map((character) => ({ character, style: `fill="${fill}"${bold ? ' font-weight="bold"' : ''}` }));
  });
}

/** A terminal breaks a long command at its edge. */
function rowsOf(cells: Cell[]): Cell[][] {
  return cells.length > COLUMNS ? [cells.slice(0, COLUMNS), ...rowsOf(cells.slice(COLUMNS))] : [cells];
}

function draw(cells: Cell[], row: number): string {
  const runs = cells.map(({ character, style }, at) => {
    const opening = style === cells[at - 1]?.style ? '' : `<tspan x="${(MARGIN + at * CELL).toFixed(1)}" ${style}>`;
    const closing = style === cells[at + 1]?.style ? '' : '</tspan>';
    return (
      opening + character.replace(/[<>&]/, (special) => `&#${special.charCodeAt(0)};`).replace(' ', '\u00a0') + closing
    );
  });
  return `<text y="${MARGIN + (row + 0.75) * LINE}">${runs.join('')}</text>`;
}

const { stdout } = spawnSync(
  process.execPath,
  [`${root}/bin/kubectl-doctor.js`, ...args, '-f', `${root}/demo/orders.snapshot`],
  {
    env: { FORCE_COLOR: '1', COLUMNS: String(COLUMNS) },
    encoding: 'utf8',
  },
);
const rows = [`$ kubectl doctor ${args.join(' ')}`, ...stdout.trimEnd().split('\n')].map(cellsOf).flatMap(rowsOf);
const size = `width="${Math.ceil(COLUMNS * CELL + 2 * MARGIN)}" height="${rows.length * LINE + 2 * MARGIN}"`;
const svg = [
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13.95">`,
  `<rect ${size} rx="8" fill="#0d1117"/>`,
  ...rows.map(draw),
  '</svg>\n',
];
writeFileSync(`${root}/docs/outage.svg`, svg.join('\n'));
