// Fills a control plane that has no controllers with objects that look as if they ran.
import pLimit from 'p-limit';
import type { Api } from '../../test/lab/api.ts';

export const REPLICAS = 5;

const indexes = (count: number) => [...Array(count).keys()];
const isBroken = (index: number) => index % 100 === 99;

/** A cluster's measures. At any size a node has 30 pods, and a namespace 20 apps. */
export function layoutOf(apps: number) {
  const namespaces = apps / 20;
  const appAt = (index: number) => ({ name: `app-${index}`, namespace: `team-${index % namespaces}` });
  // Every hundredth Service has a typo in its selector. All else is healthy.
  const broken = indexes(apps).filter(isBroken).map(appAt);
  return { apps, namespaces, nodes: Math.ceil(apps / 6), appAt, broken };
}

export type Layout = ReturnType<typeof layoutOf>;

const now = new Date().toISOString().replace(/\.\d+/, '');
const conditions = (...types: string[]) => types.map((type) => ({ type, status: 'True', lastTransitionTime: now }));
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => [{ apiVersion, kind, name, uid, controller: true }];

export async function create(api: Api, path: string, object: object, status?: object) {
  const made = await api.request('POST', path, object);
  if (!status) return made;
  return api.request('PUT', `${path}/${made.metadata.name}/status`, { ...made, status: { ...made.status, ...status } });
}

async function addNode(api: Api, index: number) {
  const name = `node-${index}`;
  const room = { cpu: '16', memory: '64Gi', pods: '110' };
  const metadata = { name, labels: { 'kubernetes.io/hostname': name } };
  const status = { capacity: room, allocatable: room, conditions: conditions('Ready') };
  const node = await create(api, '/api/v1/nodes', { metadata }, status);
  // Drops the not-ready taint that admission adds.
  await api.request('PUT', `/api/v1/nodes/${name}`, { ...node, spec: {} });
}

async function addNamespace(api: Api, index: number) {
  await create(api, '/api/v1/namespaces', { metadata: { name: `team-${index}` } });
  await create(api, `/api/v1/namespaces/team-${index}/serviceaccounts`, { metadata: { name: 'default' } });
}

function containerOf(app: string) {
  return {
    name: 'main',
    image: 'lab.test/busybox:1',
    ports: [{ name: 'http', containerPort: 8080 }],
    env: indexes(12).map((n) => ({ name: `SETTING_${n}`, value: `${app}-value-${n}` })),
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
    readinessProbe: { httpGet: { path: '/', port: 'http' } },
  };
}

function runningAt(ip: string) {
  const container = { name: 'main', image: 'lab.test/busybox:1', imageID: '', ready: true, started: true };
  return {
    phase: 'Running',
    podIP: ip,
    podIPs: [{ ip }],
    startTime: now,
    conditions: conditions('PodScheduled', 'Initialized', 'ContainersReady', 'Ready'),
    containerStatuses: [{ ...container, restartCount: 0, state: { running: { startedAt: now } } }],
  };
}

/** A Deployment, a ReplicaSet, its Pods, a Service and its endpoints. Every fifth has an Ingress. */
async function addApp(api: Api, { appAt, nodes }: Layout, index: number) {
  const { name, namespace } = appAt(index);
  const add = (group: string, plural: string, object: object, status?: object) =>
    create(api, `${group}/namespaces/${namespace}/${plural}`, object, status);
  const labels = { app: name, 'app.kubernetes.io/part-of': namespace };
  const containers = [containerOf(name)];
  const template = { metadata: { labels }, spec: { containers } };
  const spec = { replicas: REPLICAS, selector: { matchLabels: labels }, template };
  const counts = { observedGeneration: 1, replicas: REPLICAS, readyReplicas: REPLICAS, availableReplicas: REPLICAS };
  const rolledOut = { ...counts, updatedReplicas: REPLICAS, conditions: conditions('Available', 'Progressing') };
  const deployment = await add('/apis/apps/v1', 'deployments', { metadata: { name }, spec }, rolledOut);
  const setMetadata = { name: `${name}-rs`, labels, ownerReferences: ownedBy(deployment) };
  const replicaSet = await add('/apis/apps/v1', 'replicasets', { metadata: setMetadata, spec }, counts);

  const endpoints: { addresses: string[]; nodeName: string; conditions: object; targetRef: object }[] = [];
  for (let n = index * REPLICAS; n < (index + 1) * REPLICAS; n++) {
    const [ip, nodeName] = [`10.100.${n >> 8}.${n & 255}`, `node-${n % nodes}`];
    const metadata = { name: `${name}-${n}`, labels, ownerReferences: ownedBy(replicaSet) };
    const pod = await add('/api/v1', 'pods', { metadata, spec: { nodeName, containers } }, runningAt(ip));
    const targetRef = { kind: 'Pod', namespace, name: metadata.name, uid: pod.metadata.uid };
    endpoints.push({ addresses: [ip], nodeName, conditions: { ready: true }, targetRef });
  }

  const selector = { app: isBroken(index) ? `${name}x` : name };
  const ports = [{ name: 'http', port: 80, targetPort: 'http' }];
  await add('/api/v1', 'services', { metadata: { name }, spec: { selector, ports } });
  await add('/apis/discovery.k8s.io/v1', 'endpointslices', {
    metadata: { name, labels: { 'kubernetes.io/service-name': name } },
    addressType: 'IPv4',
    ports: [{ name: 'http', port: 8080 }],
    endpoints: isBroken(index) ? [] : endpoints,
  });
  // The older API, which the other tools read.
  const addresses = endpoints.map(({ addresses: [ip], nodeName, targetRef }) => ({ ip, nodeName, targetRef }));
  const subsets = isBroken(index) ? [] : [{ addresses, ports: [{ name: 'http', port: 8080 }] }];
  await add('/api/v1', 'endpoints', { metadata: { name }, subsets });
  if (index % 5 > 0) return;
  const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name, port: { number: 80 } } } }];
  const routes = { ingressClassName: 'edge', rules: [{ host: `${name}.example.com`, http: { paths } }] };
  const addressed = { loadBalancer: { ingress: [{ ip: '10.0.0.200' }] } };
  await add('/apis/networking.k8s.io/v1', 'ingresses', { metadata: { name }, spec: routes }, addressed);
}

/** Does nothing to a cluster that it has filled before. */
export async function populate(api: Api, layout: Layout) {
  const classes = '/apis/networking.k8s.io/v1/ingressclasses';
  if ((await api.request('GET', classes)).items.length > 0) return;
  const limit = pLimit(16);
  await limit.map(indexes(layout.nodes), (index) => addNode(api, index));
  await limit.map(indexes(layout.namespaces), (index) => addNamespace(api, index));
  await limit.map(indexes(layout.apps), (index) => addApp(api, layout, index));
  await create(api, classes, { metadata: { name: 'edge' }, spec: { controller: 'example.com/edge' } });
}
