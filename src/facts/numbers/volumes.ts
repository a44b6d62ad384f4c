import { isDefined, memoized, ref, type Ref, refOf, View } from '../../engine/index.ts';
import { claimNameOf, consumersOf, type Volume } from '../../k8s/claims.ts';
import { PersistentVolumeClaim, Pod } from '../../k8s/kinds/index.ts';
import { METRIC } from '../../k8s/metrics.ts';
import { allContainers } from '../../k8s/pods.ts';
import { parseQuantity } from '../../k8s/quantity.ts';
import { isInBudget } from './budget.ts';
import { isFromKubelet, numbersOfNode, numbersOfPod } from './readings.ts';
import { type Reserve, reserveOf } from './reserve.ts';
import { lastValue, type Numbers, seriesOf } from './series.ts';
import { stored } from './stores.ts';

/** The space or the inodes of a mounted volume. */
export interface VolumeReserve extends Reserve {
  /** None where a store tells of a claim. */
  pod?: Pod;
  volume?: Volume;
  claim?: Ref;
  /** Over its sizeLimit such a volume takes more writes, and the pod is evicted. */
  isEnforcedByEviction?: boolean;
  /** The volume is a folder on its node's disk, and the numbers are the disk's. */
  isOnNodeDisk?: boolean;
}

export function spaceAndInodes(
  what: string,
  numbers: Numbers | undefined,
  labels: Record<string, string>,
  sizeLimit?: number,
): Reserve[] {
  const of = (name: string) => seriesOf(numbers, name, labels);
  const space = sizeLimit
    ? { limit: sizeLimit, used: of(METRIC.volumeUsed) }
    : { limit: lastValue(numbers, METRIC.volumeSize, labels), free: of(METRIC.volumeFree) };
  const inodes = {
    limit: sizeLimit ? undefined : lastValue(numbers, METRIC.inodes, labels),
    free: of(METRIC.inodesFree),
  };
  return [
    reserveOf(`the space used in ${what}`, 'bytes', numbers, space),
    reserveOf(`the number of inodes used in ${what}`, 'count', numbers, inodes),
  ].filter(isDefined);
}

/** An emptyDir on the node's disk with no sizeLimit has no reserve of its own. */
export const volumeReservesOf = memoized((view, pod: Pod): VolumeReserve[] => {
  const isWritten = ({ name, persistentVolumeClaim }: Volume) =>
    !persistentVolumeClaim?.readOnly &&
    allContainers(pod).some(({ volumeMounts }) =>
      volumeMounts?.some((mount) => mount.name === name && !mount.readOnly),
    );
  return (pod.spec?.volumes ?? []).filter(isWritten).flatMap((volume) => {
    const [claimName, { emptyDir, name }] = [claimNameOf(pod, volume), volume];
    const isOnDisk = emptyDir && !emptyDir.medium;
    if (!claimName && (!emptyDir || (isOnDisk && !emptyDir.sizeLimit))) return [];
    const numbers = numbersOfPod(view, pod);
    const what = claimName ? `claim ${claimName}` : `volume ${name} of ${pod.metadata.name}`;
    const ofNode = isFromKubelet(numbers) ? numbersOfNode(view, pod.spec?.nodeName ?? '') : undefined;
    const size = lastValue(numbers, METRIC.volumeSize, { volume: name });
    return spaceAndInodes(
      what,
      numbers,
      { volume: name },
      isOnDisk ? parseQuantity(emptyDir.sizeLimit) : undefined,
    ).map((reserve) => ({
      ...reserve,
      pod,
      volume,
      isEnforcedByEviction: isOnDisk,
      isOnNodeDisk: !!claimName && lastValue(ofNode, METRIC.nodeDiskSize, { disk: 'nodefs' }) === size,
      ...(claimName && { claim: ref(PersistentVolumeClaim, pod.metadata.namespace, claimName) }),
    }));
  });
});

const OF_CLAIMS = [METRIC.volumeSize, METRIC.volumeFree, METRIC.inodes, METRIC.inodesFree];

/** What a store knows of a claim: now, or over the last minutes. */
export function storedReservesOf(view: View, claim: Ref, minutes?: number): VolumeReserve[] {
  const labels = { namespace: claim.namespace ?? '', persistentvolumeclaim: claim.name };
  const numbers = stored(view, OF_CLAIMS, minutes ? labels : { namespace: labels.namespace }, minutes);
  return spaceAndInodes(`claim ${claim.name}`, numbers, labels).map((reserve) => ({ ...reserve, claim }));
}

/** Only a volume that is mounted is measured. */
export const claimReservesOf = memoized((view, claim: PersistentVolumeClaim): VolumeReserve[] => {
  const running =
    view.origin === 'cluster' ? consumersOf(view, claim).filter(({ status }) => status?.phase === 'Running') : [];
  if (running.length === 0 || claim.spec?.volumeMode === 'Block') return [];
  const pod = running.find(({ spec }) => isInBudget(view, spec?.nodeName ?? ''));
  if (pod && isFromKubelet(numbersOfPod(view, pod)))
    return volumeReservesOf(view, pod).filter((reserve) => reserve.claim?.name === claim.metadata.name);
  const known = storedReservesOf(view, refOf(claim));
  if (known.length === 0 && (!pod || view.scope.probe === 'off')) view.doubt();
  return known;
});
