import { describeMeasurement, type Finding, type Measurement } from '../../engine/index.ts';
import { capitalised, formatAmount, formatDuration } from '../../text/index.ts';
import { type Content, markup, type Markup } from './markup.ts';

const SIZE = { width: 360, height: 96 };
/** Room for the labels. */
const MARGIN = { left: 52, top: 8, bottom: 18 };
const OTHERS = { limit: 'limit', past: 'before', peers: 'peers' };

/** A series as a line, or one value as a bar; with what it is compared with as a dashed line. */
function plot(measurement: Measurement): Markup {
  const { name, unit, value, comparedWith, points = [] } = measurement;
  const top = Math.max(value, comparedWith?.value ?? 0, ...points.map((point) => point.value)) || 1;
  const bottom = SIZE.height - MARGIN.bottom;
  const y = (amount: number) => Math.round(bottom - ((bottom - MARGIN.top) * amount) / top);
  const times = points.map(({ time }) => Date.parse(time));
  const [first = 0, span] = [times[0], (times.at(-1) ?? 0) - (times[0] ?? 0)];
  const x = (time = 0) => Math.round(MARGIN.left + ((SIZE.width - MARGIN.left - 2) * (time - first)) / span);
  const drawn =
    span > 0
      ? markup`
          <polyline points="${points.map((point, at) => `${x(times[at])},${y(point.value)}`).join(' ')}"/>
          <text x="${MARGIN.left}" y="${SIZE.height - 3}">${formatDuration(span)} earlier</text>`
      : markup`<rect x="${MARGIN.left + 8}" y="${y(value)}" width="48" height="${bottom - y(value)}"/>`;
  const other =
    comparedWith &&
    markup`
      <line class="other" x1="${MARGIN.left}" x2="100%" y1="${y(comparedWith.value)}" y2="${y(comparedWith.value)}"/>
      <text class="end" x="100%" y="${SIZE.height - 3}">dashed: ${OTHERS[comparedWith.kind]}, ${formatAmount(comparedWith.value, unit)}</text>`;
  return markup`
    <figure><figcaption>${capitalised(name)}: ${formatAmount(value, unit)}</figcaption>
    <svg class="plot" role="img" viewBox="0 0 ${SIZE.width} ${SIZE.height}"><title>${describeMeasurement(measurement)}</title>
    <text class="end" x="${MARGIN.left - 6}" y="${MARGIN.top + 4}">${formatAmount(top, unit)}</text>
    <text class="end" x="${MARGIN.left - 6}" y="${bottom}">0</text>
    <path d="M${MARGIN.left} ${MARGIN.top}V${bottom}H${SIZE.width}"/>${drawn}${other}
    </svg></figure>`;
}

/** A lone value with nothing beside it is no picture: the evidence says it. */
export function plots({ measurements = [] }: Finding): Content {
  const drawn = measurements.filter(({ points, comparedWith }) => points ?? comparedWith).map(plot);
  return drawn.length > 0 && markup`<div class="plots">${drawn}</div>`;
}
