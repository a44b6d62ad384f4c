import { byHand, editSpec, patch, sourceOf } from '../../../actions/index.ts';
import { type Fault, groupBy, type ProposedFix, type Ref, View } from '../../../engine/index.ts';
import { runs } from '../../../facts/calls/callee.ts';
import { recentLogsOf } from '../../../facts/calls/callers.ts';
import { measuredLackKey } from '../../../facts/containers/own-lack.ts';
import { fullest, isUsedUp, measurementOf, shareOf } from '../../../facts/numbers/reserve.ts';
import type { VolumeReserve } from '../../../facts/numbers/volumes.ts';
import { classNameOf } from '../../../k8s/claims.ts';
import { PersistentVolumeClaim, Pod, StorageClass } from '../../../k8s/kinds/index.ts';
import { declaredPorts, readinessPorts } from '../../../k8s/network/ports.ts';
import { allContainers } from '../../../k8s/pods.ts';
import { formatQuantity, parseQuantity } from '../../../k8s/quantity.ts';
import type { Workload } from '../../../k8s/workload.ts';
import { diskFull } from '../../../signatures/topics/programs.ts';
import { SERVER_KINDS } from '../../../vendors/servers.ts';

const doubled = (bytes: number) => formatQuantity('storage', 2 * bytes);

/** "volume index (/var/lib/search)" */
export function describeVolume({ pod, volume, claim }: VolumeReserve): string {
  const mounts = allContainers(pod ?? {}).flatMap(({ volumeMounts = [] }) => volumeMounts);
  const path = mounts.find(({ name }) => name === volume?.name)?.mountPath;
  return `${claim ? 'The volume' : `Its emptyDir volume ${volume?.name ?? ''}`}${path ? ` at ${path}` : ''}`;
}

function expandClaim(view: View, target: Ref, { isOnNodeDisk, pod }: VolumeReserve): ProposedFix[] {
  if (isOnNodeDisk)
    return [
      byHand(
        `Free space on node ${pod?.spec?.nodeName ?? ''}: the volume is a folder on its disk, so a larger claim changes nothing`,
      ),
    ];
  const claim = view.optional(() => view.get(PersistentVolumeClaim, target.namespace, target.name));
  const name = claim && classNameOf(claim);
  const storageClass = name ? view.optional(() => view.get(StorageClass, undefined, name)) : undefined;
  const [size, asked] = [claim?.status?.capacity?.storage, claim?.spec?.resources?.requests?.storage].map(
    parseQuantity,
  );
  if (!size) return [];
  if (asked && asked > size) return [byHand('Find why the expansion that was asked for has not finished')];
  if (!storageClass?.allowVolumeExpansion) {
    const why =
      storageClass || !name
        ? 'Its StorageClass does not allow expansion'
        : `Where StorageClass ${name} allows expansion, raise spec.resources.requests.storage`;
    return [byHand('Free space on it, or move the data to a larger volume', why)];
  }
  const storage = doubled(size);
  return [
    {
      summary: `Expand the claim to ${storage}`,
      actions: [patch(target, { spec: { resources: { requests: { storage } } } })],
      steps: ['A volume cannot be made smaller again'],
      change: `request ${storage}`,
    },
  ];
}

function enlargeEmptyDir(workload: Workload, { pod, volume, limit }: VolumeReserve): ProposedFix[] {
  if (!pod || !volume?.emptyDir?.sizeLimit) return [];
  const sizeLimit = doubled(limit);
  const fix = editSpec(workload, `Raise the sizeLimit of ${volume.name} to ${sizeLimit}`, {
    volumes: [{ name: volume.name, emptyDir: { sizeLimit } }],
  });
  const steps = [
    'The new pods start with an empty volume',
    ...(volume.emptyDir.medium ? ['What it holds counts toward their memory limit'] : []),
  ];
  return [{ ...fix, steps: [...(fix.steps ?? []), ...steps], ...(holdsData(pod) && { risk: 'destructive' }) }];
}

/** A server loses its data along with an emptyDir. */
const holdsData = (pod: Pod) =>
  SERVER_KINDS.some(
    (kind) =>
      runs(pod, kind) ||
      declaredPorts(pod).some(({ containerPort }) => kind.ports.includes(containerPort)) ||
      readinessPorts(pod).some((port) => kind.ports.includes(port)),
  );

/** `workload` is that of the reserve's pod, where it is known. */
export function volumeFault(
  view: View,
  reserve: VolumeReserve,
  workload?: Workload,
): Pick<Fault, 'object' | 'key' | 'measurements' | 'fixes'> | undefined {
  const { claim, pod, volume, unit } = reserve;
  const object = claim ?? (workload && sourceOf(workload));
  if (!object) return undefined;
  const byHandFirst = unit === 'count' || (!claim && pod && holdsData(pod));
  const clear = byHand(
    unit === 'count'
      ? 'Delete small files that are not needed: each takes an inode, whatever its size'
      : 'Delete what is not needed there, and find what writes it',
  );
  const enlarge = claim
    ? expandClaim(view, claim, reserve)
    : workload && unit === 'bytes'
      ? enlargeEmptyDir(workload, reserve)
      : [];
  return {
    object,
    key: measuredLackKey(claim ? 'space' : `space in ${volume?.name ?? ''}`),
    measurements: [measurementOf(reserve)],
    fixes: byHandFirst ? [clear, ...enlarge] : [...enlarge, clear],
  };
}

/** The numbers are up to two minutes old, and a write that fails may be taken back, so the program's own words count too. */
export function isFull(view: View, reserve: VolumeReserve): boolean {
  const { pod, isEnforcedByEviction } = reserve;
  if (isEnforcedByEviction || shareOf(reserve) < 0.85) return false;
  if (isUsedUp(reserve) || !pod) return isUsedUp(reserve);
  return recentLogsOf(view, pod).some(({ log }) =>
    log?.errors.some(({ signature, isOver }) => signature === diskFull && !isOver),
  );
}

/** The fullest reserve of each volume, over all the pods. */
export function fullestOfEach(reserves: readonly VolumeReserve[]): VolumeReserve[] {
  return [...groupBy(reserves, ({ claim, volume }) => claim?.name ?? volume?.name).values()].flatMap(
    (alike) => fullest(alike) ?? [],
  );
}
