import { defineCheck, fromObject, groupBy, isDefined, unique, type Fault, type View } from '../../engine/index.ts';
import { namesOf, nearestName, nearestObject } from '../../facts/config-names.ts';
import { failingContainers, startingGrace, type Trouble } from '../../facts/containers/trouble.ts';
import { makersOf } from '../../facts/custom/makers.ts';
import { byHand, patchSpec, sourceOf, withRollout } from '../../actions/index.ts';
import { configReferences, type ConfigReference } from '../../k8s/config-references.ts';
import { isBeingSetUp } from '../../k8s/container-state.ts';
import { eventsOf } from '../../k8s/events.ts';
import { ConfigMap, refTo, Secret } from '../../k8s/kinds/index.ts';
import { describePods } from '../../k8s/pods.ts';
import type { Workload } from '../../k8s/workload.ts';
import { listOf } from '../../text/index.ts';

interface Gap extends ConfigReference {
  /** What is missing: the key alone, or the whole object. */
  lacks: 'key' | 'object';
  /** The keys that the object has, where it could be read. */
  keys?: string[];
}

const FIELDS = { ConfigMap: 'configMap', Secret: 'secret' };

export function gapIn(view: View, namespace: string | undefined, reference: ConfigReference): Gap | undefined {
  const { kind, name, key } = reference;
  const object = kind === 'Secret' ? view.get(Secret, namespace, name) : view.get(ConfigMap, namespace, name);
  if (!object) return { ...reference, lacks: 'object' };
  return key && !object.keys.includes(key) ? { ...reference, lacks: 'key', keys: object.keys } : undefined;
}

/** For a user who may not read the object, the kubelet's word must do. */
function reportedGap(view: View, { pod, status }: Trouble, reference: ConfigReference): Gap | undefined {
  const { kind, name, key = '' } = reference;
  const mountFailure = () => eventsOf(view, pod).find(({ reason }) => reason === 'FailedMount')?.message;
  const said = (reference.container ? status.state?.waiting?.message : mountFailure()) ?? '';
  if (said.includes(`${kind.toLowerCase()} "${name}" not found`)) return { ...reference, lacks: 'object' };
  const lacksKey = said.includes(`find key ${key} in ${kind} ${pod.metadata.namespace ?? ''}/${name}`);
  return key && (lacksKey || said.endsWith(` key: ${key}`)) ? { ...reference, lacks: 'key' } : undefined;
}

/** A Secret that is referred to as a ConfigMap, or the reverse. */
function ofTheOtherKind(view: View, workload: Workload, gaps: [Gap, ...Gap[]]): Omit<Fault, 'severity'> | undefined {
  const [{ kind, name, lacks }] = gaps;
  const other = kind === 'Secret' ? 'ConfigMap' : 'Secret';
  const references = configReferences(workload.template).filter((each) => each.name === name);
  // Charts give both one name, and then use both.
  if (lacks === 'key' || references.some((each) => each.kind === other)) return undefined;
  if (!namesOf(view, other, workload.ref.namespace).includes(name)) return undefined;
  const [from, to] = [FIELDS[kind], FIELDS[other]];
  const moves = references.map(({ namePath }) => namePath.slice(0, -1));
  const isVariable = references.every(({ container }) => container !== undefined);
  const steps = moves.map((path) => ({
    op: 'move' as const,
    from: path,
    path: [...path.slice(0, -1), String(path.at(-1)).replace(from, to)],
  }));
  const summary = `Refer to ${name} as a ${other}`;
  const create = byHand(`If both are meant, create ${kind} ${name}`);
  return {
    object: sourceOf(workload),
    key: `${kind} ${name}`,
    confidence: 'likely',
    summary: `Pods need ${kind} ${name}, which does not exist; a ${other} of that name does`,
    evidence: [
      fromObject(
        `${workload.ref.kind} ${workload.ref.name} refers to it in ${listOf(unique(gaps.map(({ user }) => user)))}`,
      ),
    ],
    fixes: [isVariable ? patchSpec(workload, summary, steps) : byHand(summary), create],
  };
}

function describe(view: View, workload: Workload, gaps: [Gap, ...Gap[]]): Omit<Fault, 'severity'> {
  const [{ kind, name, key = '', lacks, keys }] = gaps;
  const { namespace } = workload.ref;
  const references = configReferences(workload.template).filter((each) => each.kind === kind);
  const same = references.filter((each) => each.name === name);
  // The object's maker may yet write it, so no other name is meant.
  const makers = makersOf(view, refTo({ kind, name }, namespace));
  const right =
    lacks === 'key'
      ? nearestName(key, keys?.filter((each) => !same.some((used) => used.key === each)) ?? [])
      : makers.some(({ isCertain }) => isCertain)
        ? undefined
        : nearestObject(view, kind, namespace, name, unique(references.map((each) => each.name)));
  const paths =
    lacks === 'key'
      ? same.filter((each) => each.key === key).map((each) => each.keyPath)
      : same.map((each) => each.namePath);
  const steps = [...groupBy(paths.filter(isDefined), String).values()].map(([path]) => ({
    op: 'replace' as const,
    path,
    value: right,
  }));
  const wanted = unique(gaps.flatMap((gap) => gap.key ?? []));
  const provide =
    lacks === 'key'
      ? byHand(`Add the key ${key} to ${kind} ${name}${right ? '' : ', or refer to a key that it has'}`)
      : byHand(
          `Create ${kind} ${name} in ${namespace ?? ''}${wanted.length > 0 ? `, with ${listOf(wanted, 8)}` : ''}`,
          `A pod can use only a ${kind} of its own namespace. If a controller should create this one, ask why it has not`,
        );
  const users = listOf(unique(gaps.map(({ user }) => user)));
  const thing = lacks === 'key' ? `the key ${key} of ${kind} ${name}` : `${kind} ${name}`;
  const absence = lacks === 'key' ? `It has no key ${key}` : 'It does not exist';
  const used = lacks === 'object' && wanted.length > 0 ? `, for the key ${listOf(wanted, 8)}` : '';
  const user = fromObject(`${workload.ref.kind} ${workload.ref.name} refers to it in ${users}${used}`);
  // Where the one key there is the one meant, the summary has said it all.
  const present =
    keys && keys.join() !== right ? [`${kind} ${name} has ${keys.length > 0 ? listOf(keys, 8) : 'no keys'}`] : [];
  return {
    object: right ? sourceOf(workload) : refTo({ kind, name }, namespace),
    key: thing,
    shared: { cause: thing },
    confidence: right ? 'likely' : 'confirmed',
    summary: right
      ? `Pods need ${thing}, ${lacks === 'key' ? 'and that key' : 'which'} does not exist; ${right} does`
      : `${absence}, and pods can't start without it`,
    evidence: [user, ...present.map(fromObject)],
    passOn: [user],
    dependsOn: right ? [] : makers,
    fixes: right
      ? [patchSpec(workload, `Use ${right} in place of ${lacks === 'key' ? key : name}`, steps), provide]
      : [provide],
  };
}

/** One fault for each missing object, and for each missing key. */
export function missingConfigFaults(view: View, workload: Workload, gaps: (Gap | undefined)[]) {
  const groups = groupBy(gaps.filter(isDefined), ({ kind, name, key, lacks }) =>
    [kind, name, lacks === 'key' && key].join(),
  );
  return view.each(
    [...groups.values()],
    (group) => ofTheOtherKind(view, workload, group) ?? describe(view, workload, group),
  );
}

export const configMissing = defineCheck({
  id: 'workload-config-missing',
  title: 'A ConfigMap, a Secret or a key that a pod needs does not exist',
  explanation:
    'A pod does not start while a variable, an envFrom or a mounted volume refers to something that is not there. Optional references, and volumes that no container mounts, are no fault. Where one existing name is close to the missing one, or the other of the two kinds has that name, the fix uses it; otherwise the finding is on the object to create.',
  subject: failingContainers,
  run(view, { workload, trouble }) {
    const { pod, pods, container, status } = trouble;
    const reason = status.state?.waiting?.reason;
    const isRefused = reason === 'CreateContainerConfigError';
    if (!isRefused && !isBeingSetUp(pod)) return undefined;
    // Variables are read only as their container starts, and an init container may yet create their source.
    const needed = configReferences(pod).filter((each) => each.container === (isRefused ? container.name : undefined));
    const gaps = view.each(needed, (reference) => {
      const read = view.optional(() => ({ gap: gapIn(view, pod.metadata.namespace, reference) }));
      return read ? read.gap : reportedGap(view, trouble, reference);
    });
    const state = fromObject(
      `${describePods(pods)}: ${isRefused ? reason : 'its volumes are not mounted, so no container starts'}`,
    );
    return view.each(missingConfigFaults(view, workload, gaps), (fault) =>
      withRollout(view, workload, pods, {
        ...fault,
        severity: 'error',
        evidence: [...fault.evidence, state],
        // Certificates and the like are often made just after the pods that mount them.
        ...(!isRefused && fault.confidence === 'confirmed' && { grace: startingGrace(pods) }),
      }),
    );
  },
});
