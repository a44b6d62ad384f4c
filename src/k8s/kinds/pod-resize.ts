import type { V1Pod } from '@kubernetes/client-node';
import type { Wire } from './fields.ts';

/** What the containers run with, only of a pod whose resize is held up. Before Kubernetes 1.33 `status.resize` told that. */
export function heldResize({ status }: Wire<V1Pod>) {
  const isHeld =
    Boolean(status?.resize) ||
    status?.conditions?.some(({ type }) => type === 'PodResizePending' || type === 'PodResizeInProgress');
  if (!isHeld) return undefined;
  const actual = (status?.containerStatuses ?? []).map(({ name, resources }) => ({ name, resources }));
  return { state: status?.resize, actual };
}
