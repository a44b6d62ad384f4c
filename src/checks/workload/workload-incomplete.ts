import { kubectlOn, withRollout } from '../../actions/index.ts';
import { availabilityOf, defineCheck, type Fault, fromObject, type View } from '../../engine/index.ts';
import { shortfallOf } from '../../facts/refused-creation.ts';
import { workOf } from '../../facts/subjects/control-plane.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { conditionOf } from '../../k8s/kinds/index.ts';
import { isActive } from '../../k8s/pods.ts';
import { progressOf, type RolloutProgress } from '../../k8s/rollout-progress.ts';
import type { Workload } from '../../k8s/workload.ts';
import { count, latest, MINUTE, SECOND } from '../../text/index.ts';
import { isStarting, lastResort, lookCloser } from './workload-not-ready.ts';
import { resume } from './workload-rollout-paused.ts';

/** When the controller was last seen to act. Nothing dates a change that it has yet to act on, so that counts as now. */
function lastMove(
  view: View,
  { controller, pods }: Workload,
  progress: RolloutProgress | undefined,
): string | undefined {
  const now = new Date(view.now).toISOString();
  const created = controller?.metadata.creationTimestamp;
  if (controller?.kind !== 'Job' && controller?.status?.observedGeneration && !progress?.observed) return now;
  const conditions = controller?.kind === 'Deployment' ? controller.status?.conditions : [];
  const ofPods = pods.flatMap((pod) => [
    pod.metadata.deletionTimestamp,
    conditionOf(pod, 'Ready')?.lastTransitionTime,
    pod.metadata.creationTimestamp,
  ]);
  return latest([
    created,
    ...ofPods,
    ...(conditions ?? [])
      .filter(({ reason }) => reason !== 'ProgressDeadlineExceeded')
      .map((each) => each.lastUpdateTime),
  ]);
}

function summaryOf(progress: RolloutProgress | undefined): string {
  if (!progress) return 'It has no pod running';
  const { observed, existing, desired, updated, ready } = progress;
  if (!observed) return 'Its controller has not acted on its latest change';
  if (existing < desired)
    return `It has ${existing > 0 ? 'only ' : ''}${existing} of the ${count(desired, 'pod')} that it should have`;
  if (progress.rolledOut) return `Only ${ready} of its ${count(desired, 'pod')} ${desired === 1 ? 'is' : 'are'} ready`;
  return `The rollout has updated ${updated} of ${count(desired, 'pod')}, and has not finished`;
}

export const incomplete = defineCheck({
  id: 'workload-incomplete',
  title: 'Pods are missing or a rollout is unfinished, and no known cause fits',
  explanation:
    'The last resort for a controller: it has fewer pods than it should, or has not replaced them all. It is a note until nothing has moved for a minute. Where a refusal has been fixed since, the controller may be waiting to try again, and any change to it, such as an annotation, hurries it. A partition, or the OnDelete strategy, holds pods back on purpose and is no fault.',
  subject: workloads,
  namesNoCause: 'always',
  aspect: 'availability',
  *run(view, workload) {
    const { controller, pods, ref } = workload;
    const progress = progressOf(workload);
    const isPaused = controller?.kind === 'Deployment' && controller.spec?.paused === true;
    const shortfall = shortfallOf(view, workload);
    const { observed = true, rolledOut = true, existing = 0, desired = 0, ready = 0 } = progress ?? {};
    if (progress && desired === 0) return;
    // With all its pods at hand, their own checks speak for those that are not ready.
    const isUnready = workload.mayLackPods && ready < desired && pods.filter(isActive).length < existing;
    if (!shortfall && !isUnready && observed && existing >= desired && (rolledOut || isPaused)) return;
    if (pods.some(isStarting) && !shortfall?.message) return;

    const stalled = controller?.kind === 'Deployment' ? conditionOf(controller, 'Progressing') : undefined;
    const retry = shortfall?.message ? [shortfall.retry] : [];
    const minReady = controller?.kind === 'Deployment' ? (controller.spec?.minReadySeconds ?? 0) * SECOND : 0;
    const fault: Fault = {
      ...lastResort(workload),
      dependsOn: [availabilityOf(ref), workOf('kube-controller-manager')],
      passOn: observed ? [] : [fromObject(`the controller of ${ref.name} has not acted on its latest change`)],
      summary: `${summaryOf(progress)}${isPaused ? ', and is paused' : ''}`,
      evidence: [
        fromObject(
          progress
            ? `${desired} wanted, ${existing} created, ${progress.updated} up to date, ${ready} ready`
            : 'the Job is not finished',
        ),
        ...(shortfall?.evidence ?? []),
        ...(stalled?.status === 'False' ? [fromObject(`${stalled.reason ?? ''}: ${stalled.message ?? ''}`)] : []),
      ],
      fixes: [
        ...(isPaused ? [resume(workload)] : []),
        ...(retry.length > 0 ? [{ summary: 'If that refusal has been fixed, try again now', actions: retry }] : []),
        lookCloser(view, kubectlOn(ref, 'describe')),
      ],
      // A Job waits up to six minutes between attempts.
      grace: {
        since: shortfall?.since ?? lastMove(view, workload, progress),
        ms: (progress ? MINUTE : 7 * MINUTE) + minReady,
      },
    };
    yield stalled?.status === 'False' ? withRollout(view, workload, [], fault) : fault;
  },
});
