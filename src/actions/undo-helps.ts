import { isKind, sameRef, uniqueBy, type Fault, type View } from '../engine/index.ts';
import { configReferences } from '../k8s/config-references.ts';
import { ConfigMap, Secret, type Pod } from '../k8s/kinds/index.ts';
import { containerStatuses } from '../k8s/pods.ts';
import type { Revision } from '../k8s/revisions.ts';
import type { Difference } from '../k8s/template-diff.ts';
import type { Workload } from '../k8s/workload.ts';
import { lastEditOf } from '../k8s/writes.ts';
import { sourceOf } from './template-edits.ts';

const PLACEMENT =
  /resource|node|affinity|toleration|topology|volumes|ports|priority|schedul|runtimeClass|hostNetwork|^labels|ontainers\[[^\]]+\]$/i;
/** By why a container waits, the fields of a template that can be behind it. */
const BY_REASON: readonly [reason: RegExp, fields: RegExp][] = [
  [/Image/, /image|serviceAccount|ontainers\[[^\]]+\]$/],
  [/ConfigError/, /\.env|securityContext|image|volumeMounts|ontainers\[[^\]]+\]$/],
  [/ContainerCreating/, /volume|^annotations|hostNetwork|ports|runtimeClass|securityContext|resources/],
];

/** The fields that decide the step at which this pod is stuck. Any may, once its containers have run. */
function decidingFields(pod: Pod | undefined, known: string | undefined): RegExp | undefined {
  if (!pod) return undefined;
  if (!pod.spec?.nodeName) return PLACEMENT;
  const reasons = known ? [known] : containerStatuses(pod).map(({ state }) => state?.waiting?.reason ?? '');
  return BY_REASON.find(([reason]) => reasons.some((each) => reason.test(each)))?.[1];
}

/** An older revision's pods would read the new values too. */
function readsEditedSettings(view: View, { ref }: Workload, { template, created = '' }: Revision): boolean {
  const used = uniqueBy(configReferences(template), ({ kind, name }) => `${kind}/${name}`);
  const edits = view.each(used, ({ kind, name }) => {
    const source = view.optional(() =>
      kind === 'Secret' ? view.get(Secret, ref.namespace, name) : view.get(ConfigMap, ref.namespace, name),
    );
    return source && lastEditOf(source, 'data')?.time;
  });
  return edits.some((time) => time !== undefined && time > created);
}

/** Whether going back to a revision, which differs in these fields, would remove the fault. */
export function differsInWhatIsAtFault(
  view: View,
  workload: Workload,
  [pod]: readonly Pod[],
  { object, summary }: Fault,
  before: Revision,
  differences: readonly Difference[],
  waitingReason?: string,
): boolean {
  const fields = decidingFields(pod, waitingReason);
  if ([ConfigMap, Secret].some((kind) => isKind(object, kind))) {
    // The older revision does as well without it only if it does not need the same of it.
    const needs = configReferences(before.template).filter(
      ({ kind, name }) => kind === object.kind && name === object.name,
    );
    const words = summary.split(/[\s",:]+/);
    const lacksKey = fields !== undefined && words.includes('key');
    return needs.length === 0 || (lacksKey && needs.every(({ key }) => !key || !words.includes(key)));
  }
  if (fields) return differences.some(({ path }) => fields.test(path));
  if (!sameRef(object, sourceOf(workload)) && pod) {
    return differences.some(({ after }) => JSON.stringify(after ?? '').includes(object.name));
  }
  return !pod || !readsEditedSettings(view, workload, before);
}
