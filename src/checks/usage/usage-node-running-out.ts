import { byHand } from '../../actions/index.ts';
import { availabilityOf, defineCheck, type Fault, fromMeasurement, fromProbe, View } from '../../engine/index.ts';
import { lostCallsInScope } from '../../facts/calls/in-trouble.ts';
import { nodeRef } from '../../facts/nodes/health.ts';
import { connectionsOn, diskHistoryOf, type NodeReserve, reservesIn } from '../../facts/nodes/reserves.ts';
import { numbersOfNode, watchedOnNode } from '../../facts/numbers/readings.ts';
import {
  describeClimb,
  describeDeadline,
  describeUse,
  forecastOf,
  isUsedUp,
  measurementOf,
  shareOf,
} from '../../facts/numbers/reserve.ts';
import { hosts } from '../../facts/subjects/nodes.ts';
import { kubeletStats } from '../../k8s/probes/numbers.ts';
import { HOUR } from '../../text/index.ts';

const STEPS: Record<NodeReserve['label'], [what: string, fix: string]> = {
  Memory: [
    'memory',
    'Find the pods that use far more memory than they request, and raise their requests or set limits',
  ],
  Disk: ['disk space', 'Find what fills the disk with `df -h` and `du`; `crictl rmi --prune` removes unused images'],
  Inodes: ['inodes', 'Find what leaves many small files on the disk with `du --inodes`'],
  Processes: ['process IDs', "Find the pod that leaks processes or threads, and set the kubelet's podPidsLimit"],
  Connections: [
    'room in its table of tracked connections',
    "Raise kube-proxy's conntrack.maxPerCore, or find the pod that opens so many connections",
  ],
};

function judgeNode(view: View, node: string, reserve: NodeReserve): Fault[] {
  const { label, metric } = reserve;
  const share = shareOf(reserve);
  // A namespace's user is told of a node only what hurts their pods.
  const isAsked = !view.scope.sweep || view.scope.namespace === undefined;
  if (share < (isAsked ? 0.85 : 0.95)) return [];
  const watch = () =>
    reservesIn(watchedOnNode(view, kubeletStats, metric, node), node).find((each) => each.label === label);
  const isWatched = !view.scope.sweep && label !== 'Connections' && !isUsedUp(reserve);
  const history = () => (label === 'Disk' ? diskHistoryOf(view, node) : undefined);
  const forecast = isAsked
    ? forecastOf(view, reserve, { noise: 0, history, watch: () => (isWatched ? watch() : undefined) })
    : undefined;
  const due =
    typeof forecast === 'object' && forecast.leftMs < Math.max(HOUR, 20 * (forecast.overMs ?? 0))
      ? forecast
      : undefined;
  if (!due && share < 0.95) return [];
  const [what, fix] = STEPS[label];
  const isSure = isAsked || label === 'Connections';
  return [
    {
      object: nodeRef(node),
      key: label,
      severity: isSure ? 'warning' : 'info',
      ...(!isSure && { untilNeeded: { isHidden: true } }),
      confidence: due ? 'likely' : 'confirmed',
      summary: `It ${due ? `will run out of ${what} ${describeDeadline(due)}` : `is ${isUsedUp(reserve) ? '' : 'nearly '}out of ${what}`}: ${describeUse(due ?? reserve)} used`,
      measurements: [measurementOf(due ?? reserve)],
      evidence: due
        ? [fromProbe(describeClimb(due))]
        : label === 'Connections'
          ? [fromProbe('the kernel drops new connections once the table is full')]
          : [],
      passOn: [fromMeasurement(measurementOf(reserve))],
      fixes: [byHand(fix)],
      // Once the kubelet says so itself, that finding tells what follows.
      dependsOn: [{ ...availabilityOf(nodeRef(node)), accepts: ({ key = '' }) => key.endsWith('Pressure') }],
    },
  ];
}

export const nodeRunningOut = defineCheck({
  id: 'usage-node-running-out',
  title: 'A node runs out of disk, memory, process IDs or tracked connections',
  explanation: `It is told from 95%, or earlier where it is seen to climb, and so before the kubelet reports pressure. Tracked connections are
    known only from node-exporter. A namespace's sweep tells only of those, and of what makes its own pods fail.`,
  subject: hosts,
  aspect: 'calls',
  run(view, node) {
    const isSuspect = () =>
      !view.scope.sweep || lostCallsInScope(view, view.scope).some(({ pod }) => pod.spec?.nodeName === node);
    const reserves = view.each(
      [() => reservesIn(numbersOfNode(view, node), node), () => connectionsOn(view, node, isSuspect())],
      (read) => read(),
    );
    return view.each(reserves.flat(), (reserve) => judgeNode(view, node, reserve)).flat();
  },
});
