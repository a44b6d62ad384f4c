// All that is on record of one object.
import { compareText, isKind, refKey, refOf, uniqueBy } from '../../engine/index.ts';
import type { Kind, KubeObject, RecordedChange, Ref, View } from '../../engine/index.ts';
import { eventsOf } from '../../k8s/events.ts';
import { CronJob, HorizontalPodAutoscaler, Pod, type Event } from '../../k8s/kinds/index.ts';
import { runsOf } from '../../k8s/jobs.ts';
import { isController, workloadAt } from '../../k8s/workload.ts';
import { editsOf } from './edits.ts';
import { isSameMoment } from './recorded.ts';
import { rolloutsOf, scalingOutsideRollouts } from './rollouts.ts';
import { conditionTurns, containerEnds, firstWarnings, scalings } from './transitions.ts';

/** Replicas have like events, and outside a sweep each pod's are a request. */
const MOST_PODS_ASKED = 5;
const ORDER = ['released', 'created', 'edited', 'rolled-out', 'restarted', 'scaled'];

export function objectAt(view: View, kinds: readonly Kind[], target: Ref): KubeObject | undefined {
  const kind = kinds.find((known) => isKind(target, known));
  return kind && view.optional(() => view.get(kind, target.namespace, target.name));
}

export function podsOf(view: View, object: KubeObject): readonly Pod[] {
  const owners = isKind(object, CronJob)
    ? runsOf(view, refOf(object))
    : isController(object) || isKind(object, Pod)
      ? [object]
      : [];
  return view
    .each<KubeObject, readonly Pod[]>(
      owners,
      (owner) => view.optional(() => workloadAt(view, refOf(owner)))?.pods ?? [],
    )
    .flat();
}

export function eventsAround(view: View, object: KubeObject, pods: readonly Pod[]): Event[] {
  const about = uniqueBy([object, ...(view.scope.sweep ? pods : pods.slice(0, MOST_PODS_ASKED))], (each) =>
    refKey(refOf(each)),
  );
  return view.each(about, (each) => eventsOf(view, each)).flat();
}

/** What people and programs did to it. A rollout stands for the edit that started it, and for the scaling that it takes. */
export function actsOn(view: View, object: KubeObject, from: number): RecordedChange[] {
  const [edits = [], rollouts = [], scaled = []] = view.each(
    [
      () => editsOf(view, object, from),
      () => (isController(object) ? rolloutsOf(view, object) : []),
      () => scalings(view, refOf(object), scalingEvents(view, object)),
    ],
    (read) => read(),
  );
  const startsRollout = ({ type, time }: RecordedChange) =>
    type === 'edited' && rollouts.some((each) => isSameMoment(each.time, time));
  return [...edits.filter((edit) => !startsRollout(edit)), ...rollouts, ...scaled];
}

function scalingEvents(view: View, object: KubeObject): Event[] {
  if (isKind(object, HorizontalPodAutoscaler))
    return eventsOf(view, object).filter(({ reason }) => reason === 'SuccessfulRescale');
  return isController(object) && object.kind === 'Deployment' ? scalingOutsideRollouts(view, object) : [];
}

/** What became of it and its pods. */
export function outcomesOf(view: View, object: KubeObject): RecordedChange[] {
  const pods = podsOf(view, object);
  const at = refOf(object);
  return [
    ...conditionTurns(view, object),
    ...containerEnds(view, at, pods),
    ...firstWarnings(view, at, eventsAround(view, object, pods)),
  ];
}

/** The oldest first; within a second, a cause before its effects. */
export function inOrder(changes: readonly RecordedChange[]): RecordedChange[] {
  const rank = ({ type }: RecordedChange) => (ORDER.includes(type) ? ORDER.indexOf(type) : ORDER.length);
  const name = ({ object, summary, manager = '' }: RecordedChange) => `${refKey(object)} ${summary} ${manager}`;
  return uniqueBy(changes, (change) => JSON.stringify(change)).sort(
    (a, b) => compareText(a.time, b.time) || rank(a) - rank(b) || compareText(name(a), name(b)),
  );
}
