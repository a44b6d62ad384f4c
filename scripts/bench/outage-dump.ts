// The objects of one namespace whose applications, twenty to a node, are all hit by one fault.

export const FAULTS = ['registry', 'nodes', 'claims', 'balancers', 'selectors'] as const;
export type Fault = (typeof FAULTS)[number] | 'healthy';

const [THEN, BROKE, NOW] = ['08:00', '11:30', '12:00'].map((time) => `2030-01-01T${time}:00Z`);

const condition = (type: string, isTrue: boolean, more = {}) => ({
  type,
  status: isTrue ? 'True' : 'False',
  lastTransitionTime: BROKE,
  ...more,
});

function made(apiVersion: string, kind: string, name: string, body: object, more = {}) {
  const metadata = { name, namespace: 'shop', uid: `${kind}-${name}`, generation: 1, creationTimestamp: THEN, ...more };
  return { apiVersion, kind, metadata, ...body };
}

const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => [{ apiVersion, kind, name, uid, controller: true }];

function node(name: string, pool: string, isLost: boolean) {
  const room = { cpu: '16', memory: '64Gi', pods: '110' };
  const ready = condition(
    'Ready',
    true,
    isLost ? { status: 'Unknown', reason: 'NodeStatusUnknown' } : { lastHeartbeatTime: NOW },
  );
  const status = { capacity: room, allocatable: room, conditions: [ready] };
  return made(
    'v1',
    'Node',
    name,
    { status },
    { namespace: undefined, labels: { 'cloud.google.com/gke-nodepool': pool } },
  );
}

function podStatus(fault: Fault, image: string, podIP: string, isReady: boolean) {
  if (fault === 'claims')
    return { phase: 'Pending', conditions: [condition('PodScheduled', false, { reason: 'Unschedulable' })] };
  const isPulled = fault !== 'registry';
  const message = `failed to resolve reference "${image}": dial tcp 192.0.2.9:443: i/o timeout`;
  const state = isPulled ? { running: { startedAt: THEN } } : { waiting: { reason: 'ErrImagePull', message } };
  return {
    ...{ phase: isPulled ? 'Running' : 'Pending', podIP },
    conditions: [condition('PodScheduled', true), condition('Ready', isReady)],
    containerStatuses: [{ name: 'main', image, ready: isPulled, restartCount: 0, state }],
  };
}

function application(fault: Fault, index: number) {
  const name = `app-${(Math.imul(index + 1, 2654435761) >>> 0).toString(16).padStart(8, '0')}`;
  const [labels, image, ip] = [
    { app: name },
    `registry.example.com/shop/${name}:1`,
    `10.64.${index >> 8}.${index & 255}`,
  ];
  const isReady = !['registry', 'nodes', 'claims'].includes(fault);
  const volumes = fault === 'claims' ? [{ name: 'data', persistentVolumeClaim: { claimName: name } }] : undefined;
  const podSpec = { containers: [{ name: 'main', image, ports: [{ containerPort: 8080 }] }], volumes };
  const spec = { replicas: 1, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec } };
  const status = {
    observedGeneration: 1,
    replicas: 1,
    updatedReplicas: 1,
    readyReplicas: +isReady,
    availableReplicas: +isReady,
  };
  const deployment = made('apps/v1', 'Deployment', name, { spec, status }, { labels });
  const replicaSet = made(
    'apps/v1',
    'ReplicaSet',
    `${name}-1`,
    { spec, status },
    { labels, ownerReferences: ownedBy(deployment) },
  );
  const placed = { ...podSpec, nodeName: volumes ? undefined : `node-${Math.floor(index / 20)}` };
  const pod = { spec: placed, status: podStatus(fault, image, ip, isReady) };
  const service = {
    type: fault === 'balancers' ? 'LoadBalancer' : 'ClusterIP',
    clusterIP: ip.replace('64', '96'),
    selector: fault === 'selectors' ? { app: `${name}x` } : labels,
    ports: [{ port: 80, targetPort: 8080 }],
  };
  const endpoint = { addresses: [ip], conditions: { ready: isReady }, targetRef: { kind: 'Pod', name: `${name}-1-a` } };
  const slice = {
    addressType: 'IPv4',
    ports: [{ port: 8080 }],
    endpoints: volumes || fault === 'selectors' ? [] : [endpoint],
  };
  const claim = {
    spec: { storageClassName: 'fast', resources: { requests: { storage: '1Gi' } } },
    status: { phase: 'Pending' },
  };
  return [
    deployment,
    replicaSet,
    made('v1', 'Pod', `${name}-1-a`, pod, { labels, ownerReferences: ownedBy(replicaSet) }),
    made('v1', 'Service', name, { spec: service }, { labels }),
    made('discovery.k8s.io/v1', 'EndpointSlice', name, slice, { labels: { 'kubernetes.io/service-name': name } }),
    ...(volumes ? [made('v1', 'PersistentVolumeClaim', name, claim)] : []),
  ];
}

/** In the order in which the API lists them. */
export function outageObjects(fault: Fault, apps: number) {
  return [
    node('system', 'system', false),
    ...Array.from({ length: Math.ceil(apps / 20) }, (_, at) => node(`node-${at}`, 'workers', fault === 'nodes')),
    made(
      'storage.k8s.io/v1',
      'StorageClass',
      'standard',
      { provisioner: 'example.com/disk' },
      { namespace: undefined },
    ),
    ...Array.from({ length: apps }, (_, at) => application(fault, at)).flat(),
  ].sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : Number(a.metadata.name > b.metadata.name)));
}
