import {
  isKind,
  type Kind,
  type KubeObject,
  memoized,
  type ObjectChange,
  type Onset,
  ownKind,
  ref,
  type Ref,
  refKey,
  refOf,
  uniqueBy,
  View,
} from '../../engine/index.ts';
import { failureOf } from '../../k8s/jobs.ts';
import { CronJob, Namespace, Pod, type PodTemplate } from '../../k8s/kinds/index.ts';
import { isActive, isReady } from '../../k8s/pods.ts';
import { apparentOwnerOf, type Controller, controllerRefOf, controllersIn, isController } from '../../k8s/workload.ts';
import { podsWanted } from './overlay.ts';

// What a planned change touches.

export const ChangeKind = ownKind('Change');
export const THE_CHANGE: Ref = ref(ChangeKind, undefined, 'change');

const changesByKey = memoized(
  (view) => new Map((view.scope.change?.objects ?? []).map((each) => [refKey(each.target), each])),
);

export const changeTo = (view: View, target: Ref): ObjectChange | undefined =>
  changesByKey(view, undefined).get(refKey(target));

/** The change to an object, once it is made and unless it is refused. */
export function changeMadeTo(view: View, target: Ref): ObjectChange | undefined {
  const change = view.scope.change?.isMade ? changeTo(view, target) : undefined;
  return change?.refusal ? undefined : change;
}

const touched = memoized((view) => {
  const targets = (view.scope.change?.objects ?? []).map(({ target }) => target);
  const isEverywhere = targets.some((each) => !each.namespace && !isKind(each, Namespace));
  return isEverywhere ? undefined : new Set(targets.map(({ namespace, name }) => namespace ?? name));
});

/** Whether the change is to this namespace, or to something that all namespaces share. */
export const isTouched = (view: View, namespace: string | undefined): boolean =>
  namespace === undefined || (touched(view, undefined)?.has(namespace) ?? true);

/** Something that has pods now or will make them: a controller, a CronJob or a bare pod. */
export interface PodMaker {
  ref: Ref;
  template: PodTemplate;
  object: KubeObject;
}

export const podMakersIn = memoized((view, namespace: string | undefined): PodMaker[] => {
  view.each([CronJob, Pod], (kind: Kind) => view.held(kind, { namespace }));
  const isRunning = (each: Controller) =>
    each.kind === 'Job'
      ? !controllerRefOf(each) && !each.status?.completionTime && !failureOf(each)
      : podsWanted(each) > 0;
  const ofOthers = view.held(Pod, { namespace }).filter((pod) => isActive(pod) && !isController(apparentOwnerOf(pod)));
  return [
    ...controllersIn(view, namespace)
      .filter(isRunning)
      .map((object) => ({ ref: refOf(object), object, template: object.spec?.template ?? {} })),
    ...view
      .held(CronJob, { namespace })
      .filter(({ spec }) => !spec?.suspend)
      .map((object) => ({ ref: refOf(object), object, template: object.spec?.jobTemplate.spec?.template ?? {} })),
    ...uniqueBy(ofOthers, (pod) => refKey(apparentOwnerOf(pod))).map((object) => ({
      ref: apparentOwnerOf(object),
      object,
      template: object,
    })),
  ];
});

export const podMakersTouched = (view: View): PodMaker[] =>
  podMakersIn(view, view.scope.namespace).filter((each) => isTouched(view, each.ref.namespace));

/** When a workload next makes a pod. One whose pods were failing already has nothing more to lose in a rollout. */
export function onsetFor(view: View, { ref: own }: Pick<PodMaker, 'ref'>): Onset {
  const { before, after, rollsOut, oldPods = [] } = changeMadeTo(view, own) ?? {};
  if (after && !before && !isKind(after, CronJob)) return 'at-once';
  const grows = isController(after) && after.kind !== 'Job' && podsWanted(after) > oldPods.length;
  const wasWell = oldPods.length === 0 || oldPods.some((pod) => isReady(pod as Pod));
  return wasWell && (rollsOut || grows) ? 'during-rollout' : 'next-restart';
}

/** "Deployment web's new pods", as the subject of a sentence about what happens to them. */
export const nextPodsOf = (view: View, maker: PodMaker): string =>
  `the ${onsetFor(view, maker) === 'next-restart' ? 'next' : 'new'} pods of ${maker.ref.kind} ${maker.ref.name}`;
