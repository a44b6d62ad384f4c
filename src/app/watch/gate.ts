import { errorRepeats } from '../../checks/calls/call-error-repeats.ts';
import { requestsFailing } from '../../checks/calls/call-requests-failing.ts';
import { initWaiting } from '../../checks/workload/workload-init-waiting.ts';
import {
  describeRef,
  type Finding,
  type IgnoreRule,
  isKind,
  qualifiedName,
  type Ref,
  refKey,
  refOf,
  type Severity,
  type Skipped,
  type Snapshot,
  uniqueBy,
} from '../../engine/index.ts';
import { CronJob, DaemonSet, Deployment, Pod, StatefulSet } from '../../k8s/kinds/index.ts';
import { containerStatuses } from '../../k8s/pods.ts';
import { recentLog } from '../../k8s/probes/calls.ts';
import { podLog } from '../../k8s/probes/reads.ts';
import { progressOf } from '../../k8s/rollout-progress.ts';
import { type Controller, controllerKinds, controllerRefOf } from '../../k8s/workload.ts';
import { requestsIn } from '../../logs/requests/failures.ts';
import { isLastResort } from './tracker.ts';

const ROLLOUT_KINDS: readonly string[] = [Pod.id, Deployment.id, StatefulSet.id, DaemonSet.id];

/** A gate always waits for rollouts: only a rule that names objects lets one off. */
export function rulesForGate(rules: readonly IgnoreRule[]): IgnoreRule[] {
  return rules.filter((rule) => rule.objects !== undefined || !isLastResort(rule));
}

function isRollingOut(target: Ref, snapshot: Snapshot): boolean {
  const kind = controllerKinds.find((candidate) => isKind(target, candidate));
  const controller = kind && (snapshot.store(kind.id).get(target.namespace, target.name) as Controller | undefined);
  const progress = controller && progressOf({ ref: target, controller, template: {}, pods: [] });
  return progress !== undefined && (!progress.observed || !progress.rolledOut || progress.ready < progress.desired);
}

function isScheduled(target: Ref, snapshot: Snapshot): boolean {
  const object = snapshot.find(target);
  return isKind(target, CronJob) || (!!object && isKind(controllerRefOf(object), CronJob));
}

/** New pods that fail more requests than the old, or repeat a new error, fail the gate even where that is only a warning. */
const isOfRelease = ({ id, severity, evidence }: Finding) =>
  [errorRepeats.id, requestsFailing.id].includes(id) &&
  severity === 'warning' &&
  evidence.some(({ text }) => /^revision \d+ was rolled out/.test(text));

/** The findings that a gate waits for. A cause stands for the rollout that it holds up, however mild it is itself. */
export function obstacles(findings: readonly Finding[], failing: readonly Severity[], snapshots: readonly Snapshot[]) {
  const holdsUpRollout = ({ object, affects }: Finding) =>
    [object, ...affects].some((target) => snapshots.some((snapshot) => isRollingOut(target, snapshot)));
  // A CronJob starts pods for ever, and that is its work.
  const isScheduledStart = (finding: Finding) =>
    finding.inProgress &&
    (isLastResort(finding) || finding.id === initWaiting.id) &&
    snapshots.some((snapshot) => isScheduled(finding.object, snapshot));
  const found = findings.filter(
    (finding) =>
      !isScheduledStart(finding) &&
      (failing.includes(finding.severity) ||
        finding.inProgress === true ||
        isLastResort(finding) ||
        isOfRelease(finding) ||
        holdsUpRollout(finding)),
  );
  return uniqueBy(found, ({ id, object }) => `${id} ${object.context} ${refKey(object)}`);
}

/** The reads without which nobody can say that the rollouts in scope are complete. */
export function unreadRollouts({ reads, provenance: { namespace } }: Snapshot): Skipped[] {
  return [...reads.values()].flatMap(({ kind, query, gap }) =>
    gap && ROLLOUT_KINDS.includes(kind) && (namespace === undefined || query.namespace === namespace) ? gap : [],
  );
}

/** The rollouts that were read and not waited for, as those behind a Service that answers all along. */
export function unfinishedRollouts(snapshot: Snapshot): Skipped[] {
  const controllers = [Deployment, StatefulSet, DaemonSet].flatMap(({ id }) =>
    snapshot.store(id).select({ namespace: snapshot.provenance.namespace }),
  );
  return controllers
    .map(refOf)
    .filter((target) => isRollingOut(target, snapshot))
    .map((target) => ({
      code: 'not-tested',
      what: `The rollout of ${describeRef(target)}`,
      reason: 'unfinished, and not waited for; to gate a deploy, name the workload or only the namespace',
    }));
}

export function hasSeenTraffic({ observations }: Snapshot): boolean {
  return [...observations.values()].some(
    ({ probe, result }) => probe === recentLog.id && result && requestsIn(result, '').length > 0,
  );
}

const LOG_PROBES = [recentLog.id, podLog.id];

/** The logs that were asked for and not read. A right that is lacking, or a budget, does not pass by waiting. */
export function unreadLogs({ observations }: Snapshot): { passing: Skipped[]; lasting: Skipped[] } {
  const gaps = [...observations.values()].flatMap(({ probe, gap }) => (gap && LOG_PROBES.includes(probe) ? gap : []));
  const isLasting = ({ code }: Skipped) => code === 'forbidden' || code === 'limit';
  return { passing: gaps.filter((gap) => !isLasting(gap)), lasting: gaps.filter(isLasting) };
}

/** A container can crash and be ready again between two diagnoses. Its count of restarts still tells. */
export class Restarts {
  #counts = new Map<string, number>();

  /**
   * The pods that restarted since the last call. Each is named once: if it goes on, that is a crash loop, which has a
   * finding where it matters and is not ignored.
   */
  since(snapshots: readonly Snapshot[]): string[] {
    const before = this.#counts;
    this.#counts = new Map();
    const pods = snapshots.flatMap(
      (snapshot) => snapshot.store(Pod.id).select({ namespace: snapshot.provenance.namespace }) as Pod[],
    );
    return pods.flatMap((pod) => {
      const key = pod.metadata.uid ?? qualifiedName(pod.metadata);
      const restarts = containerStatuses(pod).reduce((sum, { restartCount }) => sum + restartCount, 0);
      const earlier = before.get(key) ?? restarts;
      this.#counts.set(key, restarts > earlier ? Infinity : earlier);
      return restarts > earlier ? `Pod ${qualifiedName(pod.metadata)} has just restarted` : [];
    });
  }
}
