import test from 'ava';
import { connectionRef } from '../../../src/facts/network/connection.ts';
import { withoutSlip } from '../../../src/k8s/network/label-slips.ts';
import { diagnose } from '../../support/diagnose.ts';
import { clusterDns, deployment, listensOn, patchOf, policy, service, withEndpoints } from '../../support/network.ts';

const namespaces = ['shop', 'monitoring', 'kube-system'].map((name) => ({
  kind: 'Namespace',
  metadata: { name, labels: { 'kubernetes.io/metadata.name': name } },
}));
const web = [deployment('web', { address: '10.2.0.1' }), service('web')];
const client = (options = {}) => deployment('client', { labels: { tier: 'frontend' }, ...options });
const namingWeb = { container: { env: [{ name: 'API_URL', value: 'http://web' }] } };
const pods = (matchLabels) => ({ podSelector: { matchLabels } });
const guard = (...ingress) => policy('guard', { ...pods({ app: 'web' }), ingress });

function examine(objects, options = {}) {
  const probes = { ...listensOn(8080), ...options.probes };
  return diagnose(withEndpoints(namespaces, clusterDns(), objects), { ...options, probes });
}
const named = (objects) => examine([web, objects], { target: 'svc/web' });
const dropping = (isDropped) => ({
  from: 'deploy/client',
  probes: { 'dial-from-pod': ({ host }) => ({ outcome: isDropped(host) ? 'timed-out' : 'open' }) },
});
const toWeb = dropping((host) => /^web|10\.96\.0\.80|10\.2\.0\.1/.test(host));
const tcp = (host, port, objects, options) =>
  examine(objects, { target: connectionRef('shop', host, port), port, ...options });

test('a slip in a label is told from another label', (t) => {
  const fixes = (wanted, held) => withoutSlip({ app: wanted }, { app: held }) !== undefined;
  const pairs = (text) => text.split(', ').map((pair) => pair.split(' '));
  for (const [a, b] of pairs('wbe web, front-end frontend, Api api, fronted frontend, workers worker'))
    t.true(fixes(a, b), a);
  for (const [a, b] of pairs('api app, internal external, shard-a shard-b, web-v1 web-v2, cache1 cache2'))
    t.false(fixes(a, b), a);
  t.deepEqual(withoutSlip({ role: 'front' }, { app: 'front' }), { app: 'front' });
  t.is(withoutSlip({ access: 'true' }, { cached: 'true' }), undefined);
});

test('a mistyped peer is found with or without a client, and corrected', (t) => {
  const objects = [client(), guard({ from: [pods({ tier: 'front-end' })] })];
  const [alone, tried] = [named(objects), tcp('web', 80, [web, objects], toWeb)];
  t.deepEqual(alone.found, ['network-policy-label-mistyped NetworkPolicy/guard']);
  t.deepEqual(tried.found, ['network-policy-blocks-connection NetworkPolicy/guard']);
  for (const { findings } of [alone, tried]) {
    t.deepEqual(patchOf(findings[0]), [
      { op: 'replace', path: '/spec/ingress/0/from/0/podSelector/matchLabels', value: { tier: 'frontend' } },
    ]);
  }
});

test('a peer that is absent, parked or admitted anyway is no slip', (t) => {
  const mistyped = { from: [pods({ tier: 'front-end' })] };
  const parked = deployment('old', { replicas: 0, labels: { tier: 'front-end' } });
  t.deepEqual(named([client(), guard({ from: [pods({ tier: 'backend' })] })]).findings, []);
  t.deepEqual(named([client(), parked, guard(mistyped)]).findings, []);
  t.deepEqual(named([client(), guard(mistyped, { from: [pods({ app: 'client' })] })]).findings, []);
});

test('a namespace has no label "name" by itself', (t) => {
  const scraper = deployment('prometheus', { namespace: 'monitoring' });
  const from = (name) => guard({ from: [{ namespaceSelector: { matchLabels: { name } } }] });
  const { found, findings } = named([scraper, from('monitoring')]);
  t.deepEqual(found, ['network-policy-label-mistyped NetworkPolicy/guard']);
  t.deepEqual(patchOf(findings[0])[0].value, { 'kubernetes.io/metadata.name': 'monitoring' });
  t.deepEqual(named([scraper, from('tracing')]).findings, []);
});

test('the policy that misses its own pods is blamed, and not the default deny', (t) => {
  const objects = [
    client(),
    policy('deny', { podSelector: {} }),
    policy('allow', { ...pods({ app: 'wbe' }), ingress: [{ from: [pods({ app: 'client' })] }] }),
  ];
  t.deepEqual(named(objects).found, ['network-policy-label-mistyped NetworkPolicy/allow']);
  t.deepEqual(tcp('web', 80, [web, objects], toWeb).found, ['network-policy-blocks-connection NetworkPolicy/allow']);
});

test('a sweep from a client blames a policy only where the client was meant to pass', (t) => {
  const other = [deployment('docs'), service('docs', { clusterIP: '10.96.0.81' })];
  const sweep = (...objects) => examine([web, objects], toWeb);
  const blocked = ['network-policy-blocks-connection NetworkPolicy/guard'];
  const docsOnly = guard({ from: [pods({ app: 'docs' })] });
  t.like(sweep(other, client(), docsOnly), { found: [], notes: blocked });
  t.deepEqual(sweep(other, client(namingWeb), docsOnly).found, blocked);
  t.deepEqual(sweep(other, client(), guard({ ports: [{ port: 80 }] })).found, blocked);
  t.deepEqual(sweep(client(), docsOnly).found, blocked);
});

test('a policy for the right port is not blamed for a wrong target port', (t) => {
  const wrong = service('web', { ports: [{ port: 8080, targetPort: 8000 }] });
  const objects = [web[0], wrong, client(), guard({ ports: [{ port: 8080 }] })];
  const expected = ['service-target-port-closed Service/web'];
  t.deepEqual(examine(objects, { target: 'svc/web' }).found, expected);
  t.deepEqual(tcp('web', 8080, objects, toWeb).found, expected);
});

test('a closed port gives way to the finding that knows the client', (t) => {
  const waiting = client({
    ready: false,
    spec: { initContainers: [{ name: 'wait', command: ['sh', '-c', 'until nc -z web 80; do :; done'] }] },
    status: { phase: 'Pending', initContainerStatuses: [{ name: 'wait', restartCount: 0, state: { running: {} } }] },
  });
  const probes = { 'pod-proxy': () => ({ outcome: 'no-answer' }) };
  for (const target of [undefined, 'deploy/client']) {
    const { found, findings } = examine([web, waiting, guard()], { target, probes });
    t.deepEqual(found, ['workload-blocked-by-policy NetworkPolicy/guard']);
    t.deepEqual(patchOf(findings[0])[0].value[0].ports, [{ protocol: 'TCP', port: 8080 }]);
  }
});

test('an egress list without DNS is a warning for a client that uses the name', (t) => {
  const out = (...more) =>
    policy('out', { ...pods({ app: 'client' }), egress: [{ to: [pods({ app: 'web' })] }, ...more] });
  const omitted = ['network-policy-omits-dns NetworkPolicy/out'];
  const { found, findings } = named([client(namingWeb), out()]);
  t.deepEqual(found, omitted);
  t.deepEqual(named([client(namingWeb), out(patchOf(findings[0])[0].value)]).findings, []);
  t.like(named([client(), out()]), { found: [], notes: omitted });
  t.deepEqual(named([client(namingWeb), out({ to: [{ ipBlock: { cidr: '169.254.20.10/32' } }] })]).findings, []);
});

test('a client that cannot dial is still judged by its dnsPolicy', (t) => {
  const judge = (spec) => tcp('web', 80, [web, client({ spec })], { from: 'deploy/client' }).found;
  t.deepEqual(judge({ hostNetwork: true }), ['connection-name-unresolved Deployment/client']);
  t.deepEqual(judge({}), []);
});

const nodes = [1, 2].map((n) => ({
  kind: 'Node',
  metadata: { name: `node${n}` },
  spec: { podCIDR: `10.${n}.0.0/16` },
  status: { addresses: [{ type: 'InternalIP', address: `192.0.2.${n}` }] },
}));

test("an address of the cluster's own that nothing has is said to be vacant", (t) => {
  const { found, findings } = tcp('10.2.0.9', 8080, [nodes, web]);
  t.deepEqual(found, ['connection-address-vacant Cluster/prod']);
  t.deepEqual(findings[0].fixes[0].steps, ['That port is served by web:80']);
  const lost = dropping(() => true);
  t.deepEqual(tcp('10.96.0.50', 80, [web, client()], lost).found, ['connection-address-vacant Deployment/client']);
  t.deepEqual(tcp('198.51.100.7', 80, [nodes, web, client()], lost).found, ['connection-failed Deployment/client']);
  const forbidden = (_kind, { namespace }) => namespace === undefined;
  t.throws(() => tcp('10.96.0.50', 80, [web], { forbidden }), { message: /must be tested from a pod/ });
});

const exposed = (spec = {}) => [
  nodes,
  web[0],
  client(),
  service('web', { type: 'NodePort', ports: [{ port: 80, targetPort: 8080, nodePort: 30080 }], ...spec }),
];

test("a node port leads into its Service's diagnosis", (t) => {
  t.deepEqual(tcp('192.0.2.2', 30080, exposed()).findings, []);
  t.deepEqual(tcp('192.0.2.2', 30080, exposed({ selector: { app: 'wbe' } })).found, [
    'service-selector-matches-nothing Service/web',
  ]);
});

test('a node port fails for a Local policy, a wrong number or a firewall', (t) => {
  const closed = ['connection-node-port-closed Service/web'];
  const local = exposed({ externalTrafficPolicy: 'Local' });
  const atNodes = dropping((host) => host.startsWith('192.'));
  t.like(tcp('192.0.2.2', 30080, local), { found: closed, notes: [] });
  t.deepEqual(tcp('192.0.2.1', 30080, local).findings, []);
  t.deepEqual(tcp('192.0.2.1', 30081, exposed()).found, closed);
  t.is(tcp('192.0.2.1', 80, exposed(), atNodes).findings[0].fixes[0].summary, 'Dial 192.0.2.1:30080');
  t.deepEqual(tcp('192.0.2.1', 30080, exposed(), atNodes).found, ['connection-failed Node/node1']);
});

test('a port swapped with its target port is one finding, whose fix serves both', (t) => {
  const objects = [web[0], service('web', { ports: [{ port: 8080, targetPort: 80 }] })];
  for (const { found, findings } of [tcp('web', 80, objects), examine(objects, { target: 'svc/web' })]) {
    t.deepEqual(found, ['service-target-port-closed Service/web']);
    t.regex(findings[0].fixes[0].commands.flat().join(' '), /targetPort","value":8080.*"port":80,"targetPort":8080/);
  }
});
