import test from 'ava';
import { ago } from '../../support/diagnose.ts';
import { compare, service, withOdd } from './fleet.ts';

const ALL = { selection: { types: ['all'] } };
const env = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
const named = (kind, fields, apiVersion = undefined) => ({ apiVersion, kind, metadata: { name: 'api' }, ...fields });

function api(container = {}, spec = {}, annotations = {}) {
  const containers = [{ name: 'main', image: 'example.com/api:2', ...container }];
  const template = { metadata: { labels: { app: 'api' }, annotations }, spec: { containers } };
  return named('Deployment', { spec: { selector: { matchLabels: { app: 'api' } }, template, ...spec } });
}
const stepsOf = ({ fix }) => JSON.parse(fix.commands.at(-1).at(-1));
const MAIN = '/spec/template/spec/containers/0';

test('other kinds are compared only when asked for', (t) => {
  t.deepEqual(withOdd([api(), service()], [api({ image: 'example.com/api:1' }), service()]).findings, []);
});

test('an image that is behind is put right, if its container is still in its place', (t) => {
  const result = withOdd(api(), api({ image: 'example.com/api:1' }), ALL);
  t.deepEqual(result.found, ['federation-drift south Deployment/api']);
  t.deepEqual(stepsOf(result), [
    { op: 'test', path: `${MAIN}/name`, value: 'main' },
    { op: 'replace', path: `${MAIN}/image`, value: 'example.com/api:2' },
  ]);
  t.true(result.findings[0].verify.includes('deployment/api'));
});

test('variables are added and removed one by one, and a limit gets the maps above it', (t) => {
  const usual = api({ env: env({ MODE: 'live' }), resources: { limits: { memory: '1Gi' } } });
  const steps = stepsOf(withOdd(usual, api({ env: env({ DEBUG: '1', TRACE: '1' }) }), ALL));
  t.deepEqual(
    steps.filter(({ op }) => op !== 'test').map(({ op, path }) => `${op} ${path.replace(MAIN, '')}`),
    [
      'add /env/2',
      'remove /env/0',
      'remove /env/0',
      'add /resources',
      'add /resources/limits',
      'add /resources/limits/memory',
    ],
  );
});

test('order, spelling, restarts and replica counts are no drift', (t) => {
  const usual = api({ env: env({ A: 'x', B: 'y' }), resources: { limits: { memory: '256Mi', cpu: '1' } } });
  const container = { env: env({ B: 'y', A: 'x' }), resources: { limits: { memory: '268435456', cpu: '1000m' } } };
  const result = withOdd(usual, api(container, { replicas: 3 }, { 'kubectl.kubernetes.io/restartedAt': ago(5) }), ALL);
  t.deepEqual([result.found, result.notes], [[], ['federation-per-cluster-values east Deployment/api']]);
});

test("a cluster's own registry and hosts are notes, and are never copied", (t) => {
  const own = (place, tag = 2) =>
    api({ image: `${place}.example.com/api:${tag}`, env: env({ DB: `db.${place}.example.com` }) });
  t.deepEqual(compare({ a: own('one'), b: own('two'), c: own('three') }, ALL).found, []);
  const behind = compare({ a: own('one'), b: own('two'), c: own('three', 1) }, ALL);
  t.deepEqual([behind.found, behind.commands], [['federation-drift c Deployment/api'], []]);
});

test('arguments are compared in their order', (t) => {
  t.is(withOdd(api({ args: ['a', 'b'] }), api({ args: ['b', 'a'] }), ALL).found.length, 1);
});

test('one tag that runs as two images is drift, and a pod from before a rollout is not', (t) => {
  const pod = (digest, image = 'example.com/api:2') => ({
    ...{ kind: 'Pod', metadata: { name: `api-${digest}`, labels: { app: 'api' } } },
    spec: { containers: [{ name: 'main', image }] },
    status: { containerStatuses: [{ name: 'main', imageID: `example.com/api@sha256:${digest.repeat(64)}` }] },
  });
  const moved = withOdd([api(), pod('a')], [api(), pod('b')], ALL);
  t.regex(moved.findings[0].evidence[0].text, /sha256:a{12} in east and west; sha256:b{12} in south/);
  t.deepEqual(moved.commands, []);
  t.deepEqual(withOdd([api(), pod('a')], [api(), pod('a'), pod('b', 'example.com/api:1')], ALL).found, []);
});

test('a ConfigMap is compared by key, and its credentials are neither shown nor copied', (t) => {
  const data = { TIMEOUT: '30s', DB_PASSWORD: 'hunter2-east', WEBHOOK: 'Zx81kQp0Lm3Vt7Yb2Nc9' };
  const result = withOdd(
    named('ConfigMap', { data }),
    named('ConfigMap', { data: { DB_PASSWORD: 'hunter2-south' } }),
    ALL,
  );
  t.deepEqual(result.findings[0].table.rows, [
    ['TIMEOUT', '30s', '30s', '(not set)'],
    ['WEBHOOK', '***', '***', '(not set)'],
  ]);
  t.deepEqual(stepsOf(result), [{ op: 'add', path: '/data/TIMEOUT', value: '30s' }]);
  t.notRegex(JSON.stringify(result.findings) + JSON.stringify(result.skipped), /hunter2|Zx81/);
});

test('a Secret is compared by the names of its keys alone', (t) => {
  const secret = (data) => named('Secret', { data });
  t.deepEqual(withOdd(secret({ a: 'eA==' }), secret({ a: 'eQ==' }), ALL).findings, []);
  const result = withOdd(secret({ a: 'eA==', smtp: 'eA==' }), secret({ a: 'eA==' }), ALL);
  t.regex(result.findings[0].summary, /smtp/);
  t.deepEqual(result.commands, []);
});

test("a custom resource's spec is compared, and what a controller made is not", (t) => {
  const ledger = (mode) => named('Ledger', { spec: { mode }, status: { mode: 'x' } }, 'books.example.com/v1');
  const one = { target: { name: 'api' }, selection: { types: ['ledger'], name: 'api' } };
  t.regex(withOdd(ledger('strict'), ledger('loose'), one).commands[0], /patch ledger\.books\.example\.com api/);
  const ownerReferences = [{ apiVersion: 'books.example.com/v1', kind: 'Ledger', name: 'api', controller: true }];
  const made = (image) => ({ ...api({ image }), metadata: { name: 'api', ownerReferences } });
  t.deepEqual(withOdd(made('api:2'), made('api:1'), ALL).found, []);
  t.throws(() => withOdd(ledger('a'), ledger('a'), { selection: { types: ['legder'] } }), {
    message: /No cluster has a type/,
  });
});

test('versions and added APIs are a note', (t) => {
  const cluster = (version, ...objects) => Object.assign([service(), ...objects], { version });
  const ledger = named('Ledger', { spec: {} }, 'books.example.com/v1');
  const { found, findings } = withOdd(cluster('v1.34.1', ledger), cluster('v1.31.0'), {
    selection: { types: ['cluster-info'] },
  });
  t.deepEqual(found, []);
  t.deepEqual(findings[0].table.rows, [
    ['version', 'v1.34.1', 'v1.34.1', 'v1.31.0'],
    ['API books.example.com', 'Ledger v1', 'Ledger v1', '(not set)'],
  ]);
});

const condition = (type, status, message = '') => ({
  conditions: [{ type, status, message, lastTransitionTime: ago(900) }],
});

test('an export that is refused, or that a cluster of the set does not import', (t) => {
  const exported = (status) => named('ServiceExport', { status });
  const imported = (name) => ({ kind: 'ServiceImport', metadata: { name } });
  const found = (east, west) => compare({ east: [service(), east], west: [service(), west].flat() }).found;
  const failed = ['federation-export-failed east ServiceExport/api'];
  t.deepEqual(found(exported(condition('Valid', 'False')), []), failed);
  t.deepEqual(found(exported(condition('Valid', 'True')), imported('other')), failed);
  t.deepEqual(found(exported(condition('Valid', 'True')), imported('api')), []);
  t.deepEqual(found(exported(condition('Valid', 'True')), []), []);
});

test('Open Cluster Management: a refused manifest, and a member that is gone', (t) => {
  const member = (status) => ({
    kind: 'ManagedCluster',
    metadata: { name: 'west' },
    status: condition('ManagedClusterConditionAvailable', status),
  });
  const resourceMeta = { version: 'v1', kind: 'Service', namespace: 'shop', name: 'web' };
  const work = (status) => ({
    ...{ kind: 'ManifestWork', metadata: { name: 'web', namespace: 'west' } },
    status: { resourceStatus: { manifests: [{ resourceMeta, ...condition('Applied', status, 'denied') }] } },
  });
  const found = (...hub) => compare({ hub }).found;
  t.deepEqual(found(member('True'), work('True')), []);
  t.deepEqual(found(member('True'), work('False')), ['federation-propagation-failed hub ManifestWork/web']);
  t.deepEqual(found(member('Unknown'), work('False')), ['federation-member-not-ready hub ManagedCluster/west']);
});
