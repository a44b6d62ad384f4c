import test from 'ava';
import { preflightRef } from '../../../src/checks/preflight/lib/requirements.ts';
import { diagnose } from '../../support/diagnose.ts';
import { deployment, firstFix, line, revision, tiller, working } from '../helm/objects.ts';

const node = (name, spec = {}, ready = 'True') => ({
  kind: 'Node',
  metadata: { name, labels: { 'kubernetes.io/os': 'linux' } },
  spec,
  status: { allocatable: { cpu: '2', memory: '4Gi' }, conditions: [{ type: 'Ready', status: ready }] },
});
const nodes = [node('node1'), node('node2'), { kind: 'Namespace', metadata: { name: 'shop' } }];
const storageClass = (name, { isDefault = true, ...fields } = {}) => ({
  kind: 'StorageClass',
  metadata: { name, annotations: { 'storageclass.kubernetes.io/is-default-class': String(isDefault) } },
  provisioner: 'example.com/nfs',
  ...fields,
});
const volume = (phase) => ({
  kind: 'PersistentVolume',
  metadata: { name: 'one' },
  spec: { storageClassName: 'nfs' },
  status: { phase },
});
const claim = (storageClassName?) => ({
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data' },
  spec: { storageClassName },
  status: { phase: 'Pending' },
});

function preflight(objects, requirements = {}, { probes = {}, ...options } = {}) {
  const target = preflightRef({ namespace: 'shop', ...requirements });
  return diagnose(objects, { target, probes: { ...working, ...probes }, ...options });
}

const deep = (probes, options = {}) => ({ probe: 'deep', probes, ...options });
const tried = ({ wants }) => wants.some(({ probe }) => probe?.id === 'volume-trial');

test('with no flags, a plain cluster passes, and no pod is read', (t) => {
  const report = preflight([nodes, revision(1, 'failed')]);
  t.deepEqual([report.found, report.notes], [[], ['preflight-storage-class Cluster/prod']]);
  t.false(report.wants.some(({ kind, query }) => kind?.kind === 'Pod' && !query.labels));
  t.regex(line(report, 'Releases'), /^warning: shop is failed/);
});

test('a sweep runs no preflight', (t) => {
  t.deepEqual(diagnose([], { allNamespaces: true, probes: working }).findings, []);
});

test('what cannot be read costs only its own line', (t) => {
  const report = preflight(nodes, { cpu: 1 }, { forbidden: (_kind, { namespace }) => namespace !== 'shop' });
  t.deepEqual(report.findings, []);
  t.regex(line(report, 'Nodes'), /^untested/);
  t.regex(line(report, 'Your rights'), /^ok/);
});

test('a stated requirement that cannot be tested leaves the question open', (t) => {
  const asTenant = { forbidden: (_kind, { namespace }) => namespace !== 'shop' };
  t.true(preflight(nodes, { cpu: 1 }, asTenant).blind);
  t.false(preflight(nodes, { loadBalancer: false }, asTenant).blind);
  t.false(preflight(nodes, { cpu: 1 }).blind);
});

test("the version is compared without its vendor's suffix", (t) => {
  t.deepEqual(preflight(nodes, { versions: '>=1.30.2 <1.31' }).found, []);
  t.deepEqual(preflight(nodes, { versions: '<=1.29' }).found, ['preflight-version Cluster/prod']);
});

test('a lone control plane takes no pods, which is one finding', (t) => {
  const tainted = node('node1', { taints: [{ key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' }] });
  const report = preflight([tainted], { cpu: 1 });
  t.deepEqual(report.found, ['preflight-nodes Cluster/prod']);
  t.deepEqual(firstFix(report), [
    'kubectl --context prod taint node node1 node-role.kubernetes.io/control-plane:NoSchedule-',
  ]);
  t.deepEqual(preflight([tainted, node('node2')]).found, []);
});

test('too few nodes are followed to the one that is cordoned or sick', (t) => {
  t.regex(firstFix(preflight([nodes[0], node('node2', { unschedulable: true })], { nodes: 2 }))[0], /uncordon node2/);
  const sick = [nodes[0], node('node2', {}, 'Unknown')];
  t.deepEqual(preflight(sick, { nodes: 2 }).found, ['node-not-ready Node/node2']);
  t.deepEqual(preflight(sick).found, []);
});

test('free CPU and memory are what pods have not requested', (t) => {
  const busy = [nodes, deployment('web', { container: { resources: { requests: { cpu: '1500m', memory: '3Gi' } } } })];
  t.deepEqual(preflight(busy, { cpu: 2.5, memory: 5 * 2 ** 30 }).found, []);
  const short = preflight(busy, { cpu: 2.6, memory: 6 * 2 ** 30 });
  t.deepEqual(short.found, ['preflight-cpu Cluster/prod', 'preflight-memory Cluster/prod']);
  t.is(line(short, 'CPU'), 'failed: 2500m of 4 free, and 2600m is needed');
  t.like(preflight([busy, deployment('cluster-autoscaler')], { cpu: 9 }).findings, [{ severity: 'warning' }]);
});

test('a quota counts before the nodes do', (t) => {
  const hard = { 'requests.cpu': '2' };
  const quota = {
    kind: 'ResourceQuota',
    metadata: { name: 'team' },
    spec: { hard },
    status: { used: { 'requests.cpu': '1' } },
  };
  t.deepEqual(preflight([nodes, quota], { cpu: 1.5 }).found, ['preflight-cpu ResourceQuota/team']);
  t.deepEqual(preflight([nodes, quota], { cpu: 1 }).found, []);
});

test('a missing class is an error once it is asked for, or a claim waits for it', (t) => {
  const cluster = [nodes, storageClass('nfs', { isDefault: false }), volume('Bound')];
  t.regex(firstFix(preflight(cluster, { storageClass: '' }))[0], /annotate storageclass nfs/);
  t.deepEqual(preflight(cluster, { storageClass: 'fast' }).found, ['preflight-storage-class StorageClass/fast']);
  t.deepEqual(preflight(cluster, { storageClass: 'nfs' }).findings, []);
  const waited = preflight([cluster, claim()]);
  t.like(waited.findings, [{ id: 'storage-no-default-class' }]);
  t.is(waited.findings.length, 1);
});

test('a class with no trace of its provisioner is a note, a warning if asked for, and yields to a waiting claim', (t) => {
  const cluster = [nodes, storageClass('nfs')];
  t.deepEqual(preflight(cluster).notes, ['preflight-volumes StorageClass/nfs']);
  t.like(preflight(cluster, { storageClass: '' }).findings, [{ severity: 'warning' }]);
  t.deepEqual(preflight([cluster, claim('nfs')], { storageClass: '' }).found, [
    'storage-not-provisioned PersistentVolumeClaim/data',
  ]);
});

test('a provisioner that is switched off is found without a trial', (t) => {
  const container = { env: [{ name: 'PROVISIONER_NAME', value: 'example.com/nfs' }] };
  const found = (replicas) => preflight([nodes, storageClass('nfs'), deployment('nfs', { container, replicas })]).found;
  t.deepEqual(found(0), ['preflight-volumes Deployment/nfs']);
  t.deepEqual(found(1), []);
});

for (const [outcome, severity] of [
  ['written'],
  ['mounted'],
  ['unbound', 'error'],
  ['unmounted', 'error'],
  ['read-only', 'warning'],
]) {
  test(`a trial volume that is ${outcome}`, (t) => {
    const report = preflight(
      [nodes, storageClass('nfs')],
      {},
      deep({ 'volume-trial': () => ({ outcome, elapsedMs: 9000 }) }),
    );
    t.deepEqual(
      report.findings.map((finding) => `${finding.id} ${finding.severity}`),
      severity ? [`preflight-volumes ${severity}`] : [],
    );
  });
}

test("no trial is made that could take someone's volume, or leave its own", (t) => {
  t.true(tried(preflight([nodes, storageClass('nfs', { reclaimPolicy: 'Retain' })], {}, deep({}))));
  t.false(tried(preflight([nodes, storageClass('nfs'), volume('Available')], {}, deep({}))));
  t.false(tried(preflight([nodes, storageClass('nfs')], {}, deep({}, { forbidden: ['PersistentVolume'] }))));
  const mayNotPatch = { 'caller-may': ({ verb }) => ({ allowed: verb !== 'patch' }) };
  t.false(tried(preflight([nodes, storageClass('nfs', { reclaimPolicy: 'Retain' })], {}, deep(mayNotPatch))));
});

function network(byName, outcome, ...objects) {
  const trials = [
    { node: 'node1', byName: 'open', across: { node: 'node2', outcome } },
    { node: 'node2', byName, across: { node: 'node1', outcome } },
  ];
  return preflight([nodes, objects], {}, deep({ 'network-trial': () => ({ trials }) })).found;
}

test('a cut between nodes is one finding, though names fail with it', (t) => {
  t.deepEqual(network('open', 'open'), []);
  t.deepEqual(network('unresolved', 'timed-out'), ['preflight-pod-network Cluster/prod']);
  t.deepEqual(network('unresolved', 'open'), ['preflight-dns Cluster/prod']);
});

test("under a namespace's default-deny policy a cut proves nothing", (t) => {
  const policy = { kind: 'NetworkPolicy', metadata: { name: 'deny' }, spec: { podSelector: {} } };
  t.deepEqual(network('open', 'timed-out', policy), []);
  t.deepEqual(network('unresolved', 'timed-out', policy), ['preflight-dns NetworkPolicy/deny']);
});

test('an ingress class is judged only if asked for, and by its controller', (t) => {
  const nginx = { kind: 'IngressClass', metadata: { name: 'nginx' }, spec: { controller: 'k8s.io/ingress-nginx' } };
  const controller = (replicas) =>
    deployment('edge', { replicas, container: { image: 'example.com/ingress-nginx/controller:v1' } });
  const found = (objects, ingressClass) => preflight([nodes, objects], { ingressClass }).found;
  t.deepEqual(found([], 'nginx'), ['preflight-ingress-class IngressClass/nginx']);
  t.deepEqual(found([nginx], 'nginx'), ['preflight-ingress-class IngressClass/nginx']);
  t.deepEqual(found([nginx, controller(0)], ''), ['preflight-ingress-class Deployment/edge']);
  t.deepEqual(found([nginx, controller(1)], ''), []);
});

test('load balancers are judged only if asked for', (t) => {
  t.deepEqual(preflight(nodes, { loadBalancer: true }).found, ['preflight-load-balancer Cluster/prod']);
  const status = { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } };
  const served = { kind: 'Service', metadata: { name: 'edge' }, spec: { type: 'LoadBalancer' }, status };
  t.deepEqual(preflight([nodes, served], { loadBalancer: true }).found, []);
});

test('a dead webhook counts only where it would vet the install', (t) => {
  const hook = (namespace) => ({
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'policy' },
    webhooks: [
      {
        name: 'pods.example.com',
        failurePolicy: 'Fail',
        clientConfig: { service: { namespace: 'policy', name: 'gone' } },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        rules: [{ operations: ['CREATE'], resources: ['pods'] }],
      },
    ],
  });
  t.deepEqual(preflight([nodes, hook('shop')]).found, [
    'webhook-backend-missing ValidatingWebhookConfiguration/policy',
  ]);
  t.deepEqual(preflight([nodes, hook('other')]).found, []);
});

test("tiller's faults are preflight's, unless it was switched off", (t) => {
  const container = { image: 'example.com/tiller:v2.16.0' };
  t.deepEqual(preflight([nodes, tiller({ container })]).found, ['tiller-version-bad Deployment/tiller-deploy']);
  t.deepEqual(preflight([nodes, tiller({ replicas: 0 })]).found, []);
});

test("the caller's rights are those asked for, or else those of a plain chart", (t) => {
  const options = { probes: { 'caller-may': ({ resource }) => ({ allowed: resource !== 'secrets' }) } };
  t.deepEqual(preflight(nodes, {}, options).found, ['preflight-rights Cluster/prod']);
  t.deepEqual(preflight(nodes, { rights: [{ verb: 'create', resource: 'services' }] }, options).found, []);
});

test('a namespace that is being deleted takes no install', (t) => {
  const namespace = { kind: 'Namespace', metadata: { name: 'shop', deletionTimestamp: '2030-01-01T11:59:00Z' } };
  t.deepEqual(preflight([nodes[0], namespace]).found, ['preflight-namespace Namespace/shop']);
});

test('trials are made in "default" while the namespace does not exist', (t) => {
  const places = (objects) =>
    preflight([objects, storageClass('nfs')], {}, deep({}))
      .wants.filter(({ probe }) => probe?.level === 'deep')
      .map(({ request }) => request.namespace);
  t.deepEqual(new Set(places(nodes)), new Set(['shop']));
  t.deepEqual(new Set(places(nodes[0])), new Set(['default']));
});
