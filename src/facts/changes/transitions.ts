// What became of an object, as against what was done to it.
import { fieldValue, groupBy, refOf } from '../../engine/index.ts';
import type { KubeObject, RecordedChange, Ref, View } from '../../engine/index.ts';
import { firstSeen, lastSeen, timesSeen } from '../../k8s/events.ts';
import type { Condition, Event, Pod } from '../../k8s/kinds/index.ts';
import { containerStatuses } from '../../k8s/pods.ts';
import { clip, count, earliest, latest, MINUTE } from '../../text/index.ts';
import { isSameMoment, recorded } from './recorded.ts';

/** Of the events that are no warning, these tell of something that nothing else records. */
const TELLING =
  /^(?:Preempted|TaintManagerEviction|Rebooted|RemovingNode|Node(?:Not)?Schedulable|TriggeredScaleUp|ScaleDown)$/;
const SCALED =
  /^Scaled (?:up|down) replica set \S+ (?:from (\d+) to (\d+)|to (\d+)(?: from (\d+))?)|^New size: (\d+)(?:; reason: (.*))?/;

export function conditionsIn(object: KubeObject): Condition[] {
  const conditions = fieldValue(object, 'status.conditions');
  return Array.isArray(conditions) ? (conditions as Condition[]) : [];
}

/** The last turn of each condition, apart from those with which any new object settles. */
export function conditionTurns(view: View, object: KubeObject): RecordedChange[] {
  return conditionsIn(object).flatMap(({ type = '', status = '', reason, lastTransitionTime: time }) => {
    if (isSameMoment(time, object.metadata.creationTimestamp, MINUTE)) return [];
    const summary = `${type} became ${status}${reason ? ` (${reason})` : ''}`;
    return recorded(view, refOf(object), time, { type: 'condition', summary });
  });
}

/** The last end of each container that was started again, told once for all of a workload's pods. */
export function containerEnds(view: View, owner: Ref, pods: readonly Pod[]): RecordedChange[] {
  const ends = pods.flatMap(containerStatuses).flatMap(({ name, restartCount, lastState }) => {
    const { reason = 'Error', exitCode, finishedAt } = lastState?.terminated ?? {};
    return finishedAt
      ? [{ how: `container ${name} ended with exit ${exitCode ?? 0} (${reason})`, restartCount, finishedAt }]
      : [];
  });
  return [...groupBy(ends, ({ how }) => how)].flatMap(([how, alike]) => {
    const restarts = alike.reduce((sum, { restartCount }) => sum + restartCount, 0);
    const summary = `${how}; ${count(restarts, 'restart')} in ${count(alike.length, 'pod')}`;
    return recorded(view, owner, latest(alike.map(({ finishedAt }) => finishedAt)), {
      type: 'container-ended',
      summary,
    });
  });
}

export function scalings(view: View, object: Ref, events: readonly Event[]): RecordedChange[] {
  return events.flatMap((event) => {
    const match = SCALED.exec(event.message ?? '');
    if (!match) return [];
    const [from, to = '', why] = [match[1] ?? match[4], match[2] ?? match[3] ?? match[5], match[6]];
    const fields = [{ path: 'replicas', ...(from && { from }), to }];
    return recorded(view, object, lastSeen(event), {
      type: 'scaled',
      summary: why ? `scaled: ${clip(why, 120)}` : 'scaled',
      fields,
    });
  });
}

/** When each sort of warning was first given, for an object and its pods. */
export function firstWarnings(view: View, object: Ref, events: readonly Event[]): RecordedChange[] {
  const telling = events.filter(({ type, reason = '' }) => type === 'Warning' || TELLING.test(reason));
  return [...groupBy(telling, ({ reason }) => reason).values()].flatMap((alike) => {
    const [{ reason = 'Event', message = '' }] = alike;
    const times = alike.reduce((sum, event) => sum + timesSeen(event), 0);
    const summary = `${reason}${times > 1 ? ` (first of ${times})` : ''}: ${clip(message, 200)}`;
    return recorded(view, object, earliest(alike.map(firstSeen)), { type: 'event', summary });
  });
}
