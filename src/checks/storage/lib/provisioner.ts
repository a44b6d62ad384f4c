import { View } from '../../../engine/index.ts';
import type { AddOn } from '../../../facts/installed.ts';
import { provisionerNamesOf, workloadsOfDriver } from '../../../facts/provisioners.ts';
import { needsStaticVolume } from './static-volumes.ts';
import type { Unbound } from './unbound.ts';

/** The claim's own note comes first: for a class of a built-in plugin it names the CSI driver that took over. */
export function provisionerOf(view: View, unbound: Unbound): string | undefined {
  const { claim, storageClass, awaitsPlacement } = unbound;
  if (awaitsPlacement || needsStaticVolume(view, unbound)) return undefined;
  const notes = claim.metadata.annotations ?? {};
  return (
    notes['volume.kubernetes.io/storage-provisioner'] ??
    notes['volume.beta.kubernetes.io/storage-provisioner'] ??
    storageClass?.provisioner
  );
}

/** A driver's DaemonSet mounts volumes; it provisions only where it is told the provisioner's name. */
export function provisioningWorkloads(view: View, provisioner: string): AddOn[] | undefined {
  return workloadsOfDriver(view, provisioner)?.filter(
    (addOn) => addOn.kind !== 'DaemonSet' || (provisioner.includes('/') && provisionerNamesOf(addOn).length > 0),
  );
}
