import { isUnschedulable, thirdIsUnschedulable, webIsReady } from '../../lab/conditions.ts';
import { binding, impersonation } from '../../lab/helm.ts';
import { app, object, type Scenarios } from '../../lab/index.ts';

const HOST = 'kubernetes.io/hostname';
const onePerNode = [{ topologyKey: HOST, labelSelector: { matchLabels: { app: 'web' } } }];

/** A node with no kubelet, which only this stage's pods select. */
function stagedNode(s, spec, ...conditions) {
  const allocatable = { cpu: '1', memory: '1Gi', pods: '10' };
  const metadata = { labels: { [HOST]: s.namespace } };
  return object('v1', 'Node', s.namespace, {
    metadata,
    spec,
    status: { allocatable, capacity: allocatable, conditions },
  });
}
const ready = { type: 'Ready', status: 'True' };

export default {
  'more replicas than nodes, with one allowed on each': {
    objects: [
      app('web', {
        replicas: 3,
        pod: { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: onePerNode } } },
      }),
    ],
    settled: thirdIsUnschedulable,
    finds: ['scheduling-anti-affinity-conflict Deployment/web'],
    works: webIsReady,
  },
  'two replicas on a claim for one pod': {
    objects({ namespace }) {
      const size = { storage: '1Gi' };
      const common = { storageClassName: namespace, accessModes: ['ReadWriteOncePod'] };
      return [
        object('v1', 'PersistentVolume', namespace, {
          spec: { ...common, capacity: size, hostPath: { path: '/tmp' } },
        }),
        object('v1', 'PersistentVolumeClaim', 'data', { spec: { ...common, resources: { requests: size } } }),
        app('web', { replicas: 2, pod: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] } }),
      ];
    },
    settled: async (s) => (await s.shows('pods', 'ReadWriteOncePod')) && s.shows('deploy/web', '"readyReplicas":1'),
    finds: ['scheduling-claim-in-use Deployment/web'],
    works: webIsReady,
  },
  'a nodeName of a node that is gone': {
    objects: [app('web', { pod: { nodeName: 'retired-worker' } })],
    settled: async (s) => (await s.pods('web')).length > 0,
    finds: ['scheduling-node-name-unusable Deployment/web'],
    works: webIsReady,
  },
  'a device that no driver offers': {
    objects: ({ namespace }) => [
      object('resource.k8s.io/v1', 'DeviceClass', namespace, { spec: {} }),
      object('resource.k8s.io/v1', 'ResourceClaim', 'card', {
        spec: { devices: { requests: [{ name: 'card', exactly: { deviceClassName: namespace } }] } },
      }),
      app('web', { pod: { resourceClaims: [{ name: 'card', resourceClaimName: 'card' }] } }),
    ],
    settled: (s) => s.shows('pods', 'cannot allocate all claims'),
    finds: ['scheduling-refused Deployment/web'],
    says: ['cannot allocate all claims'],
  },
  'a node whose cloud has not set it up': {
    exclusive: true,
    objects: (s) => [
      stagedNode(
        s,
        { taints: [{ key: 'node.cloudprovider.kubernetes.io/uninitialized', effect: 'NoSchedule' }] },
        ready,
      ),
      app('web', { pod: { nodeSelector: { [HOST]: s.namespace } } }),
    ],
    settled: async (s) => (await isUnschedulable(s)) && !(await s.shows(`node/${s.namespace}`, 'not-ready')),
    finds: (s) => [`scheduling-node-unavailable Node/${s.namespace}`],
    says: ['uninitialized'],
  },
  'a node that is short of disk space': {
    exclusive: true,
    objects: (s) => [
      stagedNode(s, {}, ready, { type: 'DiskPressure', status: 'True', reason: 'KubeletHasDiskPressure' }),
    ],
    settled: (s) => s.shows(`node/${s.namespace}`, 'disk-pressure'),
    run: (s) => `node/${s.namespace}`,
    finds: (s) => [`node-under-pressure Node/${s.namespace}`],
    status: 0,
  },
  'a pod on a lost node, seen by a tenant': {
    exclusive: true,
    objects: (s) => [
      stagedNode(s, {}, ready),
      object('v1', 'ServiceAccount', 'dev'),
      binding('dev', 'view'),
      {
        ...app('web', { kind: 'Pod', pod: { nodeName: s.namespace } }),
        status: {
          phase: 'Running',
          conditions: [ready],
          containerStatuses: [{ name: 'main', ready: true, state: { running: {} } }],
        },
      },
    ],
    // The control plane gives up on a silent node within a minute.
    settled: (s) => s.event('NodeNotReady'),
    run: (s) => `--as system:serviceaccount:${s.namespace}:dev`,
    rights: [impersonation],
    finds: (s) => [`node-strands-pods Node/${s.namespace}`],
  },
} satisfies Scenarios;
