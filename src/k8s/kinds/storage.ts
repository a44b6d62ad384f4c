import type { V1PersistentVolume, V1PersistentVolumeClaim, V1StorageClass } from '@kubernetes/client-node';
import type { ObjectOf } from '../../engine/index.ts';
import { conditionMask, defineKind } from './define-kind.ts';
import { whole } from './fields.ts';

export const PersistentVolumeClaim = defineKind<V1PersistentVolumeClaim>()({
  kind: 'PersistentVolumeClaim',
  apiVersions: ['v1'],
  plural: 'persistentvolumeclaims',
  aliases: ['pvc'],
  namespaced: true,
  keep: {
    spec: true,
    status: { ...whole('phase', 'capacity', 'allocatedResourceStatuses'), conditions: conditionMask },
  },
});
export type PersistentVolumeClaim = ObjectOf<typeof PersistentVolumeClaim>;

export const PersistentVolume = defineKind<V1PersistentVolume>()({
  kind: 'PersistentVolume',
  apiVersions: ['v1'],
  plural: 'persistentvolumes',
  aliases: ['pv'],
  namespaced: false,
  keep: {
    spec: {
      ...whole('capacity', 'accessModes', 'volumeMode', 'storageClassName', 'claimRef', 'nodeAffinity'),
      ...whole('persistentVolumeReclaimPolicy', 'nfs', 'local', 'hostPath'),
      csi: whole('driver'),
    },
    status: whole('phase'),
  },
});
export type PersistentVolume = ObjectOf<typeof PersistentVolume>;

export const StorageClass = defineKind<V1StorageClass>()({
  kind: 'StorageClass',
  apiVersions: ['storage.k8s.io/v1'],
  plural: 'storageclasses',
  aliases: ['sc'],
  namespaced: false,
  keep: whole('provisioner', 'volumeBindingMode', 'allowedTopologies', 'reclaimPolicy', 'allowVolumeExpansion'),
});
export type StorageClass = ObjectOf<typeof StorageClass>;

export const storageKinds = [PersistentVolumeClaim, PersistentVolume, StorageClass];
