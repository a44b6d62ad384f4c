import { describeRef, fromObject, groupBy, ref } from '../../engine/index.ts';
import { Namespace } from '../../k8s/kinds/index.ts';
import { listOf, MINUTE } from '../../text/index.ts';
import type { Comparison } from './lib/compare.ts';
import { placed, type FleetCheck, type FleetFault } from './lib/fault.ts';
import { contextsOf } from './lib/fleet.ts';
import { recreate } from './lib/recreate.ts';

const MOST_NOTES_ALIKE = 5;

export const missing: FleetCheck<Comparison> = {
  id: 'federation-object-missing',
  title: 'An object is missing from some clusters',
  explanation:
    'Some clusters have the object and others, which were read in full, do not. Not everything runs everywhere, so ' +
    'this is a note, and nothing is ever deleted because of it. It is a warning where the --baseline cluster has ' +
    "the object, unless a hub places it. The fix creates it from the baseline's copy, if that holds no credential " +
    "and no value of that cluster's own.",
  run({ ref, copies, absent, baseline, placedBy }) {
    const [first, ...others] = absent;
    if (!first) return undefined;
    const model = placedBy ? undefined : baseline;
    return {
      check: missing,
      member: first,
      object: ref,
      about: copies.map(({ object }) => object),
      severity: model ? 'warning' : 'info',
      confidence: 'confirmed',
      summary: `It is missing from ${contextsOf(absent)}${model ? `, though ${model.member.context} has it` : ''}`,
      evidence: [
        fromObject(`present in ${contextsOf(copies, Infinity)}; absent from ${contextsOf(absent, Infinity)}`),
        ...(placedBy ? [fromObject(`the hub ${placedBy.context} chooses where it goes`)] : []),
      ],
      affects: others.map((member) => placed(member, ref)),
      fixes: model ? [recreate(model, copies, absent)] : [],
      grace: model && { since: model.object.metadata.creationTimestamp, ms: MINUTE },
    };
  },
};

/** Where much of a namespace is missing from the same clusters, one note says so. */
export function mergeMissingNotes(faults: readonly FleetFault[]): FleetFault[] {
  const groups = groupBy(faults, (fault) =>
    fault.check === missing && fault.severity === 'info' && !fault.grace
      ? `${fault.object.namespace ?? ''} ${fault.evidence[0]?.text ?? ''}`
      : fault,
  );
  return [...groups.values()].flatMap((group) => {
    if (group.length <= MOST_NOTES_ALIKE) return group;
    const [first] = group;
    const names = listOf(group.map(({ object }) => describeRef({ ...object, namespace: undefined })));
    return {
      ...first,
      object: ref(Namespace, undefined, first.object.namespace ?? ''),
      summary: `${first.summary}: ${names}`,
      affects: group.map(({ member, object }) => placed(member, object)),
    };
  });
}
