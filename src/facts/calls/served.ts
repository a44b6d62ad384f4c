import { memoized, View } from '../../engine/index.ts';
import { conditionOf, Pod } from '../../k8s/kinds/index.ts';
import { readyPods } from '../../k8s/network/backends.ts';
import { isReady } from '../../k8s/pods.ts';
import type { RepeatedError } from '../../logs/calls/repeated-errors.ts';
import { failingAmong, type FailingRequests, inOrderOfTime, type ServedRequest } from '../../logs/requests/failures.ts';
import { SECOND } from '../../text/index.ts';
import { dnsService } from '../network/dns.ts';
import { replicasCalledBy } from './called.ts';
import { recentLogsOf } from './callers.ts';

// The requests that a workload's replicas have served.

export const requestsOf = memoized((view, pod: Pod): ServedRequest[] =>
  recentLogsOf(view, pod).flatMap(({ log }) => log?.requests ?? []),
);

export const logsReadAt = (view: View, pods: readonly Pod[]) =>
  Math.max(view.now, ...pods.flatMap((pod) => recentLogsOf(view, pod).flatMap(({ log }) => log?.at ?? [])));

const failuresLoggedBy = memoized((view, pods: readonly Pod[]): FailingRequests | undefined => {
  const requests = view.each(pods.filter(isReady), (pod) => requestsOf(view, pod)).flat();
  return requests.length > 0
    ? failingAmong(requests.sort(inOrderOfTime), logsReadAt(view, pods.filter(isReady)))
    : undefined;
});

const TOGETHER_MS = 5 * SECOND;
const endOf = (failing?: FailingRequests) => failing?.failed.at(-1)?.time ?? NaN;
export const endTogether = (a: FailingRequests, b?: FailingRequests): boolean =>
  Math.abs(endOf(a) - endOf(b)) < TOGETHER_MS;

/** Every pod calls the cluster's DNS, though no setting names it. */
function hasDnsComeBack(view: View, from: number): boolean {
  const service = view.optional(() => dnsService(view));
  const pods = service && view.optional(() => readyPods(view, service));
  return pods?.some((pod) => Date.parse(conditionOf(pod, 'Ready')?.lastTransitionTime ?? '') >= from) ?? false;
}

/** Outages that follow each other are no bursts of one fault: the last had an error of its own, or new pods ended it. */
function wereSeparate(view: View, pods: readonly Pod[], failing: FailingRequests, seen: Set<Pod>): boolean {
  const [pod, from] = [pods[0], (failing.pausedAfter ?? NaN) - TOGETHER_MS];
  if (!pod || !from || seen.has(pod)) return false;
  seen.add(pod);
  const errors = pods.flatMap((each) => recentLogsOf(view, each).flatMap(({ log }) => log?.errors ?? []));
  const isOfLast = ({ span }: RepeatedError) =>
    span && span.first >= from && Math.abs(span.last - endOf(failing)) < 2 * TOGETHER_MS;
  if (errors.some(({ bursts, span }) => bursts && (span?.last ?? 0) >= from)) return false;
  return (
    errors.some(isOfLast) ||
    hasDnsComeBack(view, from) ||
    replicasCalledBy(view, pod).some((callee) => {
      if (callee.some(({ metadata }) => Date.parse(metadata.creationTimestamp ?? '') >= from)) return true;
      const theirs = failuresLoggedBy(view, callee);
      return theirs && endTogether(failing, theirs) && (theirs.isOver || wereSeparate(view, callee, theirs, seen));
    })
  );
}

/** Also where that is over. */
export const failedRequestsOf = memoized((view, pods: readonly Pod[]): FailingRequests | undefined => {
  const failing = failuresLoggedBy(view, pods);
  return failing && wereSeparate(view, pods, failing, new Set()) ? { ...failing, bursts: 0, isOver: true } : failing;
});

export function failingRequestsOf(view: View, pods: readonly Pod[]): FailingRequests | undefined {
  const failing = failedRequestsOf(view, pods);
  return failing?.isOver ? undefined : failing;
}
