import { binding, impersonation } from '../../lab/helm.ts';
import { app, eventually, object, type Scenarios } from '../../lab/index.ts';

const size = { storage: '1Gi' };
const common = (s) => ({ storageClassName: s.namespace, accessModes: ['ReadWriteOnce'] });
const claim = (s) =>
  object('v1', 'PersistentVolumeClaim', 'data', { spec: { ...common(s), resources: { requests: size } } });
const volume = (s, spec: object = { hostPath: { path: '/tmp' } }) =>
  object('v1', 'PersistentVolume', s.namespace, { spec: { ...common(s), capacity: size, ...spec } });
const storageClass = (s, provisioner) => object('storage.k8s.io/v1', 'StorageClass', s.namespace, { provisioner });
const isBound = (s) => s.shows('pvc/data', '"phase":"Bound"');

async function deleteBoundVolume(s) {
  await eventually(() => isBound(s));
  await s.delete(`pv/${s.namespace}`);
}

function onNode(name, node) {
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  const container = { volumeMounts: [{ name: 'data', mountPath: '/data' }] };
  return app(name, { container, pod: { volumes, nodeSelector: { 'kubernetes.io/hostname': node } } });
}

export default {
  'a deleted volume that is still bound': {
    objects: (s) => [volume(s), claim(s)],
    setup: deleteBoundVolume,
    run: (s) => `pv/${s.namespace}`,
    finds: (s) => [`deletion-volume-still-bound PersistentVolume/${s.namespace}`],
    status: 0,
  },
  'a volume that was forced away from its claim': {
    objects: (s) => [volume(s), claim(s)],
    async setup(s) {
      await deleteBoundVolume(s);
      await s.patch(`pv/${s.namespace}`, { metadata: { finalizers: null } });
    },
    settled: (s) => s.shows('pvc/data', '"phase":"Lost"'),
    run: 'pvc/data',
    finds: ['storage-claim-lost PersistentVolumeClaim/data'],
    async repair(s) {
      const [step] = (await s.doctor('pvc/data')).report.findings[0].fixes[0].steps;
      await s.apply(volume(s, { hostPath: { path: '/tmp' }, claimRef: JSON.parse(step.slice(step.indexOf('{'))) }));
    },
    works: isBound,
  },
  'a disk that two nodes want': {
    objects: (s) => [
      volume(s, { csi: { driver: 'disk.example.com', volumeHandle: s.namespace } }),
      claim(s),
      onNode('db', 'node1'),
    ],
    async setup(s) {
      // What the driver's attacher would do.
      const isOurs = ({ spec }) => spec.source.persistentVolumeName === s.namespace;
      const { metadata } = await eventually(async () => (await s.list('volumeattachments')).find(isOurs));
      await s.setStatus(`volumeattachment/${metadata.name}`, { attached: true });
      await eventually(() => s.event('SuccessfulAttachVolume'));
      await s.apply(onNode('web', 'node2'));
    },
    settled: (s) => s.event('Multi-Attach'),
    run: 'pod deploy/web',
    finds: ['storage-attached-elsewhere Deployment/web'],
    says: [/Deployment \S+db uses it/],
  },
  'a provisioner that was scaled to zero': {
    objects: (s) => [
      storageClass(s, 'rancher.io/local-path'),
      claim(s),
      app('local-path-provisioner', { replicas: 0 }),
    ],
    settled: (s) => s.event('ExternalProvisioning'),
    run: 'pvc/data',
    finds: ['storage-provisioner-down Deployment/local-path-provisioner'],
    afterFix: (s) => s.rollout('deploy/local-path-provisioner').then(() => s.apply(volume(s))),
    works: isBound,
  },
  "a provisioner's error": {
    objects: (s) => [storageClass(s, 'disk.example.com'), claim(s)],
    setup: (s) => s.warn('pvc/data', 'ProvisioningFailed', 'rpc error: code = Internal desc = the pool is offline'),
    run: 'pvc/data',
    finds: ['storage-provisioning-failed */*'],
    says: ['the pool is offline'],
  },
  'a claim that does not bind, seen by a tenant': {
    objects: (s) => [
      storageClass(s, 'kubernetes.io/no-provisioner'),
      claim(s),
      object('v1', 'ServiceAccount', 'dev'),
      binding('dev', 'view'),
    ],
    settled: (s) => s.event('Provisioning|FailedBinding'),
    run: (s) => `pvc/data --as system:serviceaccount:${s.namespace}:dev`,
    rights: [impersonation],
    finds: ['storage-claim-pending PersistentVolumeClaim/data'],
  },
} satisfies Scenarios;
