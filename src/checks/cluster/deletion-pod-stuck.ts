import { availabilityOf, defineCheck, fromObject, ref, refOf } from '../../engine/index.ts';
import type { Dependency, Fault, View } from '../../engine/index.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { byHand, kubectl } from '../../fixes/index.ts';
import { eventEvidence, eventsOf } from '../../k8s/events.ts';
import { Node, type Pod } from '../../k8s/kinds/index.ts';
import { containerStatuses, isActive } from '../../k8s/pods.ts';
import { desiredPods } from '../../k8s/workload.ts';
import { ageOf, formatDuration, MINUTE } from '../../text/index.ts';
import { blockingFinalizer, DELETION_GRACE_MS, heldByFinalizer } from './lib/finalizers.ts';
import { outageOf } from './lib/node-state.ts';

const MOST_PODS = 10;

const hasStopped = (pod: Pod) => !containerStatuses(pod).some(({ state }) => state?.running);

/** A pod's deletionTimestamp is the end of its grace period, and Kubernetes itself needs a moment after that. */
export function isStuck(view: View, pod: Pod): boolean {
  const { deletionTimestamp, finalizers = [] } = pod.metadata;
  if (!deletionTimestamp) return false;
  const isHeldByOthers = finalizers.some((name) => name.includes('/') && !/kubernetes\.io\//.test(name));
  return (isHeldByOthers && hasStopped(pod)) || ageOf(deletionTimestamp, view.now) > MINUTE;
}

function deadNodeOf(view: View, pod: Pod): Dependency[] {
  const node = view.optional(() => view.get(Node, undefined, pod.spec?.nodeName ?? ''));
  return node && outageOf(node) ? [availabilityOf(refOf(node))] : [];
}

/** What keeps pods from going away: their dead nodes, or whatever has them stuck. */
export function dependenciesOfStuck(view: View, pods: readonly Pod[]): Dependency[] {
  return view
    .each(pods.slice(0, MOST_PODS), (pod): Dependency[] => {
      const dead = deadNodeOf(view, pod);
      return dead.length === 0 && isStuck(view, pod) ? [{ ref: refOf(pod), aspect: 'upkeep' }] : dead;
    })
    .flat();
}

function notStopped(view: View, pod: Pod): Fault {
  const { namespace, name, deletionTimestamp } = pod.metadata;
  const node = pod.spec?.nodeName ?? '';
  const event = eventsOf(view, pod).find(({ reason }) => reason === 'FailedKillPod' || reason === 'NodeNotReady');
  return {
    object: refOf(pod),
    severity: 'warning',
    confidence: 'likely',
    summary: `It is stuck terminating, because the kubelet on ${node} has not confirmed that it stopped`,
    evidence: [
      fromObject(`its grace period ended ${formatDuration(ageOf(deletionTimestamp, view.now))} ago`),
      ...(event ? [eventEvidence(view, event)] : []),
    ],
    fixes: [
      byHand(
        `Read the kubelet's log on ${node}`,
        'A volume that cannot be unmounted, a failing network plugin or a hung container runtime are the usual causes',
      ),
      {
        summary: 'Only once its processes are surely gone: make Kubernetes forget it',
        risk: 'destructive',
        commands: [kubectl(namespace, 'delete', 'pod', name, '--force', '--grace-period=0')],
      },
    ],
    dependsOn: node
      ? [
          ...deadNodeOf(view, pod),
          ...(event?.reason === 'NodeNotReady' ? [availabilityOf(ref(Node, undefined, node))] : []),
        ]
      : [],
  };
}

export const podStuck = defineCheck({
  id: 'deletion-pod-stuck',
  title: 'A pod is stuck terminating',
  explanation:
    'A deleted pod stays until its kubelet confirms that it stopped and every finalizer is removed. The finding says which is ' +
    'missing, and a dead node is reported in its place. Forcing the deletion can leave two copies running, so it comes last.',
  subject: workloads,
  aspect: 'upkeep',
  *run(view, { pods }) {
    const stuck = pods.filter((pod) => isStuck(view, pod)).slice(0, MOST_PODS);
    yield* view.each(stuck, (pod) => {
      const { finalizers = [], deletionTimestamp } = pod.metadata;
      const isHeld = hasStopped(pod) && blockingFinalizer(finalizers);
      return (
        (isHeld && heldByFinalizer(view, { object: refOf(pod), finalizers, deletionTimestamp })) ||
        notStopped(view, pod)
      );
    });
  },
});

export const replacementBlocked = defineCheck({
  id: 'deletion-blocks-replacement',
  title: 'A new pod waits for an old one that is stuck terminating',
  explanation:
    'A StatefulSet, and a Deployment with the strategy Recreate, start no pod until the old one is gone. This is a symptom: what ' +
    'holds the old pod is reported in its place.',
  subject: workloads,
  aspect: 'availability',
  *run(view, { ref: object, controller, pods }) {
    const waits =
      controller?.kind === 'StatefulSet' ||
      (controller?.kind === 'Deployment' && controller.spec?.strategy?.type === 'Recreate');
    if (!waits || pods.filter(isActive).length >= (desiredPods(controller) ?? 0)) return;
    const stuck = pods.filter((pod) => isStuck(view, pod));
    const [pod] = stuck;
    if (!pod) return;
    yield {
      object,
      severity: 'error',
      confidence: 'confirmed',
      summary: `No new pod starts until ${pod.metadata.name} is gone`,
      evidence: [fromObject(`pod ${pod.metadata.name} is stuck terminating`)],
      fixes: [],
      grace: { since: pod.metadata.deletionTimestamp, ms: DELETION_GRACE_MS },
      dependsOn: dependenciesOfStuck(view, stuck),
    };
  },
});
