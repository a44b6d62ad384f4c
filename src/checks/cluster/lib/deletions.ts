import { inScope, isKind, refOf, type Kind, type KubeObject, type Subject, type View } from '../../../engine/index.ts';
import {
  conditionOf,
  ConfigMap,
  Ingress,
  Namespace,
  PersistentVolume,
  PersistentVolumeClaim,
  Secret,
  Service,
} from '../../../k8s/kinds/index.ts';
import { controllerKinds } from '../../../k8s/workload.ts';

/** Kinds that a sweep reads anyway, and PersistentVolumes. Objects of other kinds are found once their namespace waits for them. */
const KINDS: readonly Kind[] = [
  Namespace,
  Service,
  Ingress,
  PersistentVolumeClaim,
  PersistentVolume,
  ...controllerKinds,
];

/** These are never listed, so they are examined only by name. */
const NAMEABLE: readonly Kind[] = [...KINDS, ConfigMap, Secret];

function sweptNamespace(view: View): KubeObject[] {
  const { namespace, selector } = view.scope;
  return namespace === undefined || selector ? [] : [...view.held(Namespace, { name: namespace })];
}

/** Objects that are being deleted. */
export const deletions: Subject<KubeObject> = {
  area: 'Deletions',
  kinds: NAMEABLE,
  all: (view) =>
    view
      .each([...KINDS, undefined], (kind) => (kind ? inScope(view, kind) : sweptNamespace(view)))
      .flat()
      .filter(({ metadata }) => metadata.deletionTimestamp)
      .map(refOf),
  load(view, target) {
    const kind = NAMEABLE.find((each) => isKind(target, each));
    const object = kind && view.optional(() => view.get(kind, target.namespace, target.name));
    return object?.metadata.deletionTimestamp ? object : undefined;
  },
};

export const isNamespace = (object: KubeObject): object is Namespace => object.kind === 'Namespace';

/** What the namespace controller says under a condition, where it holds. */
export function complaint(namespace: Namespace, type: string): string | undefined {
  const condition = conditionOf(namespace, type);
  return condition?.status === 'True' ? condition.message : undefined;
}

/** "pods", "widgets.example.com" */
export function remainingResources(namespace: Namespace): string[] {
  const message = complaint(namespace, 'NamespaceContentRemaining') ?? '';
  return [...message.matchAll(/(\S+?)\.? has \d+ resource instances/g)].flatMap(([, resource]) => resource ?? []);
}
