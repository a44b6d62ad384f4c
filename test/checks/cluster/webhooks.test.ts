import test from 'ava';
import { rootCertificates } from 'node:tls';
import { X509Certificate } from 'node:crypto';
import { diagnose, NOW } from '../../support/diagnose.ts';
import { commandsOf, condition, event, node, outsideShop, pod, textOf, workload } from './objects.ts';

const hasExpired = (pem) => Date.parse(new X509Certificate(pem).validTo) < Date.parse(NOW);
const bundle = (pem) => Buffer.from(pem).toString('base64');
const trusted = bundle(rootCertificates.find((pem) => !hasExpired(pem)));

function hook(fields = {}, address = {}, caBundle = trusted) {
  const clientConfig = { caBundle, service: { namespace: 'policy', name: 'guard', ...address } };
  return { name: 'pods.example.com', clientConfig, rules: [{ resources: ['pods'] }], ...fields };
}

const configuration = (webhooks = [hook()], kind = 'ValidatingWebhookConfiguration') => ({
  kind,
  metadata: { name: 'guard' },
  webhooks,
});
const metadata = { namespace: 'policy' };
const service = {
  kind: 'Service',
  metadata: { name: 'guard', ...metadata },
  spec: { selector: { app: 'guard' }, ports: [{ port: 443 }] },
};
const slice = {
  kind: 'EndpointSlice',
  metadata: { name: 'guard-1', labels: { 'kubernetes.io/service-name': 'guard' }, ...metadata },
  addressType: 'IPv4',
  ports: [{ port: 443 }],
  endpoints: [{ addresses: ['192.0.2.1'], targetRef: { kind: 'Pod', name: 'guard-1' } }],
};
const backend = [
  node(),
  service,
  slice,
  workload('guard', { ready: 1, metadata }),
  pod('guard-1', 'ready', { metadata }),
];

const failure = (error) =>
  `failed calling webhook "pods.example.com": failed to call webhook: Post "https://guard.policy.svc:443/": ${error}`;
const refused = (error, name = 'web', options = {}) =>
  workload(name, {
    status: { replicas: 0, updatedReplicas: 0, conditions: [condition('ReplicaFailure', 'True', failure(error))] },
    ...options,
  });
const named = { target: 'validatingwebhookconfiguration/guard' };
const onIt = (id) => [`${id} ValidatingWebhookConfiguration/guard`];

test('a webhook that works, calls a URL or has no rules is no fault', (t) => {
  t.deepEqual(diagnose([configuration(), backend], named).found, []);
  t.deepEqual(
    diagnose([configuration([hook({ clientConfig: { url: 'https://example.com' } }), hook({ rules: [] })])], named)
      .found,
    [],
  );
});

test('a leftover that refuses pods is deleted', (t) => {
  const report = diagnose([configuration(), refused('service "guard" not found')]);
  t.deepEqual(report.found, onIt('webhook-backend-missing'));
  t.deepEqual(
    [commandsOf(report), report.findings[0].fixes[0].risk],
    [['delete validatingwebhookconfiguration guard'], 'destructive'],
  );
});

test("a webhook that every deploy in a namespace must pass is in that namespace's report", (t) => {
  const shop = { kind: 'Namespace', metadata: { name: 'shop', labels: { team: 'shop' } } };
  const rules = [{ apiGroups: ['networking.k8s.io'], resources: ['ingresses'] }];
  const swept = (fields) => diagnose([shop, configuration([hook({ rules, ...fields })])]).found;
  t.deepEqual(swept({}), onIt('webhook-backend-missing'));
  t.deepEqual(swept({ namespaceSelector: { matchLabels: { team: 'shop' } } }), onIt('webhook-backend-missing'));
  t.deepEqual(swept({ namespaceSelector: { matchLabels: { team: 'other' } } }), []);
  t.deepEqual(swept({ objectSelector: { matchLabels: { checked: 'yes' } } }), []);
  t.deepEqual(swept({ failurePolicy: 'Ignore' }), []);
  t.deepEqual(swept({ rules: [{ apiGroups: ['example.com'], resources: ['*'] }] }), []);
});

test("a product's two configurations are one finding, and other webhooks are spared", (t) => {
  const mutating = configuration(
    [hook(), hook({ name: 'other.example.com', clientConfig: { url: 'https://example.com' } })],
    'MutatingWebhookConfiguration',
  );
  const report = diagnose([configuration(), mutating], { allNamespaces: true });
  t.deepEqual(report.found, onIt('webhook-backend-missing'));
  t.regex(commandsOf(report)[1], /^patch mutating.*\[{"name":"pods.example.com","\$patch":"delete"}\]/);
});

test('failurePolicy Ignore is only a warning', (t) => {
  t.is(diagnose([configuration([hook({ failurePolicy: 'Ignore' })])], named).findings[0].severity, 'warning');
});

test('deleting does not come first while the backend is still there', (t) => {
  t.regex(
    diagnose([configuration(), workload('guard', { metadata })], named).findings[0].fixes[0].summary,
    /^Create Service/,
  );
  t.regex(
    commandsOf(diagnose([configuration([hook({}, { name: 'gaurd' })]), backend], named))[0],
    /"service":{"name":"guard"}/,
  );
  t.regex(
    commandsOf(diagnose([configuration([hook({}, { namespace: 'old' })]), backend], named))[0],
    /"service":{"namespace":"policy"}/,
  );
});

test('the port is wrong', (t) => {
  const report = diagnose([configuration([hook({}, { port: 9443 })]), backend], named);
  t.deepEqual(report.found, onIt('webhook-port-wrong'));
  t.regex(commandsOf(report)[0], /"port":443/);
});

test('a backend that is down is followed to its workload', (t) => {
  const report = diagnose([
    configuration(),
    service,
    workload('guard', { replicas: 0, metadata }),
    refused('no endpoints available'),
  ]);
  t.deepEqual(
    report.findings.map(({ object, severity }) => [object.kind, object.name, severity]),
    [['Deployment', 'guard', 'error']],
  );
  t.notRegex(textOf(report), /"delete"/);
});

test('a Service without a selector or endpoints leaves the webhook down', (t) => {
  const bare = { ...service, spec: { ports: [{ port: 443 }] } };
  t.regex(textOf(diagnose([configuration(), bare], named)), /requests for pods are refused/);
});

test('a backend that is down for no known reason is not deleted', (t) => {
  const forbidden = (kind) => kind.kind === 'Pod';
  const report = diagnose([configuration(), service, workload('guard', { metadata })], { ...named, forbidden });
  t.deepEqual(report.found, onIt('webhook-backend-down'));
  t.notRegex(textOf(report), /"delete"/);
});

test('the CA bundle is empty or expired', (t) => {
  const withBundle = (caBundle) => diagnose([configuration([hook({}, {}, caBundle)]), backend], named);
  t.like(withBundle(null).findings, [{ id: 'webhook-ca-unusable', confidence: 'likely' }]);
  t.like(withBundle(bundle(rootCertificates.find(hasExpired))).findings, [
    { id: 'webhook-ca-unusable', confidence: 'confirmed' },
  ]);
});

test('what only the failed call shows is explained', (t) => {
  for (const [error, cause] of [
    ['x509: certificate signed by unknown authority', /does not vouch/],
    ['context deadline exceeded', /gets no answer/],
  ]) {
    const report = diagnose([configuration(), backend, refused(error)]);
    t.deepEqual(report.found, onIt('webhook-call-failed'));
    t.regex(report.findings[0].summary, cause);
  }
});

test("a StatefulSet's refusal is read from its events, and is past once it has its pods", (t) => {
  const objects = [
    configuration(),
    node(),
    event('StatefulSet/db', 'FailedCreate', failure('service "guard" not found')),
  ];
  t.deepEqual(
    diagnose([objects, workload('db', { kind: 'StatefulSet', status: { replicas: 0, updatedReplicas: 0 } })]).found,
    onIt('webhook-backend-missing'),
  );
  t.deepEqual(
    diagnose([
      objects,
      workload('db', { kind: 'StatefulSet', ready: 1 }),
      pod('db-0', 'ready', { owner: 'StatefulSet' }),
    ]).found,
    [],
  );
});

test('a webhook that has since been removed or fixed is not blamed', (t) => {
  for (const objects of [[], [configuration(), backend]]) {
    t.deepEqual(diagnose([objects, refused('service "guard" not found')]).found, [
      'workload-incomplete Deployment/web',
    ]);
  }
});

test('without rights on configurations, the error tells what is likely', (t) => {
  const report = diagnose([configuration(), refused('service "guard" not found')], { forbidden: outsideShop });
  t.like(report.findings, [{ id: 'webhook-call-failed', confidence: 'likely' }]);
  t.regex(textOf(report), /its Service guard does not exist/);
});

test('a webhook refuses its own pods, and with them all others', (t) => {
  const report = diagnose([
    configuration(),
    service,
    refused('no endpoints', 'guard', { metadata }),
    refused('no endpoints'),
  ]);
  t.deepEqual(report.found, onIt('webhook-blocks-own-pods'));
  t.regex(commandsOf(report)[0], /"operator":"NotIn","values":\["policy"\]/);
});

function api(status, message = '', address = {}) {
  const spec = { service: { namespace: 'policy', name: 'guard', ...address } };
  return {
    kind: 'APIService',
    metadata: { name: 'v1.example.com' },
    spec,
    status: { conditions: [condition('Available', status, message)] },
  };
}

test('an aggregated API is gone, on the wrong port, unreachable or well', (t) => {
  const about = (...objects) => diagnose(objects, { target: 'apiservice/v1.example.com' });
  t.deepEqual(about(api('False')).found, ['apiservice-backend-missing APIService/v1.example.com']);
  t.deepEqual(commandsOf(about(api('False'))), ['delete apiservice v1.example.com']);
  t.regex(commandsOf(about(api('False', '', { port: 4443 }), backend))[0], /"port":443/);
  t.like(about(api('False', 'context deadline exceeded'), backend).findings, [{ id: 'apiservice-unavailable' }]);
  t.deepEqual(about(api('True'), backend).found, []);
});
