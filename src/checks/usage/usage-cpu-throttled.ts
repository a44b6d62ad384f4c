import { byHand, deletePods, editContainer, sourceOf, withRollout } from '../../actions/index.ts';
import { defineCheck, type Fault, isDefined, type ProposedFix, View } from '../../engine/index.ts';
import { replicasToRead } from '../../facts/calls/callers.ts';
import { requestsOf } from '../../facts/calls/served.ts';
import { SLOW_MS, slownessOf, timedRequestsOf, waitsForCallee } from '../../facts/calls/slowness.ts';
import { describeContainer } from '../../facts/containers/trouble.ts';
import { alertEvidence, alertsAbout } from '../../facts/numbers/alerts.ts';
import { oddAmongPeers } from '../../facts/numbers/compare.ts';
import { cadvisorOf, numbersOfPod, watchedOnNode } from '../../facts/numbers/readings.ts';
import { lastValue, type Numbers, riseOf, seriesOf } from '../../facts/numbers/series.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import type { Instance } from '../../k8s/container-state.ts';
import type { Container } from '../../k8s/kinds/index.ts';
import { isMeshSidecar } from '../../k8s/mesh.ts';
import { METRIC } from '../../k8s/metrics.ts';
import { allContainers, isActive } from '../../k8s/pods.ts';
import { cadvisorMetrics } from '../../k8s/probes/numbers.ts';
import { formatQuantity, parseQuantity } from '../../k8s/quantity.ts';
import { revisionHash } from '../../k8s/revisions.ts';
import type { Workload } from '../../k8s/workload.ts';
import { formatAmount, SECOND } from '../../text/index.ts';
import { isUnderSuspicion, runningInstances, usages } from './lib/subject.ts';

/** The share of periods from which kubernetes-mixin alerts. */
const LEAST_SHARE = 0.25;
const FEWEST_PERIODS = 30;

interface Throttling extends Instance {
  share: number;
  source: string;
  /** The share is of the container's whole run. */
  isSinceStart: boolean;
}

const limitOf = ({ resources }: Container) => parseQuantity(resources?.limits?.cpu);
const useOf = (view: View, { pod, container }: Instance) =>
  lastValue(numbersOfPod(view, pod), METRIC.cpu, { container: container.name });
const isNearLimit = (view: View, instance: Instance) => (useOf(view, instance) ?? 0) >= limitOf(instance.container) / 2;

function throttlingIn(numbers: Numbers | undefined, instance: Instance): Throttling | undefined {
  const [all, held] = [METRIC.periods, METRIC.throttledPeriods].map((name) =>
    seriesOf(numbers, name, { container: instance.container.name }),
  );
  const isSinceStart = !((riseOf(all) ?? 0) > 0 && (riseOf(held) ?? -1) >= 0);
  const [periods = 0, throttled = 0] = [all, held].map((series) =>
    isSinceStart ? series?.points.at(-1)?.[1] : riseOf(series),
  );
  return numbers && periods >= FEWEST_PERIODS
    ? { ...instance, share: throttled / periods, source: numbers.source, isSinceStart }
    : undefined;
}

/** The counters run from the container's start. They tell of the present only where it is still near its limit. */
function throttlingNow(view: View, first: Throttling): Throttling | undefined {
  if (!first.isSinceStart || (first.share >= LEAST_SHARE && isNearLimit(view, first))) return first;
  const later =
    first.share > 0 ? throttlingIn(watchedOnNode(view, cadvisorMetrics, METRIC.periods, first.pod), first) : undefined;
  return later?.isSinceStart ? undefined : later;
}

function moreCpu(workload: Workload, { pod, container, share }: Instance & { share: number }): ProposedFix {
  const limit = limitOf(container);
  const wanted = allContainers(workload.template).find(({ name }) => name === container.name);
  if (
    wanted &&
    workload.controller &&
    workload.pods.every((each) => revisionHash(each) === revisionHash(pod)) &&
    !(limitOf(wanted) <= limit && limitOf(wanted) > 0) &&
    pod.metadata.generation !== 1
  ) {
    const summary = `Replace ${pod.metadata.name}, whose CPU limit is lower than its template's`;
    return { summary, risk: 'disruptive', actions: [deletePods(pod.metadata.namespace, [pod.metadata.name])] };
  }
  // What it would use is unknown while it is held back. The more of the time that is, the more it gets, up to a core more.
  const raised = Math.max(2 * limit, Math.min(limit / Math.max(0.1, 1 - share), limit + 1));
  const cpu = formatQuantity('cpu', Math.max(0.2, Math.ceil(20 * raised) / 20));
  // A request that is not written follows the limit, and the pod may then fit no node.
  const requests = wanted?.resources?.requests?.cpu
    ? {}
    : { requests: { cpu: container.resources?.requests?.cpu ?? formatQuantity('cpu', limit) } };
  return editContainer(workload, container.name, `Raise the CPU limit of ${container.name} to ${cpu}`, {
    resources: { limits: { cpu }, ...requests },
  });
}

const about = {
  id: 'usage-cpu-throttled',
  title: 'A container is held back at its CPU limit, and something waits for it',
  explanation: `The kernel pauses a container that has used its limit, until the next period of 100 ms. That is a fault only with a victim:
its requests are slow, its probes time out, or its callers give up. A batch job that runs at its limit is not reported, and nor is a
workload that only waits for a slow callee. Without the numbers, an alert on throttling shows it too.`,
  aspect: 'speed',
} as const;

export const throttledByAlert = defineCheck({
  ...about,
  subject: workloads,
  run(view, workload) {
    const [alert] = alertsAbout(view, workload, 'throttling');
    if (!alert) return undefined;
    // A pod that was resized in place has a limit of its own.
    const named = workload.pods.find(({ metadata }) => metadata.name === alert.labels.pod);
    const limited = runningInstances(named ? [named] : workload.pods).filter(({ container }) => limitOf(container) > 0);
    const instance =
      limited.find(({ container }) => container.name === alert.labels.container) ??
      limited.find(({ container }) => !isMeshSidecar(container.name));
    if (!instance) return undefined;
    const isMeasured = view.origin === 'cluster' && throttlingIn(cadvisorOf(view, instance.pod), instance);
    if (isMeasured) return undefined;
    return {
      object: sourceOf(workload),
      key: instance.container.name,
      severity: 'info',
      untilNeeded: { isHidden: true },
      confidence: 'likely',
      summary: `${describeContainer(instance)} is throttled at its CPU limit of ${instance.container.resources?.limits?.cpu ?? ''}`,
      evidence: [alertEvidence(view, alert)],
      fixes: [moreCpu(workload, { ...instance, share: 0 }), byHand('Find why it needs more CPU than it did')],
    };
  },
});

export const cpuThrottled = defineCheck({
  ...about,
  subject: usages,
  run(view, usage) {
    const { workload, pods } = usage;
    const limited = runningInstances(pods).filter(({ container }) => limitOf(container) > 0);
    if (limited.length === 0 || workload.controller?.kind === 'Job') return undefined;
    const isSuspect = isUnderSuspicion(view, usage);
    if (!isSuspect && !limited.some((each) => isNearLimit(view, each))) return undefined;
    const slowness = isSuspect ? slownessOf(view, replicasToRead(pods, view.scope)) : undefined;
    if (slowness && waitsForCallee(view, slowness)) return undefined;
    const all = view
      .each(limited.slice(0, 12), (each) => throttlingIn(cadvisorOf(view, each.pod), each))
      .filter(isDefined);
    const [worst] = all
      .filter(({ pod }) => !slowness?.odd || slowness.pods.includes(pod))
      .sort((a, b) => b.share - a.share);
    const throttling = worst && (isSuspect ? throttlingNow(view, worst) : worst);
    if (!throttling || throttling.share < LEAST_SHARE) return undefined;

    const { pod, container, share, source, isSinceStart } = throttling;
    // A replica with no limit has no such counter.
    const peers = runningInstances(pods)
      .filter((each) => each.pod !== pod && each.container.name === container.name)
      .flatMap((each) =>
        limitOf(each.container) > 0
          ? (all.find((other) => other.pod === each.pod && other.container === each.container)?.share ?? [])
          : 0,
      );
    const comparedWith = oddAmongPeers(share, peers, LEAST_SHARE);
    const [limit, used] = [container.resources?.limits?.cpu ?? '', useOf(view, throttling)];
    const isFelt =
      slowness &&
      slowness.ms >= SLOW_MS &&
      (slowness.against !== 'none' || (share >= 0.5 && isNearLimit(view, throttling)));
    // Where nothing times its requests, a replica that is held back while its twins are not is taken to serve them slowly.
    const isBehindPeers =
      comparedWith && share >= 0.5 && requestsOf(view, pod).length > 0 && timedRequestsOf(view, [pod]).length === 0;
    const isHarmful = Boolean(isFelt) || Boolean(isBehindPeers);
    const effect = isFelt ? `, and requests take ${formatAmount(slowness.ms / SECOND, 'seconds')}` : '';
    const fault: Fault = {
      object: sourceOf(workload),
      key: container.name,
      severity: isHarmful ? 'warning' : 'info',
      untilNeeded: { isHidden: !isHarmful },
      confidence: isFelt ? 'confirmed' : 'likely',
      summary: `${describeContainer(throttling)}${comparedWith ? ` of ${pod.metadata.name}` : ''} is throttled ${formatAmount(share, 'share')} of the time at its CPU limit of ${limit}${effect}`,
      measurements: [
        {
          name: `the share of periods in which ${pod.metadata.name} ${isSinceStart ? 'has been' : 'is'} throttled`,
          unit: 'share',
          value: share,
          source,
          ...(comparedWith && { comparedWith }),
        },
        ...(used === undefined
          ? []
          : [
              {
                name: `the CPU use of ${container.name}`,
                unit: 'cores',
                value: used,
                source,
                comparedWith: { kind: 'limit', value: limitOf(container) },
              } as const,
            ]),
      ],
      evidence: [],
      fixes: [moreCpu(workload, throttling), byHand('Find why it needs more CPU than it did')],
    };
    return comparedWith ? fault : withRollout(view, workload, workload.pods.filter(isActive), fault);
  },
});
