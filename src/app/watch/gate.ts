import { isKind, refKey, uniqueBy } from '../../engine/index.ts';
import type { Finding, IgnoreRule, Ref, Severity, Skipped, Snapshot } from '../../engine/index.ts';
import { DaemonSet, Deployment, Pod, StatefulSet } from '../../k8s/kinds/index.ts';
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
