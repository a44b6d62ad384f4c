import { type Evidence, type Fault, fromObject, groupBy, memoized, type View } from '../../engine/index.ts';
import { type Instance, instancesOf, lastExit } from '../../k8s/container-state.ts';
import { type Condition, conditionOf, type Node, Pod } from '../../k8s/kinds/index.ts';
import { containerStatuses } from '../../k8s/pods.ts';
import { ageOf, clip, formatDuration, MINUTE, timestampOf } from '../../text/index.ts';

const JOINING_MS = 5 * MINUTE;
const LEAVING_TAINTS = ['ToBeDeletedByClusterAutoscaler', 'karpenter.sh/disrupted', 'karpenter.sh/disruption'];
const STOPPED_TAINTS = ['node.cloudprovider.kubernetes.io/shutdown', 'node.kubernetes.io/out-of-service'];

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
export function outageGrace(
  { metadata, spec }: Node,
  { status, message = '', lastTransitionTime }: Condition,
  now: number,
): Fault['grace'] {
  if (ageOf(metadata.creationTimestamp, now) < JOINING_MS) return { since: metadata.creationTimestamp, ms: JOINING_MS };
  const isLeaving =
    Boolean(metadata.deletionTimestamp) || spec?.taints?.some(({ key }) => LEAVING_TAINTS.includes(key));
  if (isLeaving) return { since: lastTransitionTime, ms: JOINING_MS };
  // A node is marked for a silent kubelet or runtime only after that has lasted about a minute.
  const hasWaited =
    status === 'Unknown' || /container runtime is down|PLEG is not healthy: pleg was last seen/.test(message);
  const began = Date.parse(lastTransitionTime ?? '') - (hasWaited && !spec?.unschedulable ? MINUTE : 0);
  return { since: began ? timestampOf(began) : undefined, ms: MINUTE };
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

/** Switched off, or taken out of use, by a person or by the platform. */
export function wasStopped(node: Node): boolean {
  const { metadata, spec } = node;
  const isMarked = spec?.taints?.some(({ key }) => [...LEAVING_TAINTS, ...STOPPED_TAINTS].includes(key));
  return (
    conditionOf(node, 'Ready')?.status !== 'True' &&
    [isMarked, spec?.unschedulable, metadata.deletionTimestamp].some(Boolean)
  );
}

const lostExit = ({ status }: Instance) => [lastExit(status)].find((exit) => exit?.exitCode === 255);

const podsLostAt = memoized((view, namespace: string | undefined) => {
  const lost = view
    .held(Pod, { namespace })
    .filter((pod) => containerStatuses(pod).some((status) => lastExit(status)?.exitCode === 255));
  return groupBy(
    lost.flatMap(instancesOf).filter(lostExit),
    (each) => `${each.pod.spec?.nodeName ?? ''} ${lostExit(each)?.finishedAt ?? ''}`,
  );
});

/**
 * When a container was lost to a restart of its node or its runtime. The runtime then gives all that were running the
 * code 255 and one time. Programs exit with 255 too, but not different ones in the same second.
 */
export function stoppedWithNode(view: View, instance: Instance): string | undefined {
  const exit = lostExit(instance);
  if (!exit?.finishedAt) return undefined;
  if (exit.reason === 'Unknown') return exit.finishedAt;
  const others =
    podsLostAt(view, view.scope.namespace).get(`${instance.pod.spec?.nodeName ?? ''} ${exit.finishedAt}`) ?? [];
  return others.some(({ pod, container }) => pod !== instance.pod && container.image !== instance.container.image)
    ? exit.finishedAt
    : undefined;
}
