// How recorded changes read, in a finding and as the answer of `changes`.
import picocolors from 'picocolors';
import {
  describeRef,
  type ChangedField,
  type Finding,
  type RecordedChange,
  type Report,
  type Table,
} from '../engine/index.ts';
import { formatDuration, listOf, SECOND } from '../text/index.ts';
import { wrap, type Style } from './style.ts';

const MOST_FIELDS = 6;

function describeField({ path, from, to }: ChangedField): string {
  if (from === undefined) return `${path} is now ${to ?? ''}`;
  return to === undefined ? `${path} was removed; it was ${from}` : `${path}: ${from || '""'} → ${to || '""'}`;
}

/** A line for each field with known values, and one for those that may have changed. */
export function describeFields({ fields }: Pick<RecordedChange, 'fields'>): string[] {
  const known = fields.filter(({ from, to }) => from !== undefined || to !== undefined);
  const owned = fields.filter((field) => !known.includes(field)).map(({ path }) => path);
  const lead = known.length > 0 ? 'perhaps also ' : owned.length > 1 ? 'one or more of ' : '';
  return [
    ...known.slice(0, MOST_FIELDS).map(describeField),
    ...(known.length > MOST_FIELDS ? [`and ${known.length - MOST_FIELDS} more fields`] : []),
    ...(owned.length > 0 ? [lead + listOf(owned, MOST_FIELDS)] : []),
  ];
}

/** The API server writes "unknown" for a client that gives no name. */
const whatHappened = ({ summary, manager }: RecordedChange) =>
  summary + (manager && manager !== 'unknown' ? ` by ${manager}` : '');

/** "Deployment shop/web: rolled out revision 4 by helm" */
export const describeChange = (change: RecordedChange) => `${describeRef(change.object)}: ${whatHappened(change)}`;

/** Only an age: a paste does not show the time of day. */
export function onsetOf({ since }: Finding, takenAt = ''): string | undefined {
  const age = Date.parse(takenAt) - Date.parse(since ?? '');
  // A dump's clock is its newest timestamp, which may be the fault's own.
  return age >= SECOND ? `${formatDuration(age)} ago` : undefined;
}

/** Says only what came first: whether a change is the cause is for the evidence to show. */
export function changesBefore({ changes = [], since }: Finding, takenAt = ''): string[] {
  return changes.map((change) => {
    const lead = Date.parse(since ?? '') - Date.parse(change.time);
    const age = Date.parse(takenAt) - Date.parse(change.time);
    const when = Number.isNaN(lead)
      ? age >= 0
        ? `${formatDuration(age)} ago`
        : `at ${change.time}`
      : lead < SECOND
        ? 'as it began'
        : `${formatDuration(lead)} before it began`;
    return `${when}, ${[describeChange(change), ...describeFields(change)].join('; ')}`;
  });
}

export function timelineTable(changes: readonly RecordedChange[]): Table {
  return {
    columns: ['Time', 'Object', 'Change', 'Manager', 'Fields'],
    rows: changes.map((change) => [
      change.time,
      describeRef(change.object),
      change.summary,
      change.manager ?? '',
      describeFields(change).join('; '),
    ]),
  };
}

/** Times are in UTC, as in logs and in kubectl's output. A line with the date starts each day. */
export function timelineLines({ changes = [], period }: Report, style: Style): string[] {
  const colors = picocolors.createColors(style.color);
  const indent = ' '.repeat('  00:00:00  100m ago  '.length);
  const room = style.width - indent.length;
  return changes.flatMap((change, index) => {
    const [day, clock] = [change.time.slice(0, 10), change.time.slice(11, 19)];
    const age = `${formatDuration(Date.parse(period?.to ?? '') - Date.parse(change.time))} ago`;
    const isOutcome = ['condition', 'container-ended', 'event'].includes(change.type);
    const [first = '', ...rest] = wrap(describeChange(change), room).map((line) =>
      isOutcome ? line : colors.bold(line),
    );
    const fields = describeFields(change).flatMap((field) => wrap(field, room - 2).map((line) => `  ${line}`));
    return [
      ...(changes[index - 1]?.time.startsWith(day) ? [] : [colors.dim(`${day}, UTC`)]),
      `  ${colors.dim(`${clock}  ${age.padStart(8)}`)}  ${first}`,
      ...[...rest, ...fields].map((line) => indent + line),
    ];
  });
}
