import test from 'ava';
import { ago, diagnose } from '../../support/diagnose.ts';
import { clusterDns, deployment, service, withEndpoints } from '../../support/network.ts';
import { commandsOf, DAY, ingress, marked, ownedBy, sweep, textOf } from './objects.ts';

const parked = (metadata = {}) => deployment('web', { replicas: 0, metadata });
const AT_ZERO = ['service-scaled-to-zero Deployment/web'];
const published = {
  ...service('web', { type: 'LoadBalancer' }),
  status: { loadBalancer: { ingress: [{ ip: '192.0.2.9' }] } },
};
const webhook = (failurePolicy) => ({
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: 'guard' },
  webhooks: [
    {
      name: 'guard.example.com',
      failurePolicy,
      rules: [{}],
      clientConfig: { service: { namespace: 'shop', name: 'web', port: 80 } },
    },
  ],
});

test('a workload at zero that nothing needs is a note, unless it is named', (t) => {
  t.like(sweep([parked(), service('web')]), { found: [], notes: AT_ZERO });
  t.deepEqual(sweep([parked(), service('web'), webhook('Ignore')]).found, []);
  t.deepEqual(sweep([parked(), service('web')], { target: 'svc/web' }).found, AT_ZERO);
});

for (const [what, objects, options] of [
  ['an Ingress', [service('web'), ingress('shop', 'web')]],
  ['a load balancer', [published]],
  ['a webhook', [service('web'), webhook('Fail')]],
  ['a webhook, in a sweep of all namespaces', [service('web'), webhook('Fail')], { allNamespaces: true }],
]) {
  test(`a workload at zero is an error behind ${what}, and scaling it up is not safe`, (t) => {
    const { found, findings } = sweep([parked(), objects], options);
    t.deepEqual(found, AT_ZERO);
    t.like(findings[0], { severity: 'error', fixes: [{ risk: 'disruptive' }] });
  });
}

test('our own dialling does not make a Service needed', (t) => {
  const probes = { 'dial-from-pod': () => ({ outcome: 'refused' }) };
  t.deepEqual(sweep([parked(), service('web'), deployment('client')], { from: 'pod/client-0', probes }).found, []);
});

const notebook = ownedBy('example.com/v1', 'Notebook', 'web');
const scaledBy = (manager) => ({
  managedFields: [{ manager, time: ago(60), fieldsV1: { 'f:spec': { 'f:replicas': {} } } }],
});
const made = { manager: 'kubectl-create', time: ago(3600), fieldsV1: { 'f:spec': { 'f:template': {} } } };
for (const [what, objects] of [
  [
    'a canary with no weight',
    [parked(), ingress('canary', 'web', { annotations: { 'nginx.ingress.kubernetes.io/canary-weight': '0' } })],
  ],
  ["its owner's own route", [parked(notebook), ingress('web', 'web', notebook)]],
  [
    'a tool that noted the replicas',
    [parked({ annotations: { 'example.com/previous-replicas': '3' } }), ingress('web', 'web')],
  ],
  [
    'a scaler that wrote the replicas',
    [parked({ managedFields: [made, ...scaledBy('night-scaler').managedFields] }), ingress('web', 'web')],
  ],
]) {
  test(`zero replicas are meant, with ${what}`, (t) => {
    t.like(sweep([objects, service('web')]), { found: [], notes: AT_ZERO });
  });
}

test('what a person scaled down behind a route is an error', (t) => {
  t.deepEqual(sweep([parked(scaledBy('kubectl')), service('web'), ingress('web', 'web')]).found, AT_ZERO);
});

test("an operator's workload is not scaled by hand", (t) => {
  for (const metadata of [notebook, { labels: { 'app.kubernetes.io/managed-by': 'lantern' } }]) {
    const report = sweep([parked(metadata), service('web'), ingress('shop', 'web')]);
    t.deepEqual(report.found, AT_ZERO);
    t.deepEqual(commandsOf(report), []);
  }
});

test('cluster DNS at zero is an outage, unless pods have started for days without it', (t) => {
  const run = (seconds, others = []) => {
    const objects = withEndpoints(clusterDns({ replicas: 0 }), deployment('web'), others);
    const slice = objects.find(({ kind }) => kind === 'EndpointSlice');
    slice.metadata.annotations = { 'endpoints.kubernetes.io/last-change-trigger-time': ago(seconds) };
    return diagnose(objects).found;
  };
  t.deepEqual(run(2 * 3600), ['service-scaled-to-zero Deployment/coredns']);
  t.deepEqual(run(9 * DAY), []);
  const namespace = 'kube-system';
  t.deepEqual(
    run(600, [deployment('next', { namespace }), service('coredns', { selector: { app: 'next' } }, { namespace })]),
    [],
  );
});

const forRole = (name, role) => service(name, { selector: { app: 'db', ...role } });
for (const [held, wanted] of [
  [{ role: 'master' }, { role: 'replica' }],
  [{ 'db-active': 'true' }, { 'db-active': 'false' }],
  [{ duty: 'scribe' }, { duty: 'witness' }],
  [{}, { 'statefulset.kubernetes.io/pod-name': 'db-2' }],
]) {
  test(`a Service for ${JSON.stringify(wanted)} may be empty, and is never pointed at another role`, (t) => {
    const objects = [marked('db', { added: held }), forRole('db', wanted)];
    t.deepEqual(sweep(objects).found, []);
    for (const report of [sweep(objects, { target: 'svc/db' }), sweep([objects, ingress('db', 'db')])]) {
      t.deepEqual(report.found, ['service-selector-matches-nothing Service/db']);
      t.deepEqual(commandsOf(report), []);
    }
  });
}

test('pods that have all stepped down have no leader', (t) => {
  const report = sweep([
    marked('db', { replicas: 2, added: { role: 'replica' } }),
    forRole('db-rw', { role: 'primary' }),
  ]);
  t.like(report.findings, [{ severity: 'warning', object: { name: 'db-rw' } }]);
  t.regex(textOf(report), /no leader/);
});

test('a Service whose endpoints a leader writes is given no selector', (t) => {
  const report = sweep([marked('db', { added: { role: 'replica' } }), service('db', { selector: undefined })], {
    target: 'svc/db',
  });
  t.deepEqual(report.found, ['service-selectorless-without-endpoints Service/db']);
  t.deepEqual(commandsOf(report), []);
});

test('a selector is not pointed at a namesake, a sibling or the live side', (t) => {
  const ports = [{ containerPort: 8080 }];
  const live = [
    deployment('api-blue', { ports, labels: { app: 'api', slot: 'blue' } }),
    service('api-blue', { selector: { app: 'api', slot: 'blue' } }),
  ];
  for (const [name, objects] of [
    ['api', [deployment('api-mock', { ports }), service('api')]],
    ['api-canary', [deployment('api', { ports }), service('api-canary')]],
    ['pr-412', [deployment('pr-413', { ports }), service('pr-413'), service('pr-412')]],
    ['api-green', [live, service('api-green', { selector: { app: 'api', slot: 'green' } })]],
  ]) {
    t.deepEqual(sweep(objects).found, [], name);
    t.deepEqual(commandsOf(sweep(objects, { target: `svc/${name}` })), [], name);
  }
});

test("a slip in the selector of a workload's only Service is an error in a sweep too", (t) => {
  t.deepEqual(sweep([deployment('web'), service('web', { selector: { app: 'wbe' } })]).found, [
    'service-selector-matches-nothing Service/web',
  ]);
});

test("a proxy's made-up endpoint is no mismatch of ports", (t) => {
  const run = (ports, metadata = {}) => {
    const labels = { 'kubernetes.io/service-name': 'edge' };
    const slice = {
      kind: 'EndpointSlice',
      metadata: { name: 'edge', labels },
      endpoints: [{ addresses: ['192.0.2.1'] }],
      ports: [{ port: 1 }],
    };
    return sweep([service('edge', { selector: undefined, ports }, metadata), slice]).found;
  };
  const [http, https] = [
    { name: 'http', port: 80 },
    { name: 'https', port: 443 },
  ];
  t.deepEqual(run([http, https]), []);
  t.deepEqual(run([http], ownedBy('gateway.networking.k8s.io/v1', 'Gateway', 'edge')), []);
  t.deepEqual(run([http]), ['service-selectorless-without-endpoints Service/edge']);
});
