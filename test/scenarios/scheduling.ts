import { isUnschedulable, thirdIsUnschedulable, webIsReady } from '../lab/conditions.ts';
import { app, eventually, object, service, type Scenarios } from '../lab/index.ts';

const HOST = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';

const required = (rule, topologyKey, matchLabels) => ({
  affinity: {
    [rule]: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector: { matchLabels } }] },
  },
});
const onePerNode = required('podAntiAffinity', HOST, { app: 'web' });
const nearVault = required('podAffinity', ZONE, { app: 'vault' });

async function rollOut(s) {
  await eventually(() => webIsReady(s));
  await s.patch('deploy/web', { spec: { template: { metadata: { annotations: { release: '2' } } } } });
}

export default {
  'cores in place of millicores': {
    objects: [app('web', { container: { resources: { requests: { cpu: '100' } } } }), service('web')],
    settled: isUnschedulable,
    finds: ['scheduling-resources-short Deployment/web'],
    says: ['100 cpu', '100m'],
    works: webIsReady,
  },
  "a misspelt node label in a StatefulSet's selector": {
    objects: [app('db', { kind: 'StatefulSet', pod: { nodeSelector: { 'kubernetes.io/os': 'linxu' } } })],
    settled: isUnschedulable,
    run: 'pod sts/db',
    finds: ['scheduling-node-selector-unmatched StatefulSet/db'],
    works: (s) => s.ready('sts/db'),
  },
  'affinity to a workload that is scaled to zero': {
    objects: [app('web', { pod: nearVault }), app('vault', { replicas: 0 })],
    settled: isUnschedulable,
    run: 'pod deploy/web',
    finds: ['scheduling-pod-affinity-unmet Deployment/web'],
    works: webIsReady,
  },
  'affinity that no longer holds': {
    objects: [app('web', { pod: nearVault }), app('vault', { kind: 'Pod' })],
    async setup(s) {
      await eventually(() => webIsReady(s));
      await s.delete('pod/vault');
    },
    settled: async (s) => !(await s.get('pod/vault')),
    run: 'pod',
    finds: ['scheduling-affinity-drifted Deployment/web'],
    says: ['app=vault', 'will not come back'],
    status: 0,
  },
  'affinity, anti-affinity and spread that all hold': {
    objects: [
      app('vault'),
      app('web', {
        pod: {
          affinity: { ...nearVault.affinity, ...onePerNode.affinity },
          topologySpreadConstraints: [{ maxSkew: 1, topologyKey: ZONE, whenUnsatisfiable: 'DoNotSchedule' }],
        },
      }),
    ],
    run: 'pod',
  },
  'a rollout that its own anti-affinity blocks': {
    objects: [app('web', { replicas: 2, pod: onePerNode })],
    setup: rollOut,
    settled: isUnschedulable,
    run: 'pod deploy/web',
    finds: ['scheduling-rollout-deadlock Deployment/web'],
    says: ['anti-affinity', 'maxUnavailable'],
    works: webIsReady,
  },
  'more replicas than nodes for a host port': {
    objects: [app('web', { replicas: 3, container: { ports: [{ containerPort: 8080, hostPort: 18431 }] } })],
    settled: thirdIsUnschedulable,
    run: 'pod',
    finds: ['scheduling-host-port-taken Deployment/web'],
    works: webIsReady,
  },
  'spread over more zones than there are': {
    objects: [
      app('web', {
        replicas: 3,
        pod: {
          topologySpreadConstraints: [
            {
              maxSkew: 1,
              minDomains: 3,
              topologyKey: ZONE,
              whenUnsatisfiable: 'DoNotSchedule',
              labelSelector: { matchLabels: { app: 'web' } },
            },
          ],
        },
      }),
    ],
    settled: thirdIsUnschedulable,
    run: 'pod',
    finds: ['scheduling-spread-unmet Deployment/web'],
    says: ['minDomains'],
    works: webIsReady,
  },
  'a scheduler that nobody runs, and a gate that nobody lifts': {
    objects: [
      app('web', { pod: { schedulerName: 'default-schedular' } }),
      app('report', { kind: 'Pod', pod: { schedulingGates: [{ name: 'example.com/approval' }] } }),
    ],
    settled: async (s) => (await s.pods('web')).length > 0,
    run: 'pod',
    finds: ['scheduling-no-scheduler Deployment/web', 'scheduling-gated Pod/report'],
    works: (s) => s.ready('deploy/web', 'pod/report'),
  },
  'a volume on a node that is gone': {
    objects: (s) => [
      object('v1', 'PersistentVolume', s.namespace, {
        spec: {
          capacity: { storage: '1Gi' },
          accessModes: ['ReadWriteOnce'],
          storageClassName: s.namespace,
          local: { path: '/data' },
          nodeAffinity: {
            required: { nodeSelectorTerms: [{ matchExpressions: [{ key: HOST, operator: 'In', values: ['node9'] }] }] },
          },
        },
      }),
      object('v1', 'PersistentVolumeClaim', 'data', {
        spec: {
          storageClassName: s.namespace,
          accessModes: ['ReadWriteOnce'],
          resources: { requests: { storage: '1Gi' } },
        },
      }),
      app('web', { pod: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] } }),
    ],
    settled: async (s) => (await s.shows('pvc/data', '"phase":"Bound"')) && isUnschedulable(s),
    run: 'pod',
    finds: ['scheduling-volume-out-of-reach Deployment/web'],
    says: ['node9'],
  },
  'two workloads behind one cordon, and one behind a taint': {
    exclusive: true,
    async setup(s) {
      await s.patch('node/node1', { spec: { taints: [{ key: 'dedicated', value: 'batch', effect: 'NoSchedule' }] } });
      await s.patch('node/node2', { spec: { unschedulable: true } });
      const on = (node) => ({ pod: { nodeSelector: { [HOST]: node } } });
      await s.apply(app('web', on('node2')), app('api', on('node2')), app('batch', on('node1')));
    },
    settled: async (s) => (await s.list('pods')).filter(({ status }) => status.conditions).length === 3,
    run: 'pod',
    finds: ['scheduling-node-cordoned Node/node2', 'scheduling-taint-untolerated Deployment/batch'],
    works: (s) => s.ready('deploy/web', 'deploy/api', 'deploy/batch'),
    async undo(s) {
      await s.patch('node/node1', { spec: { taints: null } });
      await s.patch('node/node2', { spec: { unschedulable: null } });
    },
  },
} satisfies Scenarios;
