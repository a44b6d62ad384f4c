import { fromObject, type Fault, type ProposedFix, type View } from '../engine/index.ts';
import type { Pod } from '../k8s/kinds/index.ts';
import { containerStatuses, isActive, isReady } from '../k8s/pods.ts';
import { isOfRevision, revisionsOf, type Revision } from '../k8s/revisions.ts';
import { progressOf } from '../k8s/rollout-progress.ts';
import { describeDifference, templateDifferences } from '../k8s/template-diff.ts';
import { workloadAt, type Workload } from '../k8s/workload.ts';
import { ageOf, count, earliest, formatDuration, HOUR } from '../text/index.ts';
import { replaceStuckPods } from './template-edits.ts';
import { differsInWhatIsAtFault } from './undo-helps.ts';

const MOST_DIFFERENCES = 4;
/** Set only to have the pods replaced, by kubectl or by a chart whose settings have changed. */
const RESTARTS = /^annotations\..*(restart|checksum|hash|sha256|reload|rollme|timestamp)|\.env\[STAKATER_/i;

interface Rollout {
  current: Revision;
  before: Revision;
  /** Ready pods of the revision before, which prove that it works. */
  serving: number;
  began: string | undefined;
  /** Some pods of the current revision work, and an undo replaces them. */
  isPartlyUp: boolean;
}

function rolloutBehind(view: View, workload: Workload, failing: readonly Pod[]): Rollout | undefined {
  const [current, ...older] = workload.controller ? revisionsOf(view, workload.controller) : [];
  if (!current || !failing.every((pod) => isOfRevision(pod, current))) return undefined;
  // Asked about one pod, the workload holds that pod alone.
  const { pods } = (workload.pods.length === 1 && workloadAt(view, workload.ref)) || workload;
  const podsOf = (revision: Revision) => pods.filter((pod) => isActive(pod) && isOfRevision(pod, revision));
  const works = (pod: Pod) =>
    isReady(pod) &&
    !failing.includes(pod) &&
    containerStatuses(pod).every(({ lastState }) => ageOf(lastState?.terminated?.finishedAt, view.now) > HOUR);
  const proven = older.find((revision) => podsOf(revision).some(works));
  // An older revision whose pods are still there and don't work is no way back.
  const before = proven ?? older.find((revision) => podsOf(revision).length === 0);
  if (!before) return undefined;
  // Going back to a revision reuses its object, which is then older than the one that it follows.
  const isReused = older.some(({ created }) => (created ?? '') > (current.created ?? ''));
  const began = isReused ? earliest(podsOf(current).map((pod) => pod.metadata.creationTimestamp)) : current.created;
  const isFresh = ageOf(began, view.now) < HOUR || progressOf(workload)?.rolledOut === false;
  if (!proven && (!isFresh || podsOf(current).some(works))) return undefined;
  // The last step was an undo. To undo that goes back to what someone has just given up.
  if (!proven && isReused && (before.created ?? '') > (current.created ?? '')) return undefined;
  return {
    current,
    before,
    began,
    isPartlyUp: podsOf(current).some(works),
    serving: podsOf(before).filter(works).length,
  };
}

function undo(workload: Workload, { before, serving, isPartlyUp }: Rollout, isAtFault: boolean): ProposedFix {
  const { ref, controller } = workload;
  const isPaused = controller?.kind === 'Deployment' && controller.spec?.paused;
  return {
    summary: `Go back to revision ${before.number}`,
    risk: serving > 0 && isAtFault && !isPartlyUp ? 'safe' : 'disruptive',
    actions: [
      ...(isPaused ? [{ type: 'resume' as const, target: ref }] : []),
      { type: 'undo', target: ref, revision: before.number },
      ...replaceStuckPods(workload),
    ],
    change: 'revert the last change to the pod template',
    target: ref,
  };
}

/**
 * Where a fault began with a rollout, adds when that was, what it changed, and the undo. `failing` are the pods that
 * show the fault: none where they were never created. The undo follows a fix that has commands, unless `undoFirst`.
 * The undo comes last where the older revision does not differ in what is at fault. A check that knows why a container
 * waits gives `waitingReason`, as the pod's status lags behind its events.
 */
export function withRollout(
  view: View,
  workload: Workload,
  failing: readonly Pod[],
  fault: Fault,
  { undoFirst, waitingReason }: { undoFirst?: boolean; waitingReason?: string } = {},
): Fault {
  const rollout = rolloutBehind(view, workload, failing);
  if (!rollout) return fault;
  const { current, before, serving, began } = rollout;
  const all = templateDifferences(before.template, current.template);
  const differences = all.filter(({ path }) => !RESTARTS.test(path));
  const when = began ? ` ${formatDuration(ageOf(began, view.now))} ago` : '';
  const lead = `revision ${current.number} was rolled out${when}`;
  if (all.length > 0 && differences.length === 0) {
    const text = `${lead}, but only restarted the pods: what changed is outside their template`;
    return { ...fault, evidence: [...fault.evidence, fromObject(text)] };
  }
  const more = differences.length - MOST_DIFFERENCES;
  const evidence = [
    serving > 0 ? `${lead}; revision ${before.number} still has ${count(serving, 'ready pod')}` : lead,
    ...differences
      .slice(0, MOST_DIFFERENCES)
      .map((each) => `since revision ${before.number}, ${describeDifference(each)}`),
    ...(more > 0 ? [`${count(more, 'more field')} changed`] : []),
  ];
  const isAtFault = differsInWhatIsAtFault(view, workload, failing, fault, before, differences, waitingReason);
  const place = undoFirst || !fault.fixes[0]?.actions.length ? 0 : 1;
  return {
    ...fault,
    evidence: [...fault.evidence, ...evidence.map(fromObject)],
    fixes: fault.fixes.toSpliced(isAtFault ? place : fault.fixes.length, 0, undo(workload, rollout, isAtFault)),
  };
}
