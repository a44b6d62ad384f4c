import test from 'ava';
import { ago, diagnose } from '../support/diagnose.ts';
import { deployment, service, withEndpoints } from '../support/network.ts';

const NAMES = ['cart', 'mail', 'search', 'web'];
const texts = ({ evidence }) => evidence.map(({ text }) => text);

function node(name, { pool = 'workers', zone = 'a', lostFor = undefined } = {}) {
  const labels = { 'example.com/node-pool': pool, 'topology.kubernetes.io/zone': zone };
  const status = lostFor ? 'Unknown' : 'True';
  const conditions = [{ type: 'Ready', status, lastTransitionTime: ago(lostFor ?? 90_000) }];
  return { kind: 'Node', metadata: { name, labels, creationTimestamp: ago(90_000) }, status: { conditions } };
}
const nodes = (prefix, amount, options) =>
  Array.from({ length: amount }, (_, at) => node(`${prefix}${at}`, options(at)));
const everywhere = (objects, options = {}) => diagnose(objects, { allNamespaces: true, ...options });

function waiting(name, message, options = {}) {
  const containerStatuses = [
    { name: 'main', restartCount: 0, state: { waiting: { reason: 'ErrImagePull', message } } },
  ];
  const container = { image: `registry.example.com/${name}:1` };
  return deployment(name, { ready: false, container, status: { phase: 'Pending', containerStatuses }, ...options });
}

function crashing(name, on) {
  const terminated = { exitCode: 1, reason: 'Error', startedAt: ago(20), finishedAt: ago(19) };
  const state = { waiting: { reason: 'CrashLoopBackOff' } };
  const containerStatuses = [{ name: 'main', restartCount: 5, state, lastState: { terminated } }];
  return deployment(name, { ready: false, node: on, status: { containerStatuses } });
}

test('a registry that cannot be reached is one finding, across namespaces', (t) => {
  const down = NAMES.map((name) => waiting(name, 'dial tcp 192.0.2.9:443: i/o timeout', { namespace: name }));
  const { found, findings } = everywhere([
    down,
    deployment('fine', { container: { image: 'mirror.example.com/fine' } }),
  ]);
  t.deepEqual(found, ['workload-image-not-pulled Cluster/prod']);
  t.regex(findings[0].summary, /^4 workloads .* can't reach registry\.example\.com/);
  t.is(
    texts(findings[0])[0],
    'all 4 are pulled from registry.example.com; the 1 ready pod is not, but pulled from mirror.example.com',
  );
  t.is(findings[0].affects.length, 4);
});

test('mistyped tags and selectors stay apart, however many there are', (t) => {
  t.is(diagnose(NAMES.map((name) => waiting(name, 'manifest unknown'))).found.length, 4);
  const typos = NAMES.map((name) => [
    deployment(name),
    service(name, { selector: { app: `${name}x` }, type: 'NodePort' }),
  ]);
  t.is(diagnose(withEndpoints(typos)).found.length, 4);
});

test('a lost pool is one finding, which says where the nodes that work are', (t) => {
  const lost = nodes('w', 4, (at) => ({ zone: 'ab'[at % 2], lostFor: 1800 + at }));
  const { found, findings } = everywhere([lost, nodes('s', 2, (at) => ({ pool: 'system', zone: 'ab'[at] }))]);
  t.deepEqual(found, ['node-not-ready Cluster/prod']);
  t.regex(findings[0].summary, /^4 Nodes in pool workers /);
  t.deepEqual(texts(findings[0]).slice(0, 2), [
    'all 4 are in pool workers; the 2 ready nodes are not, but in pool system',
    'all 4 began to fail within 3s',
  ]);
});

test('a lost zone is told from a pool, and a node that failed elsewhere stays its own finding', (t) => {
  const zone = nodes('b', 3, (at) => ({ zone: 'b', lostFor: 1800 + at * 600 }));
  const { found, findings } = everywhere([zone, nodes('a', 6, (at) => ({ lostFor: at === 0 && 40_000 }))]);
  t.deepEqual(found, ['node-not-ready Cluster/prod', 'node-not-ready Node/a0']);
  t.regex(findings[0].summary, /in zone b/);
});

test('a few nodes of many are one finding only if they failed together', (t) => {
  const fleet = (apart) => everywhere(nodes('n', 12, (at) => ({ lostFor: at < 3 && 1800 + at * apart }))).found.length;
  t.deepEqual([fleet(5), fleet(3600)], [1, 3]);
});

test('workloads that crash alike on one node only point to that node', (t) => {
  const rest = [node('bad'), node('good'), deployment('fine', { node: 'good' })];
  const { findings } = diagnose([rest, NAMES.map((name) => crashing(name, 'bad'))]);
  t.like(findings, [{ object: { kind: 'Node', name: 'bad' }, confidence: 'likely' }]);
  t.is(findings.length, 1);
  // On the node where others work, or with nothing to compare with, they are separate faults.
  const others = ['a', 'b', 'c', 'd'].map((name) => deployment(name, { node: 'good' }));
  t.is(diagnose([rest, others, NAMES.map((name) => crashing(name, 'good'))]).found.length, 4);
  t.is(diagnose([node('bad'), NAMES.map((name) => crashing(name, 'bad'))]).found.length, 4);
});

test('an ignored object is left out of a shared finding', (t) => {
  const down = NAMES.map((name) => waiting(name, 'connection refused'));
  const { findings, ignored } = diagnose(down, { ignore: [{ id: 'workload-image-not-pulled', objects: 'web' }] });
  t.regex(findings[0].summary, /^3 workloads/);
  t.is(ignored, 1);
});

test('what users reach from outside comes first', (t) => {
  const inside = [
    waiting('cart', 'manifest unknown'),
    service('cart'),
    service('cart2', { selector: { app: 'cart' } }),
  ];
  const outside = [waiting('web', 'manifest unknown'), service('web', { type: 'NodePort' })];
  t.like(diagnose(withEndpoints(inside, outside)).findings, [
    { object: { name: 'web' }, reachedFromOutside: true },
    { object: { name: 'cart' }, reachedFromOutside: undefined },
  ]);
});

test('a healthy object with no path says what was ruled out', (t) => {
  const budget = { kind: 'PodDisruptionBudget', metadata: { name: 'fine' }, spec: { maxUnavailable: 1 } };
  const { path } = diagnose([budget], { target: 'pdb/fine' });
  t.like(path, [{ label: 'Ruled out', status: 'ok' }]);
  t.regex(path[0].text, /budget/i);
});
