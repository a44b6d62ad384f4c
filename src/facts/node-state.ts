import { fromObject, type Evidence, type Fault, type View } from '../engine/index.ts';
import { conditionOf, type Condition, type Node } from '../k8s/kinds/index.ts';
import { ageOf, clip, formatDuration, MINUTE } from '../text/index.ts';

const JOINING_MS = 5 * MINUTE;
const LEAVING_TAINTS = ['ToBeDeletedByClusterAutoscaler', 'karpenter.sh/disrupted', 'karpenter.sh/disruption'];

/** The condition that keeps a node from running pods. A cordon is not one. */
export function outageOf(node: Node): Condition | undefined {
  const ready = conditionOf(node, 'Ready');
  if (ready && ready.status !== 'True') return ready;
  const network = conditionOf(node, 'NetworkUnavailable');
  return network?.status === 'True' ? network : undefined;
}

export function pressuresOn(node: Node): Condition[] {
  if (outageOf(node)) return [];
  return (node.status?.conditions ?? []).filter(
    ({ type, status }) => /^(Disk|Memory|PID)Pressure$/.test(type) && status === 'True',
  );
}

/** A node is not ready for a while as it is added or removed. */
export function outageGrace({ metadata, spec }: Node, { lastTransitionTime }: Condition, now: number): Fault['grace'] {
  if (ageOf(metadata.creationTimestamp, now) < JOINING_MS) return { since: metadata.creationTimestamp, ms: JOINING_MS };
  const isLeaving =
    Boolean(metadata.deletionTimestamp) || spec?.taints?.some(({ key }) => LEAVING_TAINTS.includes(key));
  return { since: lastTransitionTime, ms: isLeaving ? JOINING_MS : MINUTE };
}

export function conditionEvidence(
  view: View,
  { type, status, reason, message, lastTransitionTime }: Condition,
): Evidence {
  const age = ageOf(lastTransitionTime, view.now);
  const lasting = Number.isFinite(age) ? ` for ${formatDuration(age)}` : '';
  return fromObject(
    `${type ?? ''} has been ${status ?? ''}${lasting}: ${clip(message ?? reason ?? 'no reason given', 400)}`,
  );
}
