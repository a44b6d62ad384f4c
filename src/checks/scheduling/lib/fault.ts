import { nodeMakersOf } from '../../../facts/custom/node-makers.ts';
import { fromObject, isKind, refOf } from '../../../engine/index.ts';
import type { Evidence, Fault, Symptom, View } from '../../../engine/index.ts';
import { workloads } from '../../../facts/subjects/workloads.ts';
import { sourceOf, withRollout } from '../../../actions/index.ts';
import { eventEvidence, eventsOf } from '../../../k8s/events.ts';
import { Node } from '../../../k8s/kinds/index.ts';
import { nearMisses } from '../../../k8s/scheduling/placement.ts';
import { rivalReasons } from '../../../k8s/scheduling/scheduler-message.ts';
import type { Workload } from '../../../k8s/workload.ts';
import { ageOf, count, formatDuration, latest, listOf, MINUTE } from '../../../text/index.ts';
import { deadlockOf, makingWay } from './deadlock.ts';
import { tolerate } from './toleration.ts';
import { unscheduledIn, type Refused, type Stated } from './unscheduled.ts';
import type { Waiting } from './waiting.ts';
import { describeRefusal, nodeNames, listPodNames } from '../../../k8s/scheduling/wording.ts';

/** What a check has to say of its own. The rest of the fault is the same for all. */
export type RefusalDetails = Pick<Fault, 'summary' | 'fixes'> & Partial<Fault>;

const MOST_REASONS = 8;
/** What the nodes' labels decide between. */
const BY_LABELS: readonly unknown[] = ['node-selector', 'cordon', 'taint', 'node-state'];
// The cluster autoscaler's and Karpenter's events on a pod.
const ADDING_A_NODE = ['TriggeredScaleUp', 'Nominated'];
const ADDING_NONE = ['NotTriggerScaleUp', 'FailedScaleUp'];

export function pendingEvidence(view: View, { pods, since }: Waiting): Evidence {
  const age = ageOf(since, view.now);
  const lasting = Number.isFinite(age) ? ` for ${formatDuration(age)}` : '';
  return fromObject(`${listPodNames(pods)} ${pods.length > 1 ? 'have' : 'has'} been waiting for a node${lasting}`);
}

/** Each node under the first reason that rules it out. */
function nodesByReason({ fleet: { nodes }, placement, cause, further }: Refused): Evidence[] {
  let left = nodes.all;
  const groups = placement.refusals.flatMap((refusal) => {
    const group = refusal.nodes.and(left);
    left = left.minus(group);
    return group.isEmpty ? [] : { refusal, group };
  });
  // The last came nearest to taking the pod.
  const lines = groups
    .toReversed()
    .slice(0, MOST_REASONS)
    .map(({ refusal, group }) => {
      return `${group.size} of ${count(nodes.list.length, 'node')} (${nodeNames(nodes, group)}): ${describeRefusal(refusal)}`;
    });
  const more = groups.length - MOST_REASONS;
  const besides = further
    .filter(({ stage }) => !(stage === 'repelled' && cause.stage === 'anti-affinity'))
    .map(({ among, refusals }) => `besides, on ${nodeNames(nodes, among)}: ${describeRefusal(refusals[0])}`);
  return [...lines, ...(more > 0 ? [`the other nodes have ${count(more, 'more reason')}`] : []), ...besides].map(
    fromObject,
  );
}

function statedEvidence({ condition, reasons, isSettled }: Stated): Evidence[] {
  const said = `the scheduler says: ${condition?.message?.split(' preemption:')[0] ?? 'nothing more'}`;
  const rivals = rivalReasons(reasons).filter(({ stage }) => !isSettled || !BY_LABELS.includes(stage));
  const doubt =
    rivals.length > 0 &&
    `it gives only each node's first refusal, so ${listOf(
      rivals.map(({ nodes, text }) => `"${nodes} ${text}"`),
      3,
      'or',
    )} ` + 'may be the cause instead';
  return [said, ...(doubt ? [doubt] : [])].map(fromObject);
}

/** How long to wait before calling it a fault, and what is being done about it meanwhile. */
function progressOn(view: View, unscheduled: Refused | Stated): Pick<Fault, 'grace' | 'evidence'> & Partial<Fault> {
  const { pod, pods, since } = unscheduled;
  const nominated = pods.find(({ status }) => status?.nominatedNodeName)?.status?.nominatedNodeName;
  if (nominated) {
    const evidence = [fromObject(`the scheduler is evicting pods of lower priority from ${nominated} to make room`)];
    return { grace: { since, ms: 5 * MINUTE }, evidence };
  }
  const scaling = eventsOf(view, pod).find(({ reason = '' }) => [...ADDING_A_NODE, ...ADDING_NONE].includes(reason));
  const evidence = scaling ? [eventEvidence(view, scaling)] : [];
  if (ADDING_A_NODE.includes(scaling?.reason ?? '')) return { grace: { since, ms: 5 * MINUTE }, evidence };
  const leaving = makingWay(view, unscheduled);
  if (leaving.length === 0) return { grace: { since, ms: MINUTE }, evidence };
  // A deletionTimestamp is the end of the grace period. A pod that is still there shows that even an undated dump is before it.
  const deadline = latest(leaving.map(({ metadata }) => metadata.deletionTimestamp));
  const isInTime = ageOf(deadline, view.now) < 0 && view.scope.graceMs !== 0;
  return {
    ...(isInTime && { severity: 'info', intended: true }),
    grace: isInTime
      ? { since, ms: ageOf(since, Date.parse(deadline ?? '')) + MINUTE }
      : { since: deadline, ms: MINUTE },
    evidence: [...evidence, fromObject(`it will fit once ${listPodNames(leaving)} has shut down`)],
  };
}

export function refusalFault(view: View, unscheduled: Refused | Stated, account: RefusalDetails): Fault {
  const progress = progressOn(view, unscheduled);
  const reasons = unscheduled.basis === 'state' ? nodesByReason(unscheduled) : statedEvidence(unscheduled);
  return {
    object: sourceOf(unscheduled.workload),
    severity: 'error',
    confidence: unscheduled.basis === 'state' && unscheduled.isProven ? 'confirmed' : 'likely',
    ...progress,
    ...account,
    dependsOn: [...(account.dependsOn ?? []), ...nodeMakersOf(view, unscheduled.pod)],
    evidence: [pendingEvidence(view, unscheduled), ...reasons, ...(account.evidence ?? []), ...progress.evidence],
  };
}

/** A taint that alone keeps the pod from a node is another way in, though the node may be kept for others. */
function otherWaysIn(refused: Refused) {
  if (refused.stage === 'taint') return [];
  const tainted = nearMisses(refused.fleet, refused.placement).find(({ stage }) => stage === 'taint');
  return tainted ? tolerate(refused, tainted) : [];
}

/** Pods that every node refuses, for another reason than their own rollout. Its checks go by the stage that stops them. */
export const refusedPods: Symptom<Refused | Stated, Workload> = {
  of: workloads,
  find: (view, workload) =>
    unscheduledIn(view, workload)
      .filter((pods) => pods.basis !== 'silence')
      .filter((pods) => !deadlockOf(view, pods)),
  complete(view, pods, fault) {
    if (pods.basis === 'state' && isKind(fault.object, Node)) return fault;
    const fixes = [...fault.fixes, ...(pods.basis === 'state' ? otherWaysIn(pods) : [])];
    return withRollout(view, pods.workload, pods.pods, { ...fault, fixes });
  },
};

/** "No node", or "No node that it can use" where others were ruled out before. */
export function noNode({ fleet, cause }: Refused): string {
  return cause.among.size < fleet.nodes.list.length ? 'No node that it can use' : 'No node';
}

export function nodeRefs({ fleet, cause }: Refused, most: number) {
  return fleet.nodes.in(cause.among, most).map(refOf);
}
