import test from 'ava';
import { certificateFor, secretWith, tlsSecret } from '../../support/certificate.ts';
import { ago, diagnose } from '../../support/diagnose.ts';
import { commands, crashed, deployment, event, named, ownedBy, service, words } from '../workload/objects.ts';

const DAY = 86400;
const node = (spec = {}) =>
  named('Node', 'node1', { spec, status: { conditions: [{ type: 'Ready', status: 'True' }] } });
const cordoned = node({ unschedulable: true });

const budget = (status = {}, metadata = {}) => ({
  kind: 'PodDisruptionBudget',
  metadata: { name: 'web', generation: 1, ...metadata },
  spec: { minAvailable: 2, selector: { matchLabels: { app: 'web' } } },
  status: {
    observedGeneration: 1,
    expectedPods: 2,
    currentHealthy: 2,
    desiredHealthy: 2,
    disruptionsAllowed: 0,
    ...status,
  },
});

test('a budget that allows no eviction is a fault only during a drain', (t) => {
  const web = deployment('web', { replicas: 2 });
  const report = diagnose([web, budget(), cordoned]);
  t.deepEqual(report.found, ['disruption-budget-blocks-drain PodDisruptionBudget/web']);
  t.deepEqual(commands(report), [
    'patch poddisruptionbudget web --type=merge -p {"spec":{"minAvailable":null,"maxUnavailable":1}}',
  ]);
  t.like(
    diagnose([web, budget(), node({ taints: [{ key: 'karpenter.sh/disrupted', effect: 'NoSchedule' }] })]).findings,
    [{ confidence: 'confirmed' }],
  );
  t.deepEqual(commands(diagnose([web, budget({}, ownedBy('Database', 'web')), cordoned])), []);
  t.deepEqual(diagnose([web, budget(), node()]).findings, []);
  t.deepEqual(diagnose([web, budget({ disruptionsAllowed: 1 }), cordoned]).findings, []);
});

test('a budget that waits for crashing pods is their symptom', (t) => {
  const report = diagnose([
    deployment('web', { replicas: 3, state: crashed() }),
    budget({ expectedPods: 3, currentHealthy: 0 }),
    cordoned,
  ]);
  t.deepEqual(report.found, ['workload-crashing Deployment/web']);
  t.regex(words(report), /PodDisruptionBudget web waits/);
});

const mounting = (name, secret = {}) =>
  deployment(name, {
    container: { volumeMounts: [{ name: 'tls', mountPath: '/tls' }] },
    spec: { volumes: [{ name: 'tls', secret: { secretName: 'pay-tls', ...secret } }] },
  });
const lasting = (days, age = 365) =>
  certificateFor(['pay.shop.svc'], { from: ago(age * DAY), until: ago(-days * DAY) });
const served = [
  service('pay', { ports: [{ port: 443, protocol: 'TCP' }] }),
  {
    ...named('EndpointSlice', 'pay'),
    metadata: { name: 'pay', labels: { 'kubernetes.io/service-name': 'pay' } },
    addressType: 'IPv4',
    endpoints: [{ addresses: ['10.0.0.1'] }],
  },
];

test('an expired certificate is an error where it is served, and one finding for all that mount it', (t) => {
  const report = diagnose([mounting('pay'), mounting('audit'), served, tlsSecret('pay-tls', lasting(-2))]);
  t.deepEqual(report.found, ['certificate-expired Secret/pay-tls']);
  t.like(report.findings[0], { severity: 'error', affects: [{ name: 'audit' }, { name: 'pay' }] });
  t.like(diagnose([mounting('audit'), tlsSecret('pay-tls', lasting(-2))]).findings, [{ severity: 'warning' }]);
});

test('only the certificate that is mounted and newest counts', (t) => {
  const [old, fresh] = [lasting(-2), lasting(300)];
  const found = (secret, volume?) => diagnose([mounting('pay', volume), secret]).found;
  t.deepEqual(found(secretWith('pay-tls', { 'server.pem': old.cert, 'ca.crt': fresh.cert })), [
    'certificate-expired Secret/pay-tls',
  ]);
  t.deepEqual(found(secretWith('pay-tls', { 'previous.pem': old.cert, 'server.pem': fresh.cert })), []);
  t.deepEqual(found(tlsSecret('pay-tls', old), { items: [{ key: 'ca.crt', path: 'ca' }] }), []);
  t.deepEqual(diagnose([deployment('pay'), tlsSecret('pay-tls', old)]).findings, []);
});

test('a certificate near its end is a warning, unless it is short-lived and renewed', (t) => {
  const found = (certificate, metadata?) =>
    diagnose([mounting('pay'), tlsSecret('pay-tls', certificate, metadata)]).found;
  t.deepEqual(found(lasting(5)), ['certificate-expiring Secret/pay-tls']);
  t.deepEqual(found(lasting(30)), []);
  t.deepEqual(found(lasting(5, 2), ownedBy('Operator', 'pay')), []);
});

test("a webhook's expired certificate is one finding, from any namespace that it guards", (t) => {
  const expired = lasting(-2);
  const guard = (ca) =>
    named('ValidatingWebhookConfiguration', 'guard', {
      webhooks: [
        {
          name: 'guard.example.com',
          rules: [{ apiGroups: [''], resources: ['pods'] }],
          clientConfig: {
            service: { namespace: 'shop', name: 'pay' },
            caBundle: Buffer.from(ca.cert).toString('base64'),
          },
        },
      ],
    });
  const inShop = [mounting('pay'), served, tlsSecret('pay-tls', expired)]
    .flat(2)
    .map((each) => ({ ...each, metadata: { namespace: 'shop', ...each.metadata } }));
  for (const ca of [expired, lasting(300)]) {
    const report = diagnose([inShop, guard(ca)], { namespace: 'blog' });
    t.deepEqual(report.found, ['certificate-expired Secret/pay-tls']);
    t.regex(words(report), /webhook guard.example.com/);
  }
});

test('a sweep reads no more than 100 mounted Secrets, and says so', (t) => {
  const many = Array.from({ length: 103 }, (_, index) => mounting(`app${index}`, { secretName: `s${index}` }));
  const { wants, skipped } = diagnose(many, { probe: 'off' });
  t.is(new Set(wants.filter(({ kind }) => kind?.id === 'secrets').map(({ query }) => query.name)).size, 100);
  t.like(skipped, [{ code: 'limit', what: 'Certificates in 3 mounted Secrets' }]);
});

test('a warning that goes on is a note, until a finding explains it', (t) => {
  const warning = (fields = {}) => ({
    ...event('web-r1-0', 'DNSConfigForming', 'Nameserver limits were exceeded'),
    involvedObject: { kind: 'Pod', namespace: 'shop', name: 'web-r1-0' },
    count: 40,
    firstTimestamp: ago(2400),
    ...fields,
  });
  t.deepEqual(diagnose([deployment('web'), warning()]).notes, ['event-repeating Deployment/web']);
  t.deepEqual(diagnose([deployment('web', { state: crashed() }), warning()]).notes, []);
  for (const fields of [{ count: 2 }, { lastTimestamp: ago(1200) }, { firstTimestamp: ago(30) }, { type: 'Normal' }])
    t.deepEqual(diagnose([deployment('web'), warning(fields)]).findings, []);
  t.deepEqual(diagnose([warning()]).findings, []);
});

function withDns(Corefile, domain?, managedFields?) {
  const system = [
    deployment('kube-dns', {
      container: { volumeMounts: [{ name: 'config', mountPath: '/etc/coredns' }] },
      spec: { volumes: [{ name: 'config', configMap: { name: 'coredns' } }] },
    }),
    service('kube-dns'),
    { ...served[1], metadata: { name: 'kube-dns', labels: { 'kubernetes.io/service-name': 'kube-dns' } } },
    { kind: 'ConfigMap', metadata: { name: 'coredns', managedFields }, data: { Corefile } },
  ];
  const placed = system.flat().map((each) => ({ ...each, metadata: { ...each.metadata, namespace: 'kube-system' } }));
  return diagnose([deployment('web'), placed], { probes: { 'kubelet-domain': () => domain && { domain } } });
}
const serving = (zone, more = '') =>
  `.:53 {\n  errors\n  kubernetes ${zone} in-addr.arpa {\n    pods insecure\n  }\n  forward . /etc/resolv.conf\n${more}}\n`;

test("a Corefile that misses the cluster's domain is corrected", (t) => {
  const report = withDns(serving('cluster.lcoal'));
  t.deepEqual(report.found, ['dns-domain-not-served ConfigMap/coredns']);
  t.is(JSON.parse(report.findings[0].fixes[0].commands[0].at(-1)).data.Corefile, serving('cluster.local'));
  t.like(withDns(serving('corp.internal'), 'cluster.local').findings, [{ confidence: 'confirmed', severity: 'error' }]);
  t.regex(words(withDns('.:53 {\n  # kubernetes cluster.local\n  forward . 10.0.0.2\n}')), /no kubernetes plugin/);
  t.regex(words(withDns('example.com {\n  kubernetes cluster.local\n}')), /server block for another zone/);
});

test('a Corefile that its pods have not loaded yet is a warning', (t) => {
  const edit = [{ manager: 'kubectl-edit', time: ago(60), fieldsV1: { 'f:data': { 'f:Corefile': {} } } }];
  t.like(withDns(serving('cluster.lcoal'), undefined, edit).findings, [{ severity: 'warning' }]);
  t.like(withDns(serving('cluster.lcoal', '  reload\n'), undefined, edit).findings, [{ severity: 'error' }]);
});

test('a cluster may have a domain of its own', (t) => {
  t.deepEqual(withDns(serving('corp.internal'), 'corp.internal').findings, []);
  for (const corefile of [
    serving('cluster.local.'),
    serving('corp.internal'),
    serving('cluster2.local'),
    serving('{$DOMAIN}'),
    'cluster.local:53 {\n kubernetes\n}',
    'import /etc/coredns/*.conf',
  ])
    t.deepEqual(withDns(corefile).findings, [], corefile);
  t.deepEqual(
    withDns(serving('east.k8s', '  rewrite name suffix .cluster.local .east.k8s\n'), 'cluster.local').findings,
    [],
  );
});

test('a budget that its controller cannot work out is a warning, and one that is only short of pods is not', (t) => {
  const found = (reason) =>
    diagnose([budget({ conditions: [{ type: 'DisruptionAllowed', status: 'False', reason }] })]).found;
  t.deepEqual(found('SyncFailed'), ['disruption-budget-failing PodDisruptionBudget/web']);
  t.deepEqual(found('InsufficientPods'), []);
});
