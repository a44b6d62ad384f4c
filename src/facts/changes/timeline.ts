import {
  Graph,
  inScope,
  isDefined,
  isKind,
  isSelected,
  matchesSelector,
  ref,
  refKey,
  refOf,
  sameRef,
  typeAndName,
  uniqueBy,
} from '../../engine/index.ts';
import type { Kind, KubeObject, RecordedChange, Ref, Relation, View } from '../../engine/index.ts';
import { configReferences } from '../../k8s/config-references.ts';
import { releasesIn, type Release } from '../../k8s/helm/releases.ts';
import { cronJobRefOf } from '../../k8s/jobs.ts';
import {
  ConfigMap,
  Event,
  HorizontalPodAutoscaler,
  Ingress,
  Job,
  NetworkPolicy,
  Node,
  Pod,
  refTo,
  Secret,
} from '../../k8s/kinds/index.ts';
import { controllerRefOf, controllersIn, ownerOf, workloadAt } from '../../k8s/workload.ts';
import { count } from '../../text/index.ts';
import { actsOn, inOrder, objectAt, outcomesOf } from './history.ts';
import { releaseOf, revisionsSince } from './releases.ts';
import { firstWarnings } from './transitions.ts';

/** Each is a request of its own. */
const MOST_SECRETS = 200;
const MOST_NEIGHBOURS = 100;
const IN_EVERY_NAMESPACE = /^configmap\/kube-root-ca\.crt$/;
const NEEDS: readonly Relation[] = ['routes to', 'selects', 'mounts', 'runs on', 'waits for', 'calls'];

export interface Timeline {
  /** The oldest first. */
  changes: RecordedChange[];
  /** All that it was drawn from. */
  objects: readonly KubeObject[];
}

function timelineFrom(
  view: View,
  objects: readonly KubeObject[],
  releases: readonly Release[],
  from: number,
  more: RecordedChange[] = [],
): Timeline {
  const reads = [
    ...objects.flatMap((object) => [() => actsOn(view, object, from), () => outcomesOf(view, object)]),
    ...releases.map((release) => () => revisionsSince(view, release, from)),
  ];
  const all = [...view.each(reads, (read) => view.optional(read) ?? []).flat(), ...more];
  return { changes: inOrder(all.filter(({ time }) => Date.parse(time) >= from)), objects };
}

/** A Secret is read only where something refers to it. */
function usedSecrets(view: View): KubeObject[] {
  const { namespace } = view.scope;
  const named = [
    ...controllersIn(view, namespace)
      .filter((controller) => isSelected(view, controller))
      .flatMap(({ metadata, spec }) =>
        configReferences(spec?.template ?? {}).map((used) => refTo(used, metadata.namespace)),
      ),
    ...inScope(view, Ingress).flatMap(({ metadata, spec }) =>
      (spec?.tls ?? []).map(({ secretName = '' }) => ref(Secret, metadata.namespace, secretName)),
    ),
  ];
  const secrets = uniqueBy(
    named.filter((each) => isKind(each, Secret)),
    refKey,
  );
  if (secrets.length > MOST_SECRETS) {
    const what = `Changes to ${count(secrets.length - MOST_SECRETS, 'Secret')}`;
    view.skip({ code: 'limit', what, reason: `${MOST_SECRETS} are read; name a namespace or an object` });
  }
  return view.each(secrets.slice(0, MOST_SECRETS), (each) => objectAt(view, [Secret], each)).filter(isDefined);
}

/** For a namespace, those that its pods run on. */
function nodesInUse(view: View): KubeObject[] {
  const used = new Set(inScope(view, Pod).map(({ spec }) => spec?.nodeName));
  return used.size > 0 ? view.held(Node).filter(({ metadata }) => used.has(metadata.name)) : [];
}

/** Nodes that are gone have left nothing but events. */
function removedNodes(view: View): RecordedChange[] {
  const events =
    view.scope.namespace === undefined ? view.held(Event).filter(({ reason }) => reason === 'RemovingNode') : [];
  return events.flatMap((event) => firstWarnings(view, ref(Node, undefined, event.involvedObject.name ?? ''), [event]));
}

/** All in scope that has a history of its own. What controllers make by the thousand is told on its owner. */
export function objectsWithHistory(view: View, kinds: readonly Kind[]): KubeObject[] {
  const listed = kinds.filter((kind) => kind === ConfigMap || (!kind.onDemand && !kind.numerous));
  const reads: (() => readonly KubeObject[])[] = [
    ...listed.map((kind) => () => inScope(view, kind)),
    () => inScope(view, Job).filter((job) => !cronJobRefOf(job)),
    () => inScope(view, Pod).filter((pod) => !controllerRefOf(pod)),
    () => usedSecrets(view),
    () => nodesInUse(view),
  ];
  const objects = view.each(reads, (read) => read()).flat();
  return uniqueBy(objects, (object) => refKey(refOf(object))).filter(
    (object) => !IN_EVERY_NAMESPACE.test(typeAndName(refOf(object))),
  );
}

/** A label is often on the pods alone, and what changes them is their workload and what it needs. */
function aroundSelectedPods(view: View, kinds: readonly Kind[]): KubeObject[] {
  const owners = view.scope.selector ? view.each(inScope(view, Pod), (pod) => ownerOf(view, pod)) : [];
  return owners.length > 0 ? objectsAround(view, kinds, owners) : [];
}

export function timelineOfAll(view: View, kinds: readonly Kind[], from: number): Timeline {
  const all = view.each([objectsWithHistory, aroundSelectedPods], (read) => read(view, kinds)).flat();
  const objects = uniqueBy(all, (object) => refKey(refOf(object)));
  const releases = view.scope.selector ? [] : releasesIn(view, view.scope.namespace);
  return timelineFrom(view, objects, releases, from, removedNodes(view));
}

/** The autoscalers and network policies that act on a workload. */
function actingOn(view: View, target: Ref): Ref[] {
  const { namespace } = target;
  const workload = view.optional(() => workloadAt(view, target));
  if (!workload) return [];
  const [autoscalers = [], policies = []] = view.each<() => readonly KubeObject[], readonly KubeObject[]>(
    [
      () =>
        view
          .held(HorizontalPodAutoscaler, { namespace })
          .filter(({ spec }) => spec && sameRef(refTo(spec.scaleTargetRef, namespace), workload.ref)),
      () =>
        view
          .held(NetworkPolicy, { namespace })
          .filter(({ spec }) => matchesSelector(workload.template.metadata?.labels, spec?.podSelector ?? {})),
    ],
    (read) => read(),
  );
  return [...autoscalers, ...policies].map(refOf);
}

/** An object, the routes and Services in front of it, and all that it needs. Calls are followed one step. */
export function neighbourhood(view: View, start: readonly Ref[]): Ref[] {
  const graph = Graph.of(view);
  const step = (refs: readonly Ref[], relations: readonly Relation[], end: 'targets' | 'sources') =>
    view
      .each(refs, (each) => view.each(relations, (relation) => view.optional(() => graph[end](each, relation)) ?? []))
      .flat(2);
  const found = new Map(start.map((each) => [refKey(each), each]));
  for (let edge = start, needs = NEEDS; edge.length > 0 && found.size < MOST_NEIGHBOURS;) {
    const next = uniqueBy(step(edge, needs, 'targets'), refKey).filter((each) => !found.has(refKey(each)));
    for (const each of next) found.set(refKey(each), each);
    if (
      step(
        edge,
        needs.filter((each) => each === 'calls'),
        'targets',
      ).length > 0
    )
      needs = NEEDS.filter((each) => each !== 'calls');
    edge = next;
  }
  const services = step(start, ['selects'], 'sources');
  const inFront = [...services, ...step([...start, ...services], ['routes to'], 'sources')];
  const acting = view.each([...found.values()], (each) => actingOn(view, each)).flat();
  return uniqueBy([...found.values(), ...inFront, ...acting], refKey);
}

function objectsAround(view: View, kinds: readonly Kind[], start: readonly Ref[]): KubeObject[] {
  const targets = neighbourhood(view, uniqueBy(start, refKey));
  const own = targets.filter((target) => !IN_EVERY_NAMESPACE.test(typeAndName(target)));
  return view.each(own, (target) => objectAt(view, kinds, target)).filter(isDefined);
}

/** Of one object and its neighbours. */
export function timelineAround(view: View, kinds: readonly Kind[], object: KubeObject, from: number): Timeline {
  const pod = isKind(object, Pod) ? view.get(Pod, object.metadata.namespace, object.metadata.name) : undefined;
  const objects = objectsAround(view, kinds, [refOf(object), ...(pod ? [ownerOf(view, pod)] : [])]);
  const releases = view.each(objects, (each) => releaseOf(view, refOf(each), each)).filter(isDefined);
  return timelineFrom(
    view,
    objects,
    uniqueBy(releases, (release) => refKey(release.ref)),
    from,
  );
}
