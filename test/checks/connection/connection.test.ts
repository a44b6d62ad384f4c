import test from 'ava';
import { connectionRef } from '../../../src/facts/network/connection.ts';
import { ago, diagnose } from '../../support/diagnose.ts';
import { clusterDns, deployment, listensOn, patchOf, policy, service, withEndpoints } from '../../support/network.ts';

const namespaces = ['shop', 'other', 'kube-system'].map((name) => ({
  kind: 'Namespace',
  metadata: { name, labels: { 'kubernetes.io/metadata.name': name } },
}));
const api = service('kubernetes', { clusterIP: '10.96.0.1', selector: undefined }, { namespace: 'default' });
const web = [
  deployment('web', { address: '10.2.0.1', ports: [{ name: 'http', containerPort: 8080 }] }),
  service('web'),
];
const selects = (app) => ({ podSelector: { matchLabels: { app } } });

/** `dial` gives what the client sees of a host; without it there is no client. */
function tcp(address, objects, dial, options = {}) {
  const [, host, port] = /(.*):(\d+)/.exec(address);
  const { client = deployment('client'), dns = clusterDns(), ...rest } = options;
  return diagnose(withEndpoints(namespaces, api, dns, client, objects), {
    target: connectionRef('shop', host, Number(port)),
    port: Number(port),
    from: dial && 'deploy/client',
    probes: { ...listensOn(8080), 'dial-from-pod': (request) => ({ outcome: dial(request.host) }) },
    ...rest,
  });
}
const open = () => 'open';
const dropped = () => 'timed-out';
const noNames = (host) => (/^\d/.test(host) ? 'open' : 'unresolved');

for (const host of ['web', 'web.shop', 'web.shop.svc', 'web.shop.svc.cluster.local.', '10.96.0.80']) {
  test(`${host} is the Service`, (t) => {
    const { findings, path } = tcp(`${host}:80`, web);
    t.deepEqual(findings, []);
    t.like(
      path.find(({ label }) => label === 'Service'),
      { text: 'shop/web' },
    );
  });
}

test("a pod's address is tried as it is", (t) => {
  t.deepEqual(tcp('10.2.0.1:8080', web).findings, []);
  t.deepEqual(tcp('10.2.0.1:80', web).found, ['connection-pod-port-closed Deployment/web']);
});

test('an outside host needs a pod', (t) => {
  t.throws(() => tcp('example.com:443', web), { message: /must be tested from a pod/ });
  t.deepEqual(tcp('example.com:443', web, open).findings, []);
  t.deepEqual(tcp('example.com:443', web, dropped).found, ['connection-failed Deployment/client']);
});

test('a client that does not exist is a usage error', (t) => {
  t.throws(() => tcp('web:80', web, open, { from: 'pod/nobody' }), { message: /no Pod shop\/nobody/ });
});

test('a short name is looked for in other namespaces, unless the client resolves it', (t) => {
  const elsewhere = [deployment('db', { namespace: 'other' }), service('db', {}, { namespace: 'other' })];
  const { found, findings } = tcp('db:80', elsewhere);
  t.deepEqual(found, ['connection-unknown-name Service/db']);
  t.regex(findings[0].fixes[0].summary, /db\.other:80/);
  t.deepEqual(tcp('db:80', elsewhere, open).findings, []);
});

test('a port that the Service lacks is one finding', (t) => {
  t.deepEqual(tcp('web:8080', web, (host) => (host === '10.2.0.1' ? 'open' : 'timed-out')).found, [
    'connection-port-not-offered Service/web',
  ]);
});

test('DNS that is down is one finding, on its workload', (t) => {
  const dns = clusterDns({ replicas: 0 });
  t.deepEqual(tcp('web:80', web, noNames, { dns }).found, ['service-scaled-to-zero Deployment/coredns']);
});

test('DNS pods that are ready but answer nothing are told from one bad name', (t) => {
  t.deepEqual(tcp('web:80', web, noNames).found, ['connection-name-unresolved Service/kube-dns']);
  const oneBad = (host) => (host === 'exmaple.com' ? 'unresolved' : 'open');
  t.deepEqual(tcp('exmaple.com:443', web, oneBad).found, ['connection-name-unresolved Deployment/client']);
});

test('a DNS Service without endpoints stands by itself where nothing explains it', (t) => {
  const [pods, dnsService] = clusterDns({ since: 5 });
  const objects = [...withEndpoints(web), pods, dnsService];
  t.deepEqual(diagnose(objects, { target: 'svc/web', probes: listensOn(8080) }).found, ['dns-down Service/kube-dns']);
});

test("a client on the host's network needs another dnsPolicy", (t) => {
  const { found, findings } = tcp('web:80', web, noNames, {
    client: deployment('client', { spec: { hostNetwork: true } }),
  });
  t.deepEqual(found, ['connection-name-unresolved Deployment/client']);
  t.is(patchOf(findings[0]).spec.template.spec.dnsPolicy, 'ClusterFirstWithHostNet');
});

test("a dead cluster IP is the Service's fault, or the node's where others are dead too", (t) => {
  const only =
    (...hosts) =>
    (host) =>
      hosts.includes(host) ? 'open' : 'timed-out';
  t.deepEqual(tcp('web:80', web, only('10.2.0.1', '10.96.0.1')).found, ['connection-cluster-ip-dead Service/web']);
  t.deepEqual(tcp('web:80', web, only('10.2.0.1')).found, ['connection-cluster-ip-dead Node/node1']);
});

test('kube-proxy gets a moment for a new Service or a first ready pod, but not for a further one', (t) => {
  const noRules = (host) => (['web', '10.96.0.80'].includes(host) ? 'refused' : 'open');
  const dead = ['connection-cluster-ip-dead Service/web'];
  const fresh = deployment('web', { since: 2 });
  const newService = service('web', {}, { creationTimestamp: ago(2) });
  const { found, notes } = tcp('web:80', [fresh, service('web')], noRules);
  t.deepEqual([found, notes], [[], dead]);
  t.deepEqual(tcp('web:80', [deployment('web'), newService], noRules).found, []);
  const further = deployment('more', { labels: { app: 'web' }, since: 2 });
  t.deepEqual(tcp('web:80', [web, further], noRules).found, dead);
});

const ingress = (...rules) => policy('guard', { ...selects('web'), ingress: rules });
const otherNamespace = { matchLabels: { 'kubernetes.io/metadata.name': 'other' } };

for (const [what, guard, blocks] of [
  ['no rule', ingress(), true],
  ['another peer', ingress({ from: [selects('api')] }), true],
  ["the Service's port", ingress({ ports: [{ port: 80 }] }), true],
  ['UDP only', ingress({ ports: [{ port: 8080, protocol: 'UDP' }] }), true],
  [
    'the right pod in another namespace',
    ingress({ from: [{ ...selects('client'), namespaceSelector: otherNamespace }] }),
    true,
  ],
  [
    'a block that excepts the client',
    ingress({ from: [{ ipBlock: { cidr: '10.0.0.0/8', except: ['10.1.0.0/16'] } }] }),
    true,
  ],
  ['either of two peers', ingress({ from: [selects('client'), { namespaceSelector: otherNamespace }] }), false],
  ['a named port', ingress({ ports: [{ port: 'http' }] }), false],
  ['a range of ports', ingress({ ports: [{ port: 8000, endPort: 9000 }] }), false],
  ['an empty rule', ingress({}), false],
  ['egress only', policy('guard', { ...selects('web'), policyTypes: ['Egress'] }), false],
]) {
  test(`a policy with ${what} ${blocks ? 'blocks' : 'is not blamed'}`, (t) => {
    const expected = blocks ? 'network-policy-blocks-connection NetworkPolicy/guard' : 'connection-failed Service/web';
    t.deepEqual(tcp('10.96.0.80:80', [web, guard], dropped).found, [expected]);
  });
}

test('a connection that works overrules a policy', (t) => {
  t.deepEqual(tcp('web:80', [web, ingress()], open).findings, []);
});

test('a default deny gets every rule that is missing, in one finding, and none admits all', (t) => {
  const deny = policy('deny', { podSelector: {}, policyTypes: ['Ingress', 'Egress'] });
  const { found, findings } = tcp('web:80', [web, deny], (host) => (host === 'web' ? 'unresolved' : 'timed-out'));
  t.deepEqual(found, ['network-policy-blocks-connection NetworkPolicy/deny']);
  const rules = Object.fromEntries(patchOf(findings[0]).map(({ path, value }) => [path.slice(6), value]));
  t.deepEqual(rules.ingress, [{ from: [selects('client')], ports: [{ protocol: 'TCP', port: 8080 }] }]);
  t.deepEqual(
    rules.egress.map(({ to }) => to[0].podSelector.matchLabels.app),
    ['coredns', 'web'],
  );
  t.deepEqual(tcp('web:80', [web, { ...deny, spec: { ...deny.spec, ...rules } }], dropped).found, [
    'connection-failed Service/web',
  ]);
});

test('without a client, a port closed to all is a warning, and one open to some is healthy', (t) => {
  t.deepEqual(tcp('web:80', [web, ingress({ ports: [{ port: 80 }] })]).found, [
    'network-policy-closes-port NetworkPolicy/guard',
  ]);
  t.deepEqual(tcp('web:80', [web, ingress({ from: [selects('api')] })]).findings, []);
});

test("our own pod's failure says nothing where policies keep strangers out", (t) => {
  const probes = { 'dial-from-own-pod': () => ({ outcome: 'timed-out' }), ...listensOn(8080) };
  t.deepEqual(
    tcp('web:80', [web, ingress({ from: [selects('api')] })], undefined, { probe: 'deep', probes }).findings,
    [],
  );
  t.deepEqual(tcp('web:80', web, undefined, { probe: 'deep', probes }).found, ['connection-failed Service/web']);
});
