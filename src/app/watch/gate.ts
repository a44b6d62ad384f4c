import { uniqueBy } from '../../engine/collections.ts';
import { Pod } from '../../k8s/kinds/pod.ts';
import { DaemonSet, Deployment, StatefulSet } from '../../k8s/kinds/workloads.ts';
import { refKey, type Ref } from '../../engine/ref.ts';
import type { Finding, Severity, Skipped } from '../../engine/report.ts';
import { progressOf } from '../../k8s/rollout-progress.ts';
import type { Snapshot } from '../../engine/snapshot.ts';
import { controllerKinds, type Controller } from '../../k8s/workload.ts';
import type { IgnoreRule } from '../../engine/ignore.ts';
import { isLastResort } from './tracker.ts';

const ROLLOUT_KINDS: readonly string[] = [Pod.id, Deployment.id, StatefulSet.id, DaemonSet.id];

/** A gate always waits for rollouts: only a rule that names objects lets one off. */
export function rulesForGate(rules: readonly IgnoreRule[]): IgnoreRule[] {
  return rules.filter((rule) => rule.objects !== undefined || !isLastResort(rule));
}

function isRollingOut(target: Ref, snapshot: Snapshot): boolean {
  const kind = controllerKinds.find((candidate) => candidate.kind === target.kind);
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
