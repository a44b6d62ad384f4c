import { byHand, inlineCommand, scale } from '../../../actions/index.ts';
import {
  doctor,
  type Evidence,
  type Fault,
  fromLog,
  fromObject,
  fromProbe,
  type Measurement,
  type ProposedFix,
  typeAndName,
  View,
} from '../../../engine/index.ts';
import { type Slowness, timedRequestsOf, waitedForBy } from '../../../facts/calls/slowness.ts';
import { cadvisorOf, numbersOfPod } from '../../../facts/numbers/readings.ts';
import { lastValue } from '../../../facts/numbers/series.ts';
import { autoscalerOf } from '../../../facts/sleepers.ts';
import { Pod } from '../../../k8s/kinds/index.ts';
import { METRIC } from '../../../k8s/metrics.ts';
import { applicationContainers } from '../../../k8s/network/ports.ts';
import { desiredPods, ownerOf, type Workload } from '../../../k8s/workload.ts';
import { formatAmount, listOf, SECOND } from '../../../text/index.ts';

// Whether a slow workload computes, or waits.

export interface TimeSpent extends Pick<Fault, 'evidence' | 'fixes'> {
  verdict: string;
  isComputing: boolean;
  measurements: Measurement[];
}

const LEAST_LOSS = 0.01;

export function packetLossOf(view: View, pod: Pod): Evidence[] {
  const numbers = pod.spec?.hostNetwork ? undefined : cadvisorOf(view, pod);
  const share = (lastValue(numbers, METRIC.dropped) ?? 0) / (lastValue(numbers, METRIC.packets) ?? Infinity);
  return share >= LEAST_LOSS && share <= 1
    ? [fromProbe(`${pod.metadata.name} has dropped ${formatAmount(share, 'share')} of the packets sent to it`)]
    : [];
}

/** How many requests a replica has in hand at a time, up to one. If it were computing, each would keep a core busy. */
function busyShare(view: View, pod: Pod): number {
  const times = timedRequestsOf(view, [pod]).filter(({ time = 0 }) => view.now - time < 30 * SECOND);
  return times.length > 0 ? Math.min(1, times.reduce((sum, { ms = 0 }) => sum + ms, 0) / (30 * SECOND)) : 1;
}

export function whereTimeGoes(view: View, workload: Workload, slowness: Slowness): TimeSpent | undefined {
  const {
    pods: [pod],
    against,
  } = slowness;
  const numbers = pod && numbersOfPod(view, pod);
  const used = pod
    ? applicationContainers(pod).flatMap(({ name }) => lastValue(numbers, METRIC.cpu, { container: name }) ?? [])
    : [];
  if (!pod) return undefined;
  const cores = used.reduce((sum, each) => sum + each, 0);
  const measurements: Measurement[] =
    numbers && used.length > 0
      ? [{ name: `the CPU use of ${pod.metadata.name}`, unit: 'cores', value: cores, source: numbers.source }]
      : [];
  const changes = `See what changed: ${inlineCommand(view, doctor(pod.metadata.namespace, 'changes', typeAndName(workload.ref)))}`;
  if (used.length > 0 && cores >= busyShare(view, pod) / 3) {
    const replicas = workload.controller?.kind === 'Deployment' ? desiredPods(workload.controller) : undefined;
    const more = replicas && !autoscalerOf(view, workload.ref) && cores >= 0.8;
    const scaleUp: ProposedFix[] = more
      ? [
          {
            summary: `Share the work among ${2 * replicas} replicas`,
            actions: [scale(workload.ref, 2 * replicas)],
            change: `set replicas to ${2 * replicas}`,
            isGuess: true,
          },
        ]
      : [];
    const fixes = [...scaleUp, byHand('Profile it, to find what it computes', changes)];
    return { verdict: 'the time goes to its CPU', isComputing: true, measurements, evidence: [], fixes };
  }
  const callees = waitedForBy(view, slowness).replicas.flatMap((replicas) =>
    replicas[0] ? { name: ownerOf(view, replicas[0]).name, isTimed: timedRequestsOf(view, replicas).length > 0 } : [],
  );
  const named = (isTimed: boolean) =>
    listOf(callees.filter((each) => each.isTimed === isTimed).map(({ name }) => name));
  const [quick, untimed, lost] = [named(true), named(false), against === 'none' ? [] : packetLossOf(view, pod)];
  const waitsFor =
    lost.length > 0
      ? 'its network'
      : listOf(
          [untimed, ...(quick ? ['its network'] : []), 'a lock, a disk or a host outside the cluster'].filter(Boolean),
          3,
          'or',
        );
  return {
    verdict:
      used.length === 0
        ? 'nothing that it calls was seen to be slow'
        : lost.length > 0
          ? 'the time goes to its network'
          : 'it waits, and hardly uses its CPU',
    isComputing: false,
    measurements,
    evidence: [
      ...lost,
      ...(quick ? [fromLog(`what it calls answers quickly: ${quick}`)] : []),
      ...(untimed ? [fromLog(`what it calls logs no request times: ${untimed}`)] : []),
      ...(callees.length === 0 ? [fromObject('its settings name no Service to call')] : []),
    ],
    fixes: [byHand(`Find what it waits for: ${waitsFor}`, 'A dump of its threads shows where they stand', changes)],
  };
}
