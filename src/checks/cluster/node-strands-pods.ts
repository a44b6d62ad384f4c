import { availabilityOf, defineCheck, fromObject, groupBy, ref, type Fault, type View } from '../../engine/index.ts';
import { outageGrace, outageOf, pressuresOn } from '../../facts/nodes/state.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { byHand } from '../../actions/index.ts';
import { eventEvidence, eventsOf } from '../../k8s/events.ts';
import { Node, type Pod } from '../../k8s/kinds/index.ts';
import { describePods, hasEnded, isReady, notReadySince } from '../../k8s/pods.ts';
import type { Workload } from '../../k8s/workload.ts';
import { ageOf, clip, HOUR, MINUTE } from '../../text/index.ts';

const isEvicted = (pod: Pod) => pod.status?.reason === 'Evicted';

/** The kubelet did not say that it is unready: the control plane did, on losing the node. */
function isMarkedUnready(pod: Pod): boolean {
  const statuses = pod.status?.containerStatuses ?? [];
  return !isReady(pod) && statuses.length > 0 && statuses.every(({ ready }) => ready);
}

function judge(view: View, workload: Workload, name: string, pods: [Pod, ...Pod[]]): Partial<Fault> | undefined {
  const node = view.optional(() => view.get(Node, undefined, name) ?? null);
  const stranded = pods.filter((pod) => !hasEnded(pod));
  if (node === undefined) {
    const pod = stranded.find(isMarkedUnready);
    if (!pod) return undefined;
    const event = eventsOf(view, pod).find(({ reason }) => reason === 'NodeNotReady');
    if (!event && pod.spec?.readinessGates?.length) return undefined;
    const evidence = event
      ? eventEvidence(view, event)
      : fromObject(`pod ${pod.metadata.name} is marked not ready, though its containers last reported ready`);
    const unless = workload.ref.kind === 'DaemonSet' ? 'the node was shut down on purpose' : undefined;
    return { confidence: 'likely', unless, evidence: [evidence], grace: { since: notReadySince(pod), ms: MINUTE } };
  }
  if (!node) return undefined;
  const outage = outageOf(node);
  if (outage) {
    // A node that still reports runs pods on the host's network, among them the plugin that it may be waiting for.
    const held = stranded.filter((pod) => outage.status === 'Unknown' || !pod.spec?.hostNetwork);
    if (held.length === 0) return undefined;
    return {
      evidence: [fromObject(`${describePods(held)} cannot run there`)],
      grace: outageGrace(node, outage, view.now),
    };
  }
  const evicted = pods.find(isEvicted);
  if (!evicted || pressuresOn(node).length === 0) return undefined;
  const evidence = [fromObject(`pod ${evicted.metadata.name} was evicted: ${clip(evicted.status?.message ?? '')}`)];
  return {
    severity: workload.pods.some(isReady) ? 'warning' : 'error',
    summary: 'It is under pressure, and evicts pods',
    evidence,
    passOn: evidence,
  };
}

export const podsOnBadNode = defineCheck({
  id: 'node-strands-pods',
  title: 'Pods are down because their node is',
  explanation:
    'This is a symptom: the node\'s own fault is reported in its place. Someone who may not read nodes gets it as "likely", from ' +
    "the pods' events and conditions.",
  subject: workloads,
  aspect: 'availability',
  *run(view, workload) {
    const isTroubled = (pod: Pod) =>
      hasEnded(pod) ? isEvicted(pod) && ageOf(notReadySince(pod), view.now) < HOUR : !isReady(pod);
    const byNode = groupBy(
      workload.pods.filter((pod) => pod.spec?.nodeName && isTroubled(pod)),
      (pod) => pod.spec?.nodeName ?? '',
    );
    for (const [name, found] of view.each(
      [...byNode],
      ([node, pods]) => [node, judge(view, workload, node, pods)] as const,
    )) {
      if (!found) continue;
      const object = ref(Node, undefined, name);
      yield {
        object,
        severity: 'error',
        confidence: 'confirmed',
        summary: 'It is not ready, so the pods on it are down',
        evidence: [],
        fixes: [
          byHand(
            `Ask the cluster's administrator to look at ${name}`,
            'Deleting a pod of a Deployment meanwhile starts its replacement on another node',
          ),
        ],
        dependsOn: [availabilityOf(object)],
        ...found,
      };
    }
  },
});
