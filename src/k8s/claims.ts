import { formatSelector, groupBy, matchesSelector, memoized, type View } from '../engine/index.ts';
import { Pod } from './kinds/index.ts';
import type { PersistentVolume, PersistentVolumeClaim, PodSpec, StorageClass } from './kinds/index.ts';
import { hasEnded } from './pods.ts';
import { parseQuantity } from './quantity.ts';

export type Volume = NonNullable<PodSpec['volumes']>[number];

export const DEFAULT_CLASS = 'storageclass.kubernetes.io/is-default-class';
export const NO_PROVISIONER = 'kubernetes.io/no-provisioner';

export function isDefaultClass({ metadata: { annotations = {} } }: StorageClass): boolean {
  return [annotations[DEFAULT_CLASS], annotations['storageclass.beta.kubernetes.io/is-default-class']].includes('true');
}

/** Undefined leaves the choice to the default class; "" asks for no class. */
export function classNameOf({ metadata, spec }: PersistentVolumeClaim | PersistentVolume): string | undefined {
  return metadata.annotations?.['volume.beta.kubernetes.io/storage-class'] ?? spec?.storageClassName;
}

/** The claim behind a pod's volume. That of an ephemeral volume is named after both. */
export function claimNameOf(pod: Pod, volume: Volume): string | undefined {
  return volume.ephemeral ? `${pod.metadata.name}-${volume.name}` : volume.persistentVolumeClaim?.claimName;
}

export function claimNamesOf(pod: Pod): string[] {
  return (pod.spec?.volumes ?? []).flatMap((volume) => claimNameOf(pod, volume) ?? []);
}

const usesByClaim = memoized((view, namespace: string | undefined) =>
  groupBy(
    view.held(Pod, { namespace }).flatMap((pod) => claimNamesOf(pod).map((name) => ({ name, pod }))),
    ({ name }) => name,
  ),
);

/** The pods that name a claim, ended ones too. */
export function podsNaming(view: View, { metadata }: PersistentVolumeClaim): Pod[] {
  return (usesByClaim(view, metadata.namespace).get(metadata.name) ?? []).map(({ pod }) => pod);
}

export function consumersOf(view: View, claim: PersistentVolumeClaim): Pod[] {
  return podsNaming(view, claim).filter((pod) => !hasEnded(pod));
}

export function isReservedFor({ spec }: PersistentVolume, { metadata }: PersistentVolumeClaim): boolean {
  return spec?.claimRef?.name === metadata.name && spec.claimRef.namespace === metadata.namespace;
}

export interface Mismatch {
  field: 'class' | 'size' | 'accessModes' | 'volumeMode' | 'selector';
  /** Completes "The volume ...". */
  text: string;
}

/** Why Kubernetes would not bind these two, leaving aside whether the volume is free. */
export function mismatches(volume: PersistentVolume, claim: PersistentVolumeClaim): Mismatch[] {
  const found: Mismatch[] = [];
  const differ = (field: Mismatch['field'], has: string, wanted: string) =>
    found.push({ field, text: `has ${has}, but the claim asks for ${wanted}` });
  const classOf = (object: PersistentVolume | PersistentVolumeClaim) => {
    const name = classNameOf(object);
    return name ? `the class ${name}` : 'no class';
  };
  if (classOf(volume) !== classOf(claim)) differ('class', classOf(volume), classOf(claim));

  const [capacity = '0', request = '0'] = [volume.spec?.capacity?.storage, claim.spec?.resources?.requests?.storage];
  if (parseQuantity(capacity) < parseQuantity(request)) differ('size', `a capacity of ${capacity}`, request);

  const modes = volume.spec?.accessModes ?? [];
  const lacking = (claim.spec?.accessModes ?? []).filter((mode) => !modes.includes(mode));
  if (lacking.length > 0) differ('accessModes', `the access mode ${modes.join(', ')}`, lacking.join(', '));

  const [mode = 'Filesystem', wantedMode = 'Filesystem'] = [volume.spec?.volumeMode, claim.spec?.volumeMode];
  if (mode !== wantedMode) differ('volumeMode', `the volumeMode ${mode}`, wantedMode);

  const { selector, volumeName } = claim.spec ?? {};
  if (selector && !volumeName && !matchesSelector(volume.metadata.labels, selector)) {
    found.push({ field: 'selector', text: `lacks the labels of the claim's selector, ${formatSelector(selector)}` });
  }
  return found;
}
