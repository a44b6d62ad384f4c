import { View } from '../../engine/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { isReady, nodesOf } from '../../k8s/pods.ts';
import { revisionHash } from '../../k8s/revisions.ts';
import type { FailingRequests } from '../../logs/requests/failures.ts';
import { count, listOf } from '../../text/index.ts';
import { recentLogsOf } from './callers.ts';
import { requestsOf } from './served.ts';

/** Replicas that fail, beside others that do the same work and do not. */
export interface OddReplicas {
  failing: Pod[];
  well: Pod[];
  /** Those that fail are of a revision that none of the others is of. */
  isOfRevision: boolean;
}

const FEWEST_TO_COMPARE = 5;

export function oddAmong(
  view: View,
  pods: readonly Pod[],
  fails: (pod: Pod) => boolean,
  since = 0,
): OddReplicas | undefined {
  const hasWorked = (pod: Pod) => {
    const requests = requestsOf(view, pod).filter(({ time = since }) => time >= since);
    if (requests.length > 0)
      return (
        requests.length >= FEWEST_TO_COMPARE &&
        requests.filter(({ hasFailed }) => hasFailed).length < requests.length / 10
      );
    return recentLogsOf(view, pod).some(
      ({ log }) => (log?.messages ?? 0) >= FEWEST_TO_COMPARE && log?.requests.length === 0,
    );
  };
  const [failing, well] = [pods.filter(fails), pods.filter((pod) => !fails(pod) && isReady(pod) && hasWorked(pod))];
  const isOfRevision = failing.every((pod) => well.every((other) => revisionHash(other) !== revisionHash(pod)));
  return failing.length > 0 && well.length > 0 && (isOfRevision || failing.length <= well.length)
    ? { failing, well, isOfRevision }
    : undefined;
}

/** The replicas that have more than their part of the failed requests. */
export function oddInFailing(view: View, pods: readonly Pod[], { failed }: FailingRequests): OddReplicas | undefined {
  const fails = ({ metadata }: Pod) =>
    failed.filter(({ pod }) => pod === metadata.name).length > failed.length / (4 * pods.length);
  return oddAmong(view, pods, fails, failed[0]?.time);
}

export function describeOdd({ failing, well, isOfRevision }: OddReplicas): string {
  const names = listOf(failing.map(({ metadata }) => metadata.name));
  const others = isOfRevision
    ? `${count(well.length, 'replica')} of another revision`
    : `${count(well.length, 'other replica')} on ${listOf(nodesOf(well))}`;
  return `only ${names} on ${listOf(nodesOf(failing))} ${failing.length > 1 ? 'fail' : 'fails'}; ${others} ${well.length > 1 ? 'work' : 'works'}`;
}
