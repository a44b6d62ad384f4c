import test from 'ava';
import { object, service } from '../../lab/manifests.ts';
import { certificateFor, tlsSecret } from '../../support/certificate.ts';
import { ago } from '../../support/diagnose.ts';
import { controller, firstFix, hops, HOST, named, served, sweep } from './fixtures.ts';

const API = 'gateway.networking.k8s.io/v1';
const condition = (type, status, reason = type, observedGeneration = 2) => ({
  type,
  status,
  reason,
  message: `${reason} it is`,
  observedGeneration,
  lastTransitionTime: ago(900),
});
const http = { name: 'http', protocol: 'HTTP', port: 80 };
const base = [served(), object(API, 'GatewayClass', 'edge', { spec: { controllerName: 'example.com/edge' } })];

function gateway({
  className = 'edge',
  namespace = 'shop',
  listeners = [http],
  conditions = [condition('Programmed', 'True')],
  status = {},
} = {}) {
  const metadata = { namespace, generation: 2 };
  return object(API, 'Gateway', 'front', {
    metadata,
    spec: { gatewayClassName: className, listeners },
    status: { conditions, ...status },
  });
}

function route({ parent = {}, to = {}, hostnames = [HOST], conditions = [] } = {}) {
  const parentRef = { name: 'front', ...parent };
  const spec = { parentRefs: [parentRef], hostnames, rules: [{ backendRefs: [{ name: 'web', port: 80, ...to }] }] };
  return object(API, 'HTTPRoute', 'store', {
    metadata: { generation: 2 },
    spec,
    status: { parents: [{ parentRef, conditions }] },
  });
}

const judge = (...objects) => sweep([base, objects]);

test('the paths of a healthy route and its Gateway', (t) => {
  const report = named([base, gateway(), route()], { target: 'httproute/store' });
  t.deepEqual([hops(report), report.findings], [['Gateway ok', 'Listener ok', 'Service ok'], []]);
  t.deepEqual(hops(named([base, gateway()], { target: 'gateway/front' })), ['Class ok', 'Gateway ok', 'Listener ok']);
});

test('an unknown class explains why the Gateway waits, and takes its routes down', (t) => {
  const report = judge(
    gateway({ className: 'egde', conditions: [condition('Programmed', 'Unknown', 'Pending')] }),
    route(),
  );
  t.deepEqual(report.found, ['gateway-class-unknown Gateway/front']);
  t.like(report.findings[0].affects, [{ kind: 'HTTPRoute' }]);
  t.regex(firstFix(report), /^patch gateway.gateway.networking.k8s.io front .*"edge"/);
});

test('a Gateway that is not programmed, unless that was said of an earlier version', (t) => {
  const run = (generation) =>
    judge(gateway({ conditions: [condition('Programmed', 'False', 'NoResources', generation)] })).found;
  t.deepEqual(run(2), ['gateway-not-programmed Gateway/front']);
  t.deepEqual(run(1), []);
});

test("a refused listener is the cause of the Gateway's and the route's refusal", (t) => {
  const status = { listeners: [{ name: 'http', conditions: [condition('Accepted', 'False', 'PortUnavailable')] }] };
  const broken = gateway({ conditions: [condition('Accepted', 'False', 'ListenersNotValid')], status });
  t.deepEqual(judge(broken, route({ conditions: [condition('Accepted', 'False', 'NoMatchingParent')] })).found, [
    'gateway-listener-invalid Gateway/front',
  ]);
  t.deepEqual(
    judge(gateway({ status: { listeners: [{ name: 'http', conditions: [condition('Conflicted', 'False')] }] } }))
      .findings,
    [],
  );
});

test("a listener on the port of Traefik's Service is moved to the entry point behind it", (t) => {
  const status = { listeners: [{ name: 'http', conditions: [condition('Accepted', 'False', 'PortUnavailable')] }] };
  const fixWith = (className, port) =>
    firstFix(
      judge(
        gateway({ className, status }),
        object(API, 'GatewayClass', 'traefik', { spec: { controllerName: 'traefik.io/gateway-controller' } }),
        controller('traefik'),
        service('traefik', { ports: [{ port, targetPort: 8000 }] }, { namespace: 'edge' }),
      ),
    );
  t.regex(fixWith('traefik', 80), /listeners\/0\/port","value":8000/);
  t.is(fixWith('traefik', 81), undefined);
  t.is(fixWith('edge', 80), undefined);
});

const grant = (from, kind, name) =>
  object('gateway.networking.k8s.io/v1beta1', 'ReferenceGrant', 'g', {
    metadata: { namespace: 'other' },
    spec: { from: [{ kind: from, namespace: 'shop' }], to: [{ kind, name }] },
  });

test("a listener's certificate is judged once, and needs a grant across namespaces", (t) => {
  const invalid = ['gateway-certificate-invalid Gateway/front'];
  const status = {
    listeners: [{ name: 'https', conditions: [condition('ResolvedRefs', 'False', 'InvalidCertificateRef')] }],
  };
  const listeners = [
    {
      name: 'https',
      protocol: 'HTTPS',
      port: 443,
      hostname: '*.example.com',
      tls: { certificateRefs: [{ name: 'tls', namespace: 'other' }] },
    },
  ];
  const secret = (host) => tlsSecret('tls', certificateFor([host]), { namespace: 'other' });
  t.deepEqual(judge(gateway({ listeners, status })).found, invalid);
  t.regex(judge(gateway({ listeners }), secret(HOST)).findings[0].summary, /No ReferenceGrant/);
  t.deepEqual(judge(gateway({ listeners }), secret('example.org'), grant('Gateway', 'Secret')).found, invalid);
  t.deepEqual(judge(gateway({ listeners }), secret(HOST), grant('Gateway', 'Secret')).findings, []);
});

test("a parentRef that leaves out the Gateway's namespace", (t) => {
  const report = judge(gateway({ namespace: 'edge' }), route());
  t.deepEqual(report.found, ['httproute-gateway-missing HTTPRoute/store']);
  t.regex(firstFix(report), /"namespace":"edge"/);
  t.deepEqual(judge(route({ parent: { kind: 'Service', group: '', name: 'web' } })).findings, []);
});

test('a sectionName that no listener has', (t) => {
  const report = judge(
    gateway(),
    route({ parent: { sectionName: 'web' }, conditions: [condition('Accepted', 'False', 'NoMatchingParent')] }),
  );
  t.deepEqual(report.found, ['httproute-not-attached HTTPRoute/store']);
  t.regex(firstFix(report), /"sectionName":"http"/);
});

test("a listener admits its own namespace, or those that it's told to", (t) => {
  const run = (namespaces, labels = {}) =>
    judge(
      gateway({ namespace: 'edge', listeners: [{ ...http, allowedRoutes: { namespaces } }] }),
      route({ parent: { namespace: 'edge' } }),
      object('v1', 'Namespace', 'shop', { metadata: { labels } }),
    );
  const selector = { from: 'Selector', selector: { matchLabels: { public: 'yes' } } };
  t.deepEqual(run(undefined).found, ['httproute-not-attached Gateway/front']);
  t.regex(firstFix(run(undefined)), /"values":\["edge","shop"\]/);
  t.is(firstFix(run(selector)), 'label namespace shop --overwrite public=yes');
  t.deepEqual(run(selector, { public: 'yes' }).findings, []);
  t.deepEqual(run({ from: 'All' }).findings, []);
});

test('host names must meet, and a wildcard spans labels here', (t) => {
  const run = (hostname, conditions = []) =>
    judge(gateway({ listeners: [{ ...http, hostname }] }), route({ hostnames: ['eu.shop.example.com'], conditions }))
      .found;
  t.deepEqual(run('*.example.org'), ['httproute-not-attached HTTPRoute/store']);
  t.deepEqual(run('*.example.com'), []);
  t.deepEqual(run('*.example.org', [condition('Accepted', 'True')]), [], 'the controller has the last word');
  t.is(run('*.example.org', [condition('Accepted', 'True', 'Accepted', 1)]).length, 1, 'but not a stale one');
});

test("a backend's name and port are corrected, once", (t) => {
  const conditions = [condition('ResolvedRefs', 'False', 'BackendNotFound')];
  const report = judge(gateway(), route({ to: { name: 'wbe' }, conditions }));
  t.deepEqual(report.found, ['httproute-backend-unresolved HTTPRoute/store']);
  t.regex(firstFix(report), /name","value":"web"/);
  t.regex(firstFix(judge(gateway(), route({ to: { port: 8080 } }))), /port","value":80/);
  t.deepEqual(judge(gateway(), route({ to: { name: 'next', weight: 0 } })).findings, []);
  t.deepEqual(
    judge(gateway(), route({ to: { name: 'pool', kind: 'InferencePool', group: 'example.com' } })).findings,
    [],
  );
});

test('a backend in another namespace needs a grant for it', (t) => {
  const run = (...grants) =>
    judge(gateway(), served('api', { namespace: 'other' }), route({ to: { name: 'api', namespace: 'other' } }), grants)
      .found;
  t.deepEqual(run(), ['httproute-backend-unresolved HTTPRoute/store']);
  t.deepEqual(run(grant('HTTPRoute', 'Service', 'db')), ['httproute-backend-unresolved HTTPRoute/store']);
  t.deepEqual(run(grant('HTTPRoute', 'Service', 'api')), []);
});

test('a refusal that state does not show is quoted, unless it is stale', (t) => {
  const run = (generation) =>
    judge(gateway(), route({ conditions: [condition('Accepted', 'False', 'UnsupportedValue', generation)] })).found;
  t.deepEqual(run(2), ['httproute-not-accepted HTTPRoute/store']);
  t.deepEqual(run(1), []);
});

test('in manifests, an absent Gateway or Service is unknown', (t) => {
  t.deepEqual(sweep([route()], { origin: 'manifests' }).findings, []);
  t.deepEqual(sweep([gateway(), service('web'), route({ parent: { port: 81 } })], { origin: 'manifests' }).found, [
    'httproute-not-attached HTTPRoute/store',
  ]);
});

test('a certificate from a store of the controller needs no Secret', (t) => {
  const run = (options) => {
    const tls = { certificateRefs: [{ name: 'none' }], options };
    return judge(gateway({ listeners: [{ name: 'https', protocol: 'HTTPS', port: 443, tls }] })).found;
  };
  t.deepEqual(run({ 'example.com/certificate-id': 'a1' }), []);
  t.deepEqual(run({ 'example.com/min-version': '1.3' }), ['gateway-certificate-invalid Gateway/front']);
});
