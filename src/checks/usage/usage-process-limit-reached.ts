import { byHand, restart, sourceOf, withRollout } from '../../actions/index.ts';
import { defineCheck, type Fault, View } from '../../engine/index.ts';
import { measuredLackKey } from '../../facts/containers/own-lack.ts';
import { sampleOf } from '../../facts/network/port-survey.ts';
import { cadvisorOf, numbersOfPod } from '../../facts/numbers/readings.ts';
import {
  describeUse,
  fullest,
  isUsedUp,
  measurementOf,
  type Reserve,
  reserveOf,
  shareOf,
} from '../../facts/numbers/reserve.ts';
import { lastValue, seriesOf } from '../../facts/numbers/series.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { METRIC } from '../../k8s/metrics.ts';
import { isActive, runningContainers } from '../../k8s/pods.ts';
import { isUnderSuspicion, usages } from './lib/subject.ts';

/** More processes than a server usually has. */
const MANY = 200;

type Counted = Reserve & { pod: Pod; what: 'processes' | 'open files' };

function countedIn(view: View, pod: Pod): (Counted | undefined)[] {
  const numbers = cadvisorOf(view, pod);
  const counted = (what: Counted['what'], used: string, most: string, container?: string) => {
    const use = { limit: lastValue(numbers, most, { container }), used: seriesOf(numbers, used, { container }) };
    const reserve = reserveOf(
      `the number of ${what === 'processes' ? 'processes and threads' : what} in ${pod.metadata.name}`,
      'count',
      numbers,
      use,
    );
    // The limit of open files is each process's own, so their sum may exceed it.
    return reserve && shareOf(reserve) <= 1.02 ? { ...reserve, pod, what } : undefined;
  };
  return [undefined, ...runningContainers(pod).map(({ name }) => name)].flatMap((container) => [
    counted('processes', METRIC.threads, METRIC.mostThreads, container),
    counted('open files', METRIC.openFiles, METRIC.mostOpenFiles, container),
  ]);
}

export const processLimitReached = defineCheck({
  id: 'usage-process-limit-reached',
  title: 'A pod is at its limit of processes or open files',
  explanation: `It can then start no process or thread, or take no connection. The first limit is the kubelet's podPidsLimit, and the second the
    runtime's. Most often the program leaks them, or nothing reaps its children. These are read only for a workload that is seen to fail, or
    has hundreds of processes.`,
  subject: usages,
  aspect: 'calls',
  run(view, usage) {
    const { workload, pods } = usage;
    const crowded = pods.filter((pod) => (lastValue(numbersOfPod(view, pod), METRIC.processes) ?? 0) >= MANY);
    const asked = crowded.length > 0 || !isUnderSuspicion(view, usage) ? crowded : pods;
    const reserve = fullest(view.each(sampleOf(asked, 6), (pod) => countedIn(view, pod)).flat());
    if (!reserve || shareOf(reserve) < 0.9) return undefined;
    const advice =
      reserve.what === 'processes'
        ? "Find what leaves threads or child processes behind; if it needs them all, raise the kubelet's podPidsLimit"
        : 'Find what leaves files or connections open; if it needs them all, raise its ulimit';
    const fault: Fault = {
      object: sourceOf(workload),
      key: measuredLackKey(reserve.what),
      severity: 'warning',
      confidence: 'confirmed',
      summary: `${reserve.pod.metadata.name} is ${isUsedUp(reserve) ? 'at' : 'near'} its limit of ${reserve.what}: ${describeUse(reserve)}`,
      measurements: [measurementOf(reserve)],
      evidence: [],
      fixes: [byHand(advice)],
    };
    const withUndo = withRollout(view, workload, workload.pods.filter(isActive), fault);
    const place = withUndo.fixes[0]?.actions.length ? 1 : 0;
    return {
      ...withUndo,
      fixes: withUndo.fixes.toSpliced(place, 0, restart(workload, 'Restart it, which frees them for now')),
    };
  },
});
