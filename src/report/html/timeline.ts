import type { RecordedChange } from '../../engine/index.ts';
import { formatDuration } from '../../text/index.ts';
import { describeChange, describeFields } from '../timeline.ts';
import { markup, type Markup } from './markup.ts';

/** The axis leaves room at both ends for its labels. */
const [LEFT, RIGHT] = [4, 96];

export function timeOf(time: string): Markup {
  return markup`<time>${time.replace('T', ' ').replace(/(?:\.\d+)?Z$/, ' UTC')}</time>`;
}

/** Numbered marks from the first change to the time of the report. */
function axis(changes: readonly RecordedChange[], end: string): Markup {
  const times = changes.map(({ time }) => Date.parse(time));
  const first = Math.min(times[0] ?? 0, Date.parse(end));
  const span = Math.max(times.at(-1) ?? 0, Date.parse(end)) - first;
  const x = (time: number) => `${(span > 0 ? LEFT + ((RIGHT - LEFT) * (time - first)) / span : RIGHT).toFixed(1)}%`;
  // Changes that would cover each other share the mark of the first.
  const marks = times.flatMap((time, index) =>
    index > 0 && time - (times[index - 1] ?? 0) <= span / 30
      ? markup`<circle cx="${x(time)}" cy="24" r="4"/>`
      : markup`<circle cx="${x(time)}" cy="24" r="4"/><text x="${x(time)}" y="13">#${index + 1}</text>`,
  );
  const at = x(Date.parse(end));
  return markup`
    <svg class="axis" aria-hidden="true" height="54">
      <line x1="${LEFT}%" x2="${RIGHT}%" y1="24" y2="24"/><line class="end" x1="${at}" x2="${at}" y1="15" y2="35"/>
      ${marks}
      ${span > 0 && markup`<text class="first" y="50">${formatDuration(Date.parse(end) - first)} earlier</text>`}
      <text class="last" x="100%" y="50">this report</text>
    </svg>`;
}

export function timeline(changes: readonly RecordedChange[], end: string | undefined): Markup {
  const items = changes.map(
    (change) => markup`
      <li>${timeOf(change.time)} ${describeChange(change)}
        ${describeFields(change).map((line) => markup`<code>${line}</code>`)}
      </li>`,
  );
  return markup`${end && axis(changes, end)}<ol class="changes">${items}</ol>`;
}
