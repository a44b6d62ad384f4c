import { unique } from '../engine/index.ts';
import { count } from '../text/index.ts';
import { conditionOf, type Container, type ContainerStatus, type Pod, type PodTemplate } from './kinds/index.ts';
import type { LogRequest } from './probes/reads.ts';

export function isReady(pod: Pod): boolean {
  return conditionOf(pod, 'Ready')?.status === 'True';
}

/** Known only by a row of `kubectl get` or by events. The reason of its Ready condition is the row's STATUS. */
export function isOnlyListed(pod: Pod): boolean {
  return pod.spec?.containers.length === 0;
}

export function hasEnded(pod: Pod): boolean {
  return pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';
}

/** Running, or meant to be: neither ended nor being deleted. */
export function isActive(pod: Pod): boolean {
  return !hasEnded(pod) && !pod.metadata.deletionTimestamp;
}

/** Since when a pod has not been ready. */
export function notReadySince(pod: Pod): string | undefined {
  return conditionOf(pod, 'Ready')?.lastTransitionTime ?? pod.metadata.creationTimestamp;
}

/** The containers that run side by side: the ordinary ones, and init containers that are sidecars. */
export function runningContainers(template: PodTemplate): readonly Container[] {
  const { containers = [], initContainers } = template.spec ?? {};
  if (!initContainers) return containers;
  return [...containers, ...initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always')];
}

export function allContainers(template: PodTemplate): Container[] {
  return [...(template.spec?.initContainers ?? []), ...(template.spec?.containers ?? [])];
}

export function containerStatuses(pod: Pod): ContainerStatus[] {
  return [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
}

export function podAddresses(pod: Pod): string[] {
  const addresses = (pod.status?.podIPs ?? []).map(({ ip }) => ip);
  return addresses.length > 0 || !pod.status?.podIP ? addresses : [pod.status.podIP];
}

/** How probes name a pod. */
export function podTarget(pod: Pod): Pick<LogRequest, 'namespace' | 'pod'> {
  return { namespace: pod.metadata.namespace ?? '', pod: pod.metadata.name };
}

/** "web-x2x4p and 2 more pods" */
export function describePods(pods: readonly Pod[]): string {
  const first = pods[0]?.metadata.name ?? '';
  return pods.length > 1 ? `${first} and ${count(pods.length - 1, 'more pod')}` : first;
}

export const nodesOf = (pods: readonly Pod[]) => unique(pods.flatMap(({ spec }) => spec?.nodeName ?? []));
