import test from 'ava';
import fc from 'fast-check';
import { backend, compare, ingress, path, rule, service, withOdd } from './fleet.ts';

const routes = (...rules) => ingress({ rules });
const [SHOP, API] = ['shop.example.com', 'api.example.com'];
const api = path('/api', backend('api'));
const ingressClass = (name, annotations?) => ({ kind: 'IngressClass', metadata: { name, annotations } });
const port = (number, targetPort, rest = {}) => ({ port: number, targetPort, ...rest });
const ports = (...list) => service({ ports: list });

const alike = {
  'the order of rules and paths': [
    routes(rule(SHOP, path(), api), rule(API)),
    routes(rule(API), rule(SHOP, api), rule(SHOP, path())),
  ],
  "a prefix's last slash": [routes(rule(SHOP, path('/a'))), routes(rule(SHOP, path('/a/')))],
  'class by field and by annotation': [
    ingress({ ingressClassName: 'nginx' }),
    ingress({}, { 'kubernetes.io/ingress.class': 'nginx' }),
  ],
  'a class that is the default': [
    ingress({ ingressClassName: 'nginx' }),
    [ingress(), ingressClass('nginx', { 'ingressclass.kubernetes.io/is-default-class': 'true' })],
  ],
  'a backend port by number and by name': [
    [ingress(), service()],
    [routes(rule(SHOP, path('/', backend('web', 'http')))), service()],
  ],
  'TLS by name and by wildcard': [
    ingress({ tls: [{ hosts: [SHOP], secretName: 'tls' }] }),
    ingress({ tls: [{ hosts: ['*.example.com'], secretName: 'tls' }] }),
  ],
  'what each cluster gives out': [
    service({ type: 'NodePort', clusterIP: '10.0.0.1', ipFamilies: ['IPv4'], ports: [port(80, 80, { nodePort: 1 })] }),
    service({ type: 'NodePort', clusterIP: 'fd00::1', ipFamilies: ['IPv6'], ports: [port(80, 80, { nodePort: 2 })] }),
  ],
  "a Service's defaults, and the order of its ports": [
    service({ sessionAffinity: 'None', ports: [port(80, 80, { protocol: 'TCP' }), port(443, 443)] }),
    service({ type: undefined, ports: [{ port: 443 }, { port: 80 }] }),
  ],
};
for (const [title, [usual, odd]] of Object.entries(alike)) {
  test(`no finding: ${title}`, (t) => t.deepEqual(withOdd(usual, odd).findings, []));
}

const noted = {
  'a host and certificate of its own': [
    ingress({ tls: [{ hosts: [SHOP], secretName: 'one' }] }),
    ingress({ rules: [rule('shop.example.org')], tls: [{ hosts: ['shop.example.org'], secretName: 'two' }] }),
  ],
  'several hosts of its own, in another order': [
    routes(rule(SHOP), rule(API, api)),
    routes(rule('b.example.org', api), rule('a.example.org')),
  ],
  'a host that differs by a letter of its own': [
    routes(rule('shop-a.example.com')),
    routes(rule('shop-b.example.com')),
  ],
  'a further name for the same routes': [routes(rule(SHOP)), routes(rule(SHOP), rule('direct.example.com'))],
  'a target port by name': [ports(port(80, 8080)), ports(port(80, 'http'))],
  'a port without a name': [ports(port(80, 80, { name: 'http' })), ports(port(80, 80))],
  'a static address': [service({ loadBalancerIP: '192.0.2.1' }), service({ loadBalancerIP: '192.0.2.2' })],
  'a port name whose Service is unknown': [ingress(), routes(rule(SHOP, path('/', backend('web', 'http'))))],
};
for (const [title, [usual, odd]] of Object.entries(noted)) {
  test(`only a note: ${title}`, (t) => {
    const { found, notes } = withOdd(usual, odd);
    t.deepEqual([found, notes], [[], [`federation-per-cluster-values east ${usual.kind}/web`]]);
  });
}

const tls = (host, secretName = 'tls') => [{ hosts: [host], secretName }];
const drifted = {
  'a backend': [ingress(), routes(rule(SHOP, path('/', backend('old')))), { rules: [rule(SHOP)] }],
  'a mistyped host': [
    ingress({ rules: [rule(SHOP, api, path())], tls: tls(SHOP) }),
    ingress({ rules: [rule('shop.exmaple.com')], tls: tls('shop.exmaple.com') }),
    { rules: [rule(SHOP, api, path())], tls: tls(SHOP) },
  ],
  'a path type': [ingress(), routes(rule(SHOP, path('/', backend(), 'Exact'))), { rules: [rule(SHOP)] }],
  'a missing path, put before the catch-all, under its own host': [
    routes(rule(SHOP, api, path())),
    routes(rule('shop.example.org')),
    { rules: [rule('shop.example.org', api, path())] },
  ],
  'a further path': [ingress(), routes(rule(SHOP, path(), api)), { rules: [rule(SHOP)] }],
  'a missing host, with its TLS': [
    ingress({ rules: [rule(SHOP), rule(API, api)], tls: tls(API) }),
    ingress(),
    { rules: [rule(SHOP), rule(API, api)], tls: tls(API) },
  ],
  'a further host': [
    ingress(),
    ingress({ rules: [rule(SHOP), rule(API, api)], tls: tls(API) }),
    { rules: [rule(SHOP)], tls: undefined },
  ],
  'no TLS on its own host': [
    ingress({ tls: tls(SHOP) }),
    routes(rule('shop.example.org')),
    { tls: tls('shop.example.org') },
  ],
  'another certificate': [ingress({ tls: tls(SHOP) }), ingress({ tls: tls(SHOP, 'old') }), { tls: tls(SHOP) }],
  'no TLS on a default backend': [
    ingress({ rules: undefined, defaultBackend: backend(), tls: [{ secretName: 'tls' }] }),
    ingress({ rules: undefined, defaultBackend: backend() }),
    { tls: [{ secretName: 'tls' }] },
  ],
  'a default backend': [ingress({ defaultBackend: backend() }), ingress(), { defaultBackend: backend() }],
  'a class': [ingress({ ingressClassName: 'a' }), ingress({ ingressClassName: 'b' }), { ingressClassName: 'a' }],
  'a target port, keeping the node port': [
    service({ type: 'NodePort', ports: [port(80, 8080, { nodePort: 1 })] }),
    service({ type: 'NodePort', ports: [port(80, 9090, { nodePort: 2 })] }),
    { ports: [port(80, 8080, { nodePort: 2 })] },
  ],
  'a renumbered port': [ports(port(80, 8080)), ports(port(81, 8080)), { ports: [port(80, 8080)] }],
  'a missing port, which makes the other need a name': [
    ports(port(80, 80, { name: 'http' }), port(443, 443, { name: 'https' })),
    ports(port(80, 80)),
    { ports: [port(80, 80, { name: 'http' }), port(443, 443, { name: 'https' })] },
  ],
  'a type, with the ranges that guard it': [
    service({ type: 'LoadBalancer', loadBalancerSourceRanges: ['192.0.2.0/24'] }),
    service(),
    { type: 'LoadBalancer', loadBalancerSourceRanges: ['192.0.2.0/24'] },
  ],
  'a traffic policy': [
    service({ type: 'NodePort', externalTrafficPolicy: 'Local' }),
    service({ type: 'NodePort', externalTrafficPolicy: 'Cluster' }),
    { externalTrafficPolicy: 'Local' },
  ],
};
for (const [title, [usual, odd, written]] of Object.entries(drifted)) {
  test(`drift: ${title}`, (t) => {
    const { found, patched } = withOdd(usual, odd);
    t.deepEqual(found, [`federation-drift south ${usual.kind}/web`]);
    t.deepEqual(patched, written);
  });
}

const named = (name) => service({}, {}, { name });
const byHand = {
  'it has no Service api': [[routes(rule(SHOP, path(), api)), named('api')], ingress()],
  'it has no IngressClass a': [
    [ingress({ ingressClassName: 'a' }), ingressClass('a')],
    ingress({ ingressClassName: 'b' }),
  ],
  'made anew': [service({ clusterIP: 'None' }), service({ clusterIP: '10.0.0.1' })],
  'uses the port by its present name': [
    service(),
    [ports(port(80, 8080, { name: 'www' })), ingress({ rules: [rule(SHOP, path('/', backend('web', 'www')))] })],
  ],
};
for (const [why, [usual, odd]] of Object.entries(byHand)) {
  test(`no command where it would break or fail: ${why}`, (t) => {
    const { fix } = withOdd(usual, odd);
    t.deepEqual(fix.commands, []);
    t.true(fix.steps.at(-1).includes(why));
  });
}

test("a Service's other port number is its own drift, not also the Ingress's", (t) => {
  const byName = routes(rule(SHOP, path('/', backend('web', 'http'))));
  const { found } = withOdd([byName, service()], [byName, ports(port(81, 8080, { name: 'http' }))]);
  t.deepEqual(found, ['federation-drift south Service/web']);
});

test("a baseline's own host is not written to another cluster", (t) => {
  const east = routes(rule(SHOP), rule('admin.east.example.com', api));
  t.deepEqual(compare({ east, west: ingress() }, { baseline: 'east' }).commands, []);
});

test('three different ports or paths are a tie, not three majorities for removing one', (t) => {
  for (const make of [(n) => ports(port(80 + n, 8080)), (n) => routes(rule(SHOP, path(`/v${n}`)))]) {
    const { found, commands } = compare({ east: make(1), west: make(2), south: make(3) });
    t.deepEqual([found.length, commands], [1, []]);
  }
});

test('a path named after its cluster is a note', (t) => {
  const at = (name) => routes(rule(SHOP, path(), path(`/${name}`)));
  t.deepEqual(compare({ 'prod-eu': at('eu'), 'prod-us': at('us') }).found, []);
});

test("nothing is removed while what replaces it can't be added", (t) => {
  const { commands, fix } = withOdd([routes(rule(SHOP, api)), named('api')], routes(rule(SHOP, path('/old'))));
  t.deepEqual(commands, []);
  t.regex(fix.steps.at(-1), /remove path \/old by hand/);
});

const maybe = (...values) => fc.constantFrom(undefined, ...values);
const anyPaths = fc.uniqueArray(
  fc.tuple(
    fc.constantFrom('/', '/a', '/b'),
    fc.constantFrom(backend('x'), backend('y', 81)),
    fc.constantFrom('Prefix', 'Exact'),
  ),
  { minLength: 1, selector: ([at, , type]) => at + type },
);
const anyIngress = fc
  .record({
    hosts: fc.uniqueArray(fc.tuple(fc.constantFrom(SHOP, API, undefined), anyPaths, maybe('one', 'two')), {
      minLength: 1,
      selector: ([host]) => host,
    }),
    defaultBackend: maybe(backend('x'), backend('y')),
    ingressClassName: maybe('a', 'b'),
  })
  .map(({ hosts, ...spec }) =>
    ingress({
      ...spec,
      rules: hosts.map(([host, paths]) => rule(host, ...paths.map((parts) => path(...parts)))),
      tls: hosts.flatMap(([host, , secret]) => (host && secret ? tls(host, secret) : [])),
    }),
  );
const anyService = fc
  .record({
    type: fc.constantFrom('ClusterIP', 'NodePort', 'LoadBalancer'),
    sessionAffinity: maybe('ClientIP'),
    ports: fc.uniqueArray(
      fc.record({
        port: fc.constantFrom(80, 81, 82),
        name: fc.constantFrom('a', 'b', 'c'),
        targetPort: maybe(8080, 9090),
      }),
      { minLength: 1, comparator: (a, b) => a.port === b.port || a.name === b.name },
    ),
  })
  .map((spec) => service(spec));

test("after a baseline's commands, no drift is left", (t) => {
  const property = fc.property(
    fc.oneof(fc.tuple(anyIngress, anyIngress), fc.tuple(anyService, anyService)),
    ([east, west]) => {
      const before = compare({ east, west }, { baseline: 'east' });
      fc.pre(before.commands?.length > 0 && !before.fix.steps?.some((step) => step.includes('by hand')));
      const fixed = { ...west, spec: { ...west.spec, ...before.patched } };
      return compare({ east, west: fixed }, { baseline: 'east' }).found.length === 0;
    },
  );
  t.notThrows(() => fc.assert(property, { seed: 1, numRuns: 1000 }));
});
