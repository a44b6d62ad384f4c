import { isDefined, memoized, type Ref, refKey, type Scope, View } from '../../engine/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { ownerOf } from '../../k8s/workload.ts';
import { replicasCalledBy } from './called.ts';
import { isTelemetry } from './callee.ts';
import { callersInScope, type CallingWorkload, replicasToRead } from './callers.ts';
import { type FailingCall, failingCallsOf, isUnanswered } from './failing.ts';
import { oddAmong, oddInFailing, type OddReplicas } from './odd-replicas.ts';
import { failingRequestsOf } from './served.ts';
import { slownessOf, waitedForBy } from './slowness.ts';

// Which workloads in scope are seen to fail, and where their failing replicas run.

export function showsTrouble(view: View, replicas: readonly Pod[]): boolean {
  const calls = view.each(replicas, (pod) => failingCallsOf(view, pod)).flat();
  return calls.some((call) => !isTelemetry(call)) || failingRequestsOf(view, replicas) !== undefined;
}

const failingWorkloads = memoized((view, scope: Scope) => {
  const failing = view.each(callersInScope(view, scope).read, ({ ref, pod, replicas }) => {
    const slowness = slownessOf(view, replicas);
    if (!slowness && !showsTrouble(view, replicas)) return [];
    const callees = slowness ? waitedForBy(view, slowness).replicas : replicasCalledBy(view, pod);
    return [ref, ...callees.flatMap(([callee]) => (callee ? ownerOf(view, callee) : []))];
  });
  return new Set(failing.flat().map(refKey));
});

/** Whether a workload, or one that calls it, logs errors, fails requests or is slow. */
export const isFailingInScope = (view: View, workload: Ref): boolean =>
  failingWorkloads(view, view.scope).has(refKey(workload));

/** The same in any scope. Outside a sweep, only the workload's own pods are read. */
export function isSeenToFail(view: View, workload: Ref, pods: readonly Pod[]): boolean {
  if (view.scope.sweep) return isFailingInScope(view, workload);
  const replicas = replicasToRead(pods, view.scope);
  return showsTrouble(view, replicas) || slownessOf(view, replicas) !== undefined;
}

/** The calls of a pod that may be lost on the way. */
export const lostCallsOf = (view: View, pod: Pod): FailingCall[] =>
  failingCallsOf(view, pod).filter((call) => !isTelemetry(call) && (isUnanswered(call) || call.stage === 'connection'));

export interface OddWorkload extends OddReplicas {
  ref: Ref;
  /** Completes "Its pod ...". */
  how: string;
  isNetwork: boolean;
}

function oddWorkload(view: View, { ref, replicas }: CallingWorkload): OddWorkload | undefined {
  const [lost] = replicas.flatMap((pod) => lostCallsOf(view, pod));
  const byCalls = lost && oddAmong(view, replicas, (pod) => lostCallsOf(view, pod).length > 0, lost.error.span?.first);
  if (byCalls)
    return {
      ...byCalls,
      ref,
      how: `cannot reach ${lost.service?.metadata.name ?? lost.host ?? 'what it calls'}`,
      isNetwork: true,
    };
  const failing = failingRequestsOf(view, replicas);
  const byRequests = failing && oddInFailing(view, replicas, failing);
  if (byRequests) return { ...byRequests, ref, how: 'fails its requests', isNetwork: false };
  const slow = slownessOf(view, replicas)?.odd;
  return slow && { ...slow, ref, how: 'is slow', isNetwork: false };
}

/** Those with replicas that fail, beside others of the same revision that work. */
export const oddWorkloads = memoized((view, scope: Scope): OddWorkload[] =>
  view
    .each(callersInScope(view, scope).read, (caller) =>
      caller.replicas.length > 1 ? oddWorkload(view, caller) : undefined,
    )
    .filter(isDefined)
    .filter(({ isOfRevision }) => !isOfRevision),
);

/** Every call in scope that may be lost on the way, with its workload. */
export const lostCallsInScope = memoized((view, scope: Scope) =>
  view
    .each(callersInScope(view, scope).read, ({ ref, replicas }) =>
      view.each(replicas, (pod) => lostCallsOf(view, pod).map((call) => ({ ...call, caller: ref }))).flat(),
    )
    .flat(),
);
