import { isUnschedulable } from '../lab/conditions.ts';
import { app, eventually, object, type Scenarios } from '../lab/index.ts';

const claim = (name, spec = {}) =>
  object('v1', 'PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
  });

const using = (name, claimName = 'data', pod = {}) =>
  app(name, {
    container: { volumeMounts: [{ name: 'data', mountPath: '/data' }] },
    pod: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }], ...pod },
  });

// Classes and volumes belong to no namespace, so each takes its stage's name.
const storageClass = (s, fields = {}) =>
  object('storage.k8s.io/v1', 'StorageClass', s.namespace, { provisioner: 'example.com/absent', ...fields });

const volume = (s, spec = {}) =>
  object('v1', 'PersistentVolume', s.namespace, {
    spec: {
      storageClassName: s.namespace,
      capacity: { storage: '1Gi' },
      accessModes: ['ReadWriteOnce'],
      hostPath: { path: '/tmp' },
      ...spec,
    },
  });

const ownClaim = (s, name = 'data') => claim(name, { storageClassName: s.namespace });
const isBound = (s) => s.shows('pvc/data', '"phase":"Bound"');
const late = { provisioner: 'kubernetes.io/no-provisioner', volumeBindingMode: 'WaitForFirstConsumer' };

export default {
  'nothing provisions for two claims': {
    objects: (s) => [storageClass(s), ownClaim(s), ownClaim(s, 'logs'), using('web'), using('db', 'logs')],
    settled: async (s) => (await isUnschedulable(s)) && s.event('ExternalProvisioning'),
    finds: (s) => [`storage-not-provisioned StorageClass/${s.namespace}`],
    says: ['example.com/absent'],
  },

  'a class that does not exist': {
    objects: (s) => [ownClaim(s), using('web')],
    settled: isUnschedulable,
    run: 'pod deploy/web',
    finds: ['storage-class-missing PersistentVolumeClaim/data'],
  },

  'no default class': {
    exclusive: 'first',
    objects: (s) => [storageClass(s), claim('data')],
    settled: (s) => s.event('FailedBinding'),
    run: 'pvc/data',
    finds: ['storage-no-default-class PersistentVolumeClaim/data'],
    afterFix: (s) => s.apply(volume(s)),
    works: isBound,
  },

  'a misspelt claim': {
    objects: (s) => [volume(s), ownClaim(s), using('web', 'dtaa')],
    settled: async (s) => (await isUnschedulable(s)) && isBound(s),
    finds: ['storage-claim-missing Deployment/web'],
    works: (s) => s.ready('deploy/web'),
  },

  'a volume that is too small': {
    objects: (s) => [volume(s, { capacity: { storage: '1G' } }), ownClaim(s), using('web')],
    settled: isUnschedulable,
    finds: ['storage-no-matching-volume PersistentVolumeClaim/data'],
    says: ['capacity of 1G,'],
    works: isBound,
  },

  'a released volume': {
    objects: (s) => [
      volume(s, { claimRef: { namespace: s.namespace, name: 'data', uid: 'earlier' } }),
      ownClaim(s),
      using('web'),
    ],
    settled: (s) => s.shows(`pv/${s.namespace}`, 'Released'),
    finds: (s) => [`storage-volume-released PersistentVolume/${s.namespace}`],
    works: isBound,
  },

  'nodeName with a class that waits for the scheduler': {
    objects: (s) => [storageClass(s, late), volume(s), ownClaim(s), using('web', 'data', { nodeName: 'node1' })],
    settled: async (s) => (await s.pods('web')).length > 0,
    finds: ['storage-scheduler-bypassed Deployment/web'],
    works: isBound,
  },

  'a claim that waits for its first consumer': {
    objects: (s) => [storageClass(s, { volumeBindingMode: 'WaitForFirstConsumer' }), ownClaim(s)],
    settled: (s) => s.event('WaitForFirstConsumer'),
  },

  'a host path that is not there': {
    objects: [
      app('web', {
        container: { volumeMounts: [{ name: 'data', mountPath: '/data' }] },
        pod: { volumes: [{ name: 'data', hostPath: { path: '/no/such/place', type: 'Directory' } }] },
      }),
    ],
    settled: (s) => s.event('FailedMount'),
    finds: ['storage-mount-failed Deployment/web'],
    says: ['/no/such/place is not a directory'],
  },

  'a CSI driver that is not installed': {
    objects: [
      app('web', {
        container: { volumeMounts: [{ name: 'data', mountPath: '/data' }] },
        pod: { volumes: [{ name: 'data', csi: { driver: 'csi.example.com' } }] },
      }),
    ],
    settled: (s) => s.event('FailedMount'),
    finds: ['storage-driver-not-registered Deployment/web'],
  },

  'a deleted claim that a pod still uses': {
    objects: (s) => [volume(s), ownClaim(s), app('web', { kind: 'Pod', pod: using('web').spec.template.spec })],
    setup: async (s) => {
      await eventually(() => s.ready('pod/web'), { what: 'the pod to use its claim' });
      await s.delete('pvc/data');
    },
    finds: ['storage-claim-in-use PersistentVolumeClaim/data'],
    status: 0,
    works: async (s) => !(await s.get('pvc/data')),
  },
} satisfies Scenarios;
