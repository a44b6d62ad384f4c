import { indexBy, memoized, refKey, refOf, type Scope, unique, View } from '../../engine/index.ts';
import { Pod, Service } from '../../k8s/kinds/index.ts';
import { servicesSelecting } from '../../k8s/network/backends.ts';
import { inOrderOfTime } from '../../logs/requests/failures.ts';
import { servicesCalledBy } from './called.ts';
import { isTelemetry } from './callee.ts';
import { callersInScope, type CallingWorkload } from './callers.ts';
import { failingCallsOf } from './failing.ts';
import { failingRequestsOf, requestsOf } from './served.ts';

// What the callers of a server show of it.

/** So many requests in a row show that a route works again. */
const RECOVERED = 20;

const calledInTrouble = memoized((view, scope: Scope) => {
  const troubled = view.each(callersInScope(view, scope).read, ({ pod, replicas }) => {
    const calls = failingCallsOf(view, pod).filter((call) => !isTelemetry(call));
    const isTroubled = calls.length > 0 || failingRequestsOf(view, replicas) !== undefined;
    return isTroubled ? [...servicesCalledBy(view, pod), ...calls.flatMap(({ service }) => service ?? [])] : [];
  });
  return new Set(troubled.flat().map((service) => refKey(refOf(service))));
});

/** Whether a workload in scope that calls this Service logs errors or fails its own requests. */
export const hasTroubledCaller = (view: View, service: Service): boolean =>
  view.origin === 'cluster' && calledInTrouble(view, view.scope).has(refKey(refOf(service)));

const callersByService = memoized((view, scope: Scope) => {
  const calls = view.each(callersInScope(view, scope).read, (caller) => ({
    caller,
    services: servicesCalledBy(view, caller.pod),
  }));
  return indexBy(calls, ({ services }) => services);
});

/** Of the workloads in scope whose logs are read, those whose settings lead to this pod. */
export function callersOfPod(view: View, { metadata }: Pod): CallingWorkload[] {
  const services = view.origin === 'cluster' ? servicesSelecting(view, metadata.namespace, metadata.labels) : [];
  return unique(
    services.flatMap((service) => callersByService(view, view.scope).get(service) ?? []).map(({ caller }) => caller),
  );
}

/** Whether the routes of a server's callers that failed at this time have worked again since. */
export function callersRecovered(view: View, server: Pod, time: number): boolean {
  return callersOfPod(view, server).some(({ replicas }) => {
    const requests = replicas.flatMap((pod) => requestsOf(view, pod)).sort(inOrderOfTime);
    const first = requests.find(({ hasFailed, time: at = 0 }) => hasFailed && at >= time);
    const later = first ? requests.slice(requests.indexOf(first)).filter(({ route }) => route === first.route) : [];
    return later
      .map(({ hasFailed }) => Number(hasFailed))
      .join('')
      .includes('0'.repeat(RECOVERED));
  });
}
