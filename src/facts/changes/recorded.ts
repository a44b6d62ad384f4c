import { type ChangedField, isRecord, type RecordedChange, type Ref, type View } from '../../engine/index.ts';
import { ageOf, clip, SECOND, timestampOf } from '../../text/index.ts';

type Details = Pick<RecordedChange, 'type' | 'summary'> & Partial<Pick<RecordedChange, 'manager' | 'fields'>>;

/** One change, or none where its time is not on record. */
export function recorded(view: View, object: Ref, time: string | undefined, details: Details): RecordedChange[] {
  if (!Number.isFinite(ageOf(time, view.now))) return [];
  const { type, summary, manager, fields = [] } = details;
  const whole = timestampOf(time ?? '');
  return [
    { time: whole, object: { context: view.context, ...object }, type, summary, ...(manager && { manager }), fields },
  ];
}

function textOf(value: unknown): string {
  const plain = isRecord(value) && 'value' in value ? value.value : value;
  return clip(typeof plain === 'string' ? plain : JSON.stringify(plain), 100);
}

export function changedField(path: string, from: unknown, to: unknown): ChangedField {
  return { path, ...(from !== undefined && { from: textOf(from) }), ...(to !== undefined && { to: textOf(to) }) };
}

/** A controller answers a write within moments, so the two are one change. */
export function isSameMoment(a: string | undefined, b: string | undefined, ms = 2 * SECOND): boolean {
  return Math.abs(Date.parse(a ?? '') - Date.parse(b ?? '')) <= ms;
}
