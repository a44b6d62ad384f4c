import { byHand, inlineCommand, kubectl, sourceOf, withRollout } from '../../actions/index.ts';
import {
  availabilityOf,
  callsOf,
  type Command,
  defineCheck,
  type Fault,
  fromObject,
  type ProposedFix,
  refOf,
  type View,
} from '../../engine/index.ts';
import { startingGrace } from '../../facts/containers/trouble.ts';
import { stoppedNodesUnder } from '../../facts/nodes/health.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { eventEvidence, eventsOf } from '../../k8s/events.ts';
import type { Pod } from '../../k8s/kinds/index.ts';
import { containerStatuses, describePods, isActive, isOnlyListed, isReady } from '../../k8s/pods.ts';
import type { Workload } from '../../k8s/workload.ts';
import { ageOf, count, MINUTE } from '../../text/index.ts';

/** A pod that runs to an end need never be ready: it only has to start. */
export function isStarting(pod: Pod): boolean {
  const staysUp = (pod.spec?.restartPolicy ?? 'Always') === 'Always';
  return isActive(pod) && (staysUp ? !isReady(pod) : pod.status?.phase !== 'Running');
}

function stateOf(pod: Pod): string {
  if (!pod.spec?.nodeName) return 'not scheduled';
  const waiting = containerStatuses(pod).find(({ state }) => state?.waiting)?.state?.waiting?.reason;
  return `${waiting ?? pod.status?.phase ?? 'Pending'} on ${pod.spec.nodeName}`;
}

export function lastResort(workload: Workload) {
  return {
    object: sourceOf(workload),
    severity: 'error' as const,
    confidence: 'confirmed' as const,
    dependsOn: [availabilityOf(workload.ref)],
  };
}

export function lookCloser(view: View, command: Command): ProposedFix {
  return byHand('No known cause fits: look closer', `See its events: ${inlineCommand(view, command)}`);
}

export const notReady = defineCheck({
  id: 'workload-not-ready',
  title: 'Pods are not ready, and no known cause fits',
  explanation:
    'The last resort, so that nothing broken is silent: it is reported only when no other check explains the pods. While they are starting it is a note: for a minute beyond what their probes allow, or five while an image is being pulled.',
  subject: workloads,
  namesNoCause: 'always',
  aspect: 'availability',
  *run(view, workload) {
    const pods = workload.pods.filter((each) => isStarting(each) && !isOnlyListed(each));
    const [pod] = pods;
    if (!pod) return;
    const events = pod.spec?.nodeName ? eventsOf(view, pod) : [];
    const isPulling = events[0]?.reason === 'Pulling';
    const telling = isPulling ? events[0] : events.find(({ type }) => type === 'Warning');
    const grace = startingGrace(pods);
    const fault: Fault = {
      ...lastResort(workload),
      dependsOn: [availabilityOf(workload.ref), callsOf(refOf(pod)), ...stoppedNodesUnder(pods)],
      summary: `${count(pods.length, 'pod is', 'pods are')} ${isPulling ? 'still pulling an image' : 'not ready'}`,
      evidence: [
        fromObject(`${describePods(pods)}: ${stateOf(pod)}`),
        ...(telling ? [eventEvidence(view, telling)] : []),
      ],
      fixes: [lookCloser(view, kubectl(pod.metadata.namespace, 'describe', 'pod', pod.metadata.name))],
      grace: isPulling ? { ...grace, ms: Math.max(grace.ms, 5 * MINUTE) } : grace,
    };

    const isOverdue = pod.spec?.nodeName && ageOf(grace.since, view.now) > grace.ms;
    yield isOverdue ? withRollout(view, workload, pods, fault) : fault;
  },
});
