import { refOf, type RecordedChange, type View } from '../../engine/index.ts';
import { eventsOf, lastSeen } from '../../k8s/events.ts';
import type { Event } from '../../k8s/kinds/index.ts';
import { revisionsOf, type Revision } from '../../k8s/revisions.ts';
import { templateDifferences } from '../../k8s/template-diff.ts';
import type { Controller } from '../../k8s/workload.ts';
import { lastEditOf, writersOf } from '../../k8s/writes.ts';
import { latest, MINUTE } from '../../text/index.ts';
import { changedField, isSameMoment, recorded } from './recorded.ts';

const RESTARTED = 'annotations.kubectl.kubernetes.io/restartedAt';

/** A revision under one of its numbers. Going back to a template gives its revision a new number, and no new time. */
interface Turn {
  number: number;
  revision: Revision;
  time: string | undefined;
  manager?: string;
  isReturn: boolean;
}

function firstTurn(controller: Controller, revision: Revision, number: number): Turn {
  const { created } = revision;
  // With the Recreate strategy a revision is made only once the old pods are gone.
  const isRecreated = controller.kind === 'Deployment' && controller.spec?.strategy?.type === 'Recreate';
  const write = writersOf(controller, 'spec.template').findLast(
    ({ time = '' }) => time <= (created ?? '') && isSameMoment(time, created, isRecreated ? MINUTE : undefined),
  );
  const isMaking = write?.time === controller.metadata.creationTimestamp;
  return {
    number,
    revision,
    time: (!isMaking && write?.time) || created,
    manager: isMaking ? undefined : write?.manager,
    isReturn: false,
  };
}

/** Going back may only remove fields, which leaves no write. Then the scaling of its ReplicaSet tells when. */
function returnTo(view: View, controller: Controller, { name }: Revision, all: readonly Revision[]): Partial<Turn> {
  const newest = latest(all.map(({ created }) => created)) ?? '';
  const { time, manager } = lastEditOf(controller, 'spec.template') ?? {};
  if (time && time > newest) return { time, manager };
  const start = eventsOf(view, controller).find(
    ({ message = '' }) => message.includes(`up replica set ${name} `) && / from 0\b/.test(message),
  );
  const scaled = start && lastSeen(start);
  return scaled && scaled >= newest ? { time: scaled } : { time, manager };
}

function turnsOf(view: View, controller: Controller): Turn[] {
  const revisions = revisionsOf(view, controller);
  const turns = revisions.flatMap((revision, index): Turn[] => {
    const { number, earlierNumbers, created = '' } = revision;
    const [first, ...later] = earlierNumbers;
    const isReturn = first !== undefined || revisions.slice(index).some((older) => (older.created ?? '') > created);
    if (!isReturn) return [firstTurn(controller, revision, number)];
    const { time, manager } = index === 0 ? returnTo(view, controller, revision, revisions) : {};
    return [
      ...(first === undefined ? [] : [firstTurn(controller, revision, first)]),
      ...later.map((each) => ({ number: each, revision, time: undefined, isReturn })),
      { number, revision, time, manager, isReturn },
    ];
  });
  return turns.sort((a, b) => a.number - b.number);
}

/** Each change of a controller's pod template, with what differs from the revision before. */
export function rolloutsOf(view: View, controller: Controller): RecordedChange[] {
  return turnsOf(view, controller).flatMap(({ number, revision, time, manager, isReturn }, index, turns) => {
    if (number <= 1) return [];
    const before = turns[index - 1];
    const all = before?.number === number - 1 ? templateDifferences(before.revision.template, revision.template) : [];
    const differences = all.filter(({ path }) => path !== RESTARTED);
    const isRestart = !isReturn && all.length > 0 && differences.length === 0;
    const done = isRestart ? 'restarted as' : isReturn ? 'rolled back as' : 'rolled out';
    return recorded(view, refOf(controller), time, {
      type: isRestart ? 'restarted' : 'rolled-out',
      summary: `${done} revision ${number}`,
      manager,
      fields: differences.map((each) => changedField(each.path, each.before ?? '(none)', each.after ?? '(none)')),
    });
  });
}

/** A Deployment's scaling, without the steps of its rollouts: those last until an older ReplicaSet is last scaled. */
export function scalingOutsideRollouts(view: View, controller: Controller): Event[] {
  const events = eventsOf(view, controller).filter(({ reason }) => reason === 'ScalingReplicaSet');
  const turns = events.length > 0 ? turnsOf(view, controller) : [];
  const turnAt = (event: Event) => turns.findLast(({ time }) => time !== undefined && time <= (lastSeen(event) ?? ''));
  return events.filter((event) => {
    const turn = turnAt(event);
    if (!turn) return false;
    const ofOlder = events.filter(
      (other) => turnAt(other) === turn && !other.message?.includes(` ${turn.revision.name} `),
    );
    const end = latest([turn.time, turn.revision.created, ...ofOlder.map(lastSeen)]) ?? '';
    return (lastSeen(event) ?? '') > end && !isSameMoment(lastSeen(event), end);
  });
}
