import { type Hop, inScope, type Subject, unique, View } from '../../../engine/index.ts';
import { isFailingInScope, isSeenToFail } from '../../../facts/calls/in-trouble.ts';
import { givenTo } from '../../../facts/given.ts';
import { sampleOf } from '../../../facts/network/port-survey.ts';
import { sweepAgain } from '../../../facts/nodes/health.ts';
import { alertsAbout } from '../../../facts/numbers/alerts.ts';
import { isInBudget, nodesInBudget } from '../../../facts/numbers/budget.ts';
import { numbersOfPod } from '../../../facts/numbers/readings.ts';
import { describeUse, fullest, shareOf } from '../../../facts/numbers/reserve.ts';
import { lastValue } from '../../../facts/numbers/series.ts';
import { workloads } from '../../../facts/subjects/workloads.ts';
import { type Instance, instancesOf } from '../../../k8s/container-state.ts';
import { Pod } from '../../../k8s/kinds/index.ts';
import { METRIC } from '../../../k8s/metrics.ts';
import { containerStatuses, isActive, isReady } from '../../../k8s/pods.ts';
import { parseQuantity } from '../../../k8s/quantity.ts';
import { controllerKinds, ownersOf, type Workload, workloadAt } from '../../../k8s/workload.ts';
import { ageOf, formatAmount, MINUTE, type Unit } from '../../../text/index.ts';
import { ephemeralOf } from './ephemeral.ts';

/** A workload, and those of its pods that have numbers. */
export interface Usage {
  workload: Workload;
  pods: Pod[];
}

const hasGivenSeries = (view: View) => givenTo(view).series.length > 0;

const MOST_PODS = { sweep: 6, named: 12 };

const isRunning = (pod: Pod) => isActive(pod) && pod.status?.phase === 'Running';

/** A sweep asks the nodes in its budget, and others only about a workload that fails. */
function podsToMeasure(view: View, workload: Workload): Pod[] {
  const running = workload.pods.filter(isRunning);
  if (view.origin !== 'cluster') return running;
  if (!view.scope.sweep) return sampleOf(running, MOST_PODS.named);
  const within = running.filter(({ spec }) => isInBudget(view, spec?.nodeName ?? ''));
  if (within.length === running.length || !isFailingInScope(view, workload.ref)) return within;
  return unique([...within, ...sampleOf(running, MOST_PODS.sweep)]);
}

function usageHops(view: View, { pods }: Usage): Hop[] {
  const instances = pods.flatMap(instancesOf);
  const most = (resource: 'cpu' | 'memory', metric: string, unit: Unit) => {
    const amounts = instances.flatMap(({ pod, container }) => {
      const used = lastValue(numbersOfPod(view, pod), metric, { container: container.name });
      return used === undefined ? [] : { used, limit: parseQuantity(container.resources?.limits?.[resource]) };
    });
    const [top] = amounts.sort(
      (a, b) => (b.limit && b.used / b.limit) - (a.limit && a.used / a.limit) || b.used - a.used,
    );
    return (
      top && {
        text: formatAmount(top.used, unit) + (top.limit ? ` of ${formatAmount(top.limit, unit)}` : ''),
        isHigh: top.limit > 0 && top.used >= 0.85 * top.limit,
      }
    );
  };
  const [cpu, memory] = [most('cpu', METRIC.cpu, 'cores'), most('memory', METRIC.workingSet, 'bytes')];
  const disk = fullest(pods.flatMap((pod) => ephemeralOf(view, pod)));
  const text = [
    cpu && `CPU ${cpu.text}`,
    memory && `memory ${memory.text}`,
    disk && `ephemeral storage ${describeUse(disk)}`,
  ]
    .filter(Boolean)
    .join(', ');
  const status = cpu?.isHigh || memory?.isHigh || (disk && shareOf(disk) >= 0.85) ? 'warning' : 'ok';
  return text
    ? [{ label: 'Usage', status, text: text + (instances.length > 1 ? ', in the busiest container' : '') }]
    : [];
}

export const usages: Subject<Usage> = {
  area: 'Usage',
  kinds: [Pod, ...controllerKinds],
  takesOtherKinds: true,
  all(view) {
    if (hasGivenSeries(view))
      return ownersOf(
        view,
        inScope(view, Pod).filter((pod) => isRunning(pod) && numbersOfPod(view, pod)),
      );
    const { read } = nodesInBudget(view, view.scope);
    if (read.size === 0) return [];
    const pods = inScope(view, Pod).filter((pod) => isRunning(pod) && read.has(pod.spec?.nodeName ?? ''));
    const measured = view.each(pods, (pod) => (numbersOfPod(view, pod) ? pod : [])).flat();
    if (measured.length < pods.length && view.scope.probe === 'off') view.doubt();
    return ownersOf(view, measured);
  },
  load(view, target) {
    const workload = view.origin === 'cluster' || hasGivenSeries(view) ? workloadAt(view, target) : undefined;
    const pods = workload
      ? view.each(podsToMeasure(view, workload), (pod) => (numbersOfPod(view, pod) ? pod : [])).flat()
      : [];
    return workload && pods.length > 0 ? { workload, pods } : undefined;
  },
  path: usageHops,
  verify: (target, view) => workloads.verify?.(target, view) ?? sweepAgain(view),
};

/** The containers that run now. */
export const runningInstances = (pods: readonly Pod[]): Instance[] =>
  pods.flatMap(instancesOf).filter(({ status }) => status.state?.running);

/** Whether anything is seen to go wrong with a workload or its callers, which earns it a closer look. */
export function isUnderSuspicion(view: View, { workload, pods }: Usage): boolean {
  const isShaky = (pod: Pod) =>
    !isReady(pod) ||
    containerStatuses(pod).some(({ lastState }) => ageOf(lastState?.terminated?.finishedAt, view.now) < 10 * MINUTE);
  if (pods.some(isShaky) || alertsAbout(view, workload, 'latency').length > 0) return true;
  return isSeenToFail(view, workload.ref, pods);
}
