import { byHand } from '../../actions/index.ts';
import {
  availabilityOf,
  callsOf,
  defineCheck,
  fromLog,
  type Measurement,
  only,
  sameRef,
  speedOf,
  unique,
  View,
} from '../../engine/index.ts';
import { servicesCalledBy } from '../../facts/calls/called.ts';
import { callersInScope, type CallingWorkload } from '../../facts/calls/callers.ts';
import { type OddWorkload, oddWorkloads, showsTrouble } from '../../facts/calls/in-trouble.ts';
import { describeOdd } from '../../facts/calls/odd-replicas.ts';
import { requestsOf } from '../../facts/calls/served.ts';
import { slownessOf } from '../../facts/calls/slowness.ts';
import { ON_NODE } from '../../facts/calls/waits.ts';
import { CLUSTER_DNS } from '../../facts/network/dns.ts';
import { leaveNode, nodeRef, sweepAgain } from '../../facts/nodes/health.ts';
import { numbersOfNode } from '../../facts/numbers/readings.ts';
import { lastValue } from '../../facts/numbers/series.ts';
import { hosts } from '../../facts/subjects/nodes.ts';
import { Node, Pod } from '../../k8s/kinds/index.ts';
import { METRIC } from '../../k8s/metrics.ts';
import { nodesOf } from '../../k8s/pods.ts';
import { parseQuantity } from '../../k8s/quantity.ts';
import { listOf } from '../../text/index.ts';
import { retransmissionsOf } from './node-losing-packets.ts';
import { failingNetworkPlugins } from './node-not-ready.ts';

/** The workloads all of whose replicas on this node fail, and no others. */
function oddOn(view: View, name: string): OddWorkload[] {
  return oddWorkloads(view, view.scope).filter(
    ({ failing, well }) =>
      nodesOf(failing).includes(name) && !nodesOf(well).some((node) => nodesOf(failing).includes(node)),
  );
}

/** Those that call a Service from this node, and get their answers. */
function workingOn(view: View, name: string): CallingWorkload[] {
  return callersInScope(view, view.scope).read.filter(({ replicas }) =>
    replicas.some(
      (pod) =>
        pod.spec?.nodeName === name &&
        servicesCalledBy(view, pod).length > 0 &&
        requestsOf(view, pod).length >= 5 &&
        !showsTrouble(view, [pod]) &&
        !slownessOf(view, replicas),
    ),
  );
}

const zoneOf = (view: View, name: string) =>
  view.optional(() => view.get(Node, undefined, name))?.metadata.labels?.['topology.kubernetes.io/zone'];

/** Several nodes that fail alike may be all that the pods have of one zone. */
function sharedZone(view: View, odd: readonly OddWorkload[]): string | undefined {
  const zonesOf = (pods: readonly Pod[]) => unique(view.each(nodesOf(pods), (name) => zoneOf(view, name)));
  const failing = odd.flatMap((each) => each.failing);
  const zone = nodesOf(failing).length > 1 ? only(zonesOf(failing)) : undefined;
  return zonesOf(odd.flatMap(({ well }) => well)).includes(zone) ? undefined : zone;
}

function cpuOf(view: View, name: string): Measurement[] {
  const numbers = numbersOfNode(view, name);
  const [value = 0, limit] = [
    lastValue(numbers, METRIC.nodeCpu),
    parseQuantity(view.optional(() => view.get(Node, undefined, name))?.status?.allocatable?.cpu),
  ];
  return numbers && limit > 0 && value >= 0.85 * limit
    ? [
        {
          name: `the CPU use of ${name}`,
          unit: 'cores',
          value,
          source: numbers.source,
          comparedWith: { kind: 'limit', value: limit },
        },
      ]
    : [];
}

export const podsFailingOnNode = defineCheck({
  id: 'node-pods-failing',
  title: 'Pods fail on one node, and their twins elsewhere do not',
  explanation: `The replicas of two workloads or more fail, time out or are slow there, and only there. So the node is the cause, and not the
    applications: its network, its rules or its load. One failing pod alone is that replica's fault. It is folded into a fault of the
    node that says more, such as a hung kube-proxy.`,
  subject: hosts,
  aspect: 'calls',
  run(view, name) {
    const odd = oddOn(view, name);
    const failing = odd.flatMap((each) => each.failing).filter(({ spec }) => spec?.nodeName === name);
    const isNetwork = odd.some((each) => each.isNetwork);
    const zone = odd.length > 0 ? sharedZone(view, odd) : undefined;
    if (odd.length < 2 && !zone && failing.length < (isNetwork ? 2 : 3)) return undefined;
    if (workingOn(view, name).length > 2 * odd.length) return undefined;
    const elsewhere = listOf(nodesOf(odd.flatMap(({ well }) => well)));
    const how = isNetwork
      ? 'cannot reach what they call'
      : odd.every((each) => each.how === 'is slow')
        ? 'are slow'
        : 'fail';
    const look = isNetwork
      ? "Compare its firewall rules, its routes and its network plugin's pod with another node's"
      : "Compare its load, its disk and its kernel's log with another node's";
    return {
      object: nodeRef(name),
      key: ON_NODE.pods,
      // Failures that have causes of their own may lie on one node by chance.
      severity: 'info',
      untilNeeded: { isHidden: true },
      confidence: odd.length > 1 ? 'confirmed' : 'likely',
      summary: `Its pods ${how}, while their twins on ${elsewhere} work`,
      ...(zone && {
        shared: {
          cause: `zone ${zone}`,
          summary: `Pods in zone ${zone} ${how}, on this node and others, while their twins in other zones work`,
        },
      }),
      measurements: [...cpuOf(view, name), ...retransmissionsOf(view, name)],
      evidence: odd.slice(0, 3).map((each) => fromLog(`${each.ref.name} ${each.how}: ${describeOdd(each)}`)),
      fixes: zone
        ? [byHand(`Check the provider's status for zone ${zone}, and the network into it`)]
        : [...leaveNode(view, name, failing, look), byHand(look)],
      verify: sweepAgain(view),
      dependsOn: [
        { ...callsOf(nodeRef(name)), accepts: ({ key }) => key !== ON_NODE.pods && key !== ON_NODE.packets },
        { ...availabilityOf(nodeRef(name)), accepts: ({ severity }) => severity !== 'info' },
        { ...speedOf(CLUSTER_DNS), accepts: ({ object }) => sameRef(object, nodeRef(name)) },
        ...(isNetwork ? failingNetworkPlugins(view, name).map(availabilityOf) : []),
      ],
      passOn: odd.slice(0, 2).map((each) => fromLog(`${each.ref.name} ${each.how}: ${describeOdd(each)}`)),
    };
  },
});
