import { isKind, qualifiedName, refKey, uniqueBy } from '../../engine/index.ts';
import type { Finding, IgnoreRule, Ref, Severity, Skipped, Snapshot } from '../../engine/index.ts';
import { DaemonSet, Deployment, Pod, StatefulSet } from '../../k8s/kinds/index.ts';
import { containerStatuses } from '../../k8s/pods.ts';
import { progressOf } from '../../k8s/rollout-progress.ts';
import { controllerKinds, type Controller } from '../../k8s/workload.ts';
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

/** The findings that a gate waits for. A cause stands for the rollout that it holds up, however mild it is itself. */
export function obstacles(findings: readonly Finding[], failing: readonly Severity[], snapshots: readonly Snapshot[]) {
  const holdsUpRollout = ({ object, affects }: Finding) =>
    [object, ...affects].some((target) => snapshots.some((snapshot) => isRollingOut(target, snapshot)));
  const found = findings.filter(
    (finding) =>
      failing.includes(finding.severity) ||
      finding.inProgress === true ||
      isLastResort(finding) ||
      holdsUpRollout(finding),
  );
  return uniqueBy(found, ({ id, object }) => `${id} ${object.context} ${refKey(object)}`);
}

/** The reads without which nobody can say that the rollouts in scope are complete. */
export function unreadRollouts({ reads, provenance: { namespace } }: Snapshot): Skipped[] {
  return [...reads.values()].flatMap(({ kind, query, gap }) =>
    gap && ROLLOUT_KINDS.includes(kind) && (namespace === undefined || query.namespace === namespace) ? gap : [],
  );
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
