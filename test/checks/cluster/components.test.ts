import test from 'ava';
import { ago } from '../../support/diagnose.ts';
import { at as loggedAt, repeating } from '../calls/objects.ts';
import {
  app,
  asked,
  commands,
  kubelet,
  markOf,
  METRIC,
  monitoring,
  node,
  QUICK,
  samples,
  server,
  slowLately,
  spread,
  sweep,
  timed,
  words,
} from '../usage/objects.ts';
import { waiting } from '../workload/objects.ts';

const NODES = [node('node1'), node('node2')];
const two = { replicas: 2 };
const SERVERS = [server('api', 80, {}, two), server('cache', 80, {}, two)];
const withAddresses = (objects) =>
  objects.map((each, at) =>
    each.kind === 'Pod' ? { ...each, status: { ...each.status, podIP: `10.1.0.${at}` } } : each,
  );
const SHOP = [
  NODES,
  withAddresses(spread([app('web', { URL: 'http://api' }, two), app('admin', { URL: 'http://cache' }, two), SERVERS])),
];
const timesOut = (host) => repeating(`ERROR dial tcp ${host}:80: i/o timeout`, { from: 60 });
const WELL = { web: QUICK, admin: QUICK };

/** `old`: by name, for how many seconds a Lease has not been renewed. `answers`: by "NODE QUESTION", what is not healthy. */
function components({ old = {}, isRenewed = false, answers = {}, silent = [], failing = [] } = {}) {
  const { 'kubelet-stats': stats } = kubelet({});
  return {
    'kubelet-stats': (request) => (silent.includes(request.node) ? { series: [], isSilent: true } : stats()),
    lease: ({ name, namespace, watch }) => ({
      renewed: ago(old[name] ?? 1),
      ageMs: 1000 * (old[name] ?? 1),
      durationMs: namespace === 'kube-system' ? 15_000 : 40_000,
      ...(watch && { unrenewedMs: isRenewed ? 0 : 12_000 }),
    }),
    'node-health': ({ node: name, question }) => ({
      outcome: answers[`${name} ${question}`] ?? answers[question] ?? 'healthy',
    }),
    readyz: () => ({ failing }),
  };
}
const withComponents = (state, logs = WELL, objects = SHOP, options = {}) =>
  sweep(objects, logs, { ...options, probes: { ...components(state), ...options.probes } });

test('components that answer earn their ticks with one reading', (t) => {
  const report = withComponents();
  t.deepEqual([report.findings, markOf(report, 'Kubelets'), markOf(report, 'Control plane')], [[], 'ok', 'ok']);
  t.false(report.wants.some(({ request }) => request?.watch) || asked(report, 'second-reading'));
});

test('a kubelet is named as soon as its Lease is overdue, unless only its clock is behind', (t) => {
  t.deepEqual(withComponents({ old: { node2: 25 }, answers: { 'node2 kubelet': 'hangs' }, silent: ['node2'] }).found, [
    'node-kubelet-stopped Node/node2',
  ]);
  t.regex(withComponents({ old: { node2: 25 } }).findings[0].summary, /lost its connection to the API server/);
  t.deepEqual(withComponents({ old: { node2: 300 }, isRenewed: true }).findings, []);
});

test('a hung runtime is the cause of a pod that does not start', (t) => {
  const objects = [SHOP, spread(app('new', {}, { state: waiting('ContainerCreating') }), ['node2'])];
  t.deepEqual(withComponents({ silent: ['node2'], answers: { 'node2 runtime': 'hangs' } }, WELL, objects).found, [
    'node-runtime-stopped Node/node2',
  ]);
});

test('statistics that are only slow blame no runtime, and earn no tick', (t) => {
  const report = withComponents({ silent: ['node2'] });
  t.deepEqual([report.findings, markOf(report, 'Kubelets')], [[], 'untested']);
});

test('a hung kube-proxy is the cause of the calls that fail on its node', (t) => {
  const report = withComponents({ answers: { 'node2 proxy': 'hangs' } }, { ...WELL, 'web-r1-1': timesOut('api') });
  t.like(report.findings, [{ id: 'node-proxy-stopped', severity: 'error', object: { name: 'node2' } }]);
  t.is(report.findings.length, 1);
  t.deepEqual(commands(report), ['drain node2 --ignore-daemonsets --timeout=5m']);
});

test('a health port behind a firewall is no hung kube-proxy', (t) => {
  t.deepEqual(withComponents({ answers: { proxy: 'hangs' } }).findings, []);
  t.deepEqual(withComponents({ answers: { proxy: 'refused' } }).findings, []);
  t.deepEqual(withComponents({ answers: { 'node2 proxy': 'hangs', 'proxy-port': 'hangs' } }).findings, []);
  t.deepEqual(withComponents({ answers: { 'node2 proxy': 'hangs', 'proxy-port': 'mute' } }).found, [
    'node-proxy-stopped Node/node2',
  ]);
});

test('two workloads that fail on one node are that node, and one is a bad replica', (t) => {
  const report = withComponents({}, { ...WELL, 'web-r1-1': timesOut('api'), 'admin-r1-1': timesOut('cache') });
  t.deepEqual(report.found, ['node-pods-failing Node/node2']);
  t.is(report.findings[0].summary, 'Its pods cannot reach what they call, while their twins on node1 work');
  t.deepEqual(withComponents({}, { ...WELL, 'web-r1-1': timesOut('api') }).found, ['call-failing Deployment/web']);
  t.is(
    withComponents({}, { ...WELL, 'web-r1-1': timesOut('api'), 'admin-r1-0': timesOut('cache') }).found.filter((each) =>
      each.startsWith('node-pods'),
    ).length,
    0,
  );
});

test('slow pods name their node too, and a drain that would lose data comes second', (t) => {
  const scratch = spread(app('batch', {}, { spec: { volumes: [{ name: 'tmp', emptyDir: {} }] } }), ['node2']);
  const report = withComponents({}, { ...WELL, 'web-r1-1': slowLately(2000), 'admin-r1-1': slowLately(1800) }, [
    SHOP,
    scratch,
  ]);
  t.deepEqual(report.found, ['node-pods-failing Node/node2']);
  t.deepEqual(commands(report), [
    'patch node node2 -p {"spec":{"unschedulable":true}}',
    'delete pod admin-r1-1 web-r1-1',
  ]);
  t.is(report.findings[0].fixes[1].risk, 'destructive');
});

test('nodes that fail alike may be a zone', (t) => {
  const nodes = ['a', 'b', 'a', 'b'].map((zone, at) => node(`node${at}`, { zone }));
  const objects = [
    nodes,
    spread(
      [app('web', { URL: 'http://api' }, { replicas: 4 }), server('api', 80)],
      ['node0', 'node1', 'node2', 'node3'],
    ),
  ];
  const report = withComponents({}, { web: QUICK, 'web-r1-1': timesOut('api'), 'web-r1-3': timesOut('api') }, objects);
  t.deepEqual(
    report.findings.map(({ summary }) => summary.slice(0, 27)),
    ['Pods in zone b cannot reach'],
  );
});

const ALL_TIME_OUT = { web: timesOut('api'), admin: timesOut('cache') };

test('calls that fail between two nodes are one finding, which dialling confirms or clears', (t) => {
  const logged = withComponents({}, ALL_TIME_OUT);
  t.like(logged.findings, [{ id: 'node-cut-off', confidence: 'likely', severity: 'error' }]);
  t.deepEqual([logged.findings.length, commands(logged)], [1, []]);

  const nodeOf = Object.fromEntries(
    SHOP[1]
      .filter(({ kind }) => kind === 'Pod')
      .flatMap(({ metadata, spec, status }) => [metadata.name, status.podIP].map((key) => [key, spec.nodeName])),
  );
  const dialling = (isOpen) => ({
    probe: 'deep',
    probes: {
      'dial-from-pod': ({ pod, host }) => ({
        outcome: nodeOf[host] && isOpen(nodeOf[pod], nodeOf[host]) ? 'open' : 'timed-out',
      }),
    },
  });
  t.like(
    withComponents(
      {},
      ALL_TIME_OUT,
      SHOP,
      dialling((from, to) => from === to),
    ).findings,
    [{ id: 'node-cut-off', confidence: 'confirmed' }],
  );
  t.false(
    withComponents(
      {},
      ALL_TIME_OUT,
      SHOP,
      dialling(() => true),
    )
      .found.join()
      .includes('node-cut-off'),
  );
});

test('calls that a policy may drop, or that one server does not take, blame no node', (t) => {
  const policy = {
    kind: 'NetworkPolicy',
    metadata: { name: 'closed' },
    spec: { podSelector: {}, policyTypes: ['Ingress'] },
  };
  t.false(withComponents({}, ALL_TIME_OUT, [SHOP, policy]).found.join().includes('Node/'));
  t.false(
    withComponents({}, { ...WELL, web: timesOut('api') })
      .found.join()
      .includes('Node/'),
  );
});

test('a node that sends segments again is a note until calls wait', (t) => {
  const answer = ({ query }) =>
    query.includes('RetransSegs')
      ? [0.001, 0.09].map((share, at) => ({ name: '', labels: { node: `node${at + 1}` }, points: samples(share) }))
      : [];
  const options = { probes: monitoring({ answer }) };
  t.like(withComponents({}, WELL, SHOP, options), { found: [], notes: ['node-losing-packets Node/node2'] });
  t.deepEqual(withComponents({}, { ...WELL, web: slowLately(1300) }, SHOP, options).found, [
    'node-losing-packets Node/node2',
  ]);
});

test('a stopped controller manager is the cause of what it leaves undone', (t) => {
  const stuck = app('web', {}, { replicas: 2, pods: 1 });
  const report = withComponents({ old: { 'kube-controller-manager': 200 } }, {}, [NODES, stuck]);
  t.deepEqual(report.found, ['control-plane-leader-stopped Cluster/prod']);
  t.deepEqual(
    report.findings[0].affects.map(({ name }) => name),
    ['web'],
  );
});

test('a stopped scheduler is named with nothing waiting, and a Lease that was left behind is not', (t) => {
  t.regex(words(withComponents({ old: { 'kube-scheduler': 40 } })), /kube-scheduler has stopped/);
  t.deepEqual(withComponents({ old: { 'kube-scheduler': 9_000_000, 'kube-controller-manager': 20_000 } }).findings, []);
});

test('etcd is the cause of leaders that lose their Leases, and a server that shuts down is no fault', (t) => {
  t.deepEqual(withComponents({ failing: ['etcd'], old: { 'kube-scheduler': 40 } }).found, [
    'control-plane-not-ready Cluster/prod',
  ]);
  t.deepEqual(withComponents({ failing: ['shutdown'] }).findings, []);
});

function apiServerTimes(family, labels, sum, count) {
  const reading = (most) => () => ({
    series: Object.entries({ sum, count }).map(([part, values]) => ({
      name: `${family}_${part}`,
      labels,
      points: samples(values).slice(0, most),
    })),
  });
  return { allNamespaces: true, probes: { 'api-server-metrics': reading(1), 'second-reading': reading(2) } };
}

test('a slow webhook and a slow etcd are told while they are slow', (t) => {
  const hook = {
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'policy' },
    webhooks: [{ name: 'check.example.com', clientConfig: {} }],
  };
  const ofHook = (sum) =>
    withComponents(
      {},
      WELL,
      [SHOP, hook],
      apiServerTimes(METRIC.webhookTime, { name: 'check.example.com' }, sum, [10, 12]),
    ).found;
  t.deepEqual(
    [ofHook([30, 36]), ofHook([30, 30.1]), ofHook([1, 1.1])],
    [['webhook-slow ValidatingWebhookConfiguration/policy'], [], []],
  );
  const ofEtcd = (sum) => withComponents({}, WELL, SHOP, apiServerTimes(METRIC.etcdTime, {}, sum, [1000, 1100])).found;
  t.deepEqual([ofEtcd([200, 250]), ofEtcd([200, 200.5])], [['control-plane-etcd-slow Cluster/prod'], []]);
});

test('a sweep asks twenty nodes, first those whose pods are in trouble', (t) => {
  const apps = Array.from({ length: 30 }, (_, at) =>
    spread(app(`app${at}`, {}, at === 29 ? { state: waiting('ContainerCreating') } : {}), [`node${at + 10}`]),
  );
  const report = withComponents({}, {}, apps);
  const nodes = new Set(
    report.wants.flatMap(({ probe, request }) => (probe?.id === 'kubelet-stats' ? request.node : [])),
  );
  t.deepEqual([nodes.size, nodes.has('node39')], [20, true]);
  t.true(report.skipped.some(({ what }) => what === 'The kubelets of 10 nodes'));
});

const RETRIES = timed((age) => (age < 100 && age % 3 === 0 ? 5010 + 5000 * (age % 2) : 9));

test('requests that take just over 5s among quick ones are lost lookups', (t) => {
  t.like(withComponents({}, { ...WELL, web: RETRIES }).findings, [
    { id: 'dns-lookups-failing', confidence: 'likely', object: { name: 'kube-dns' } },
  ]);
  t.deepEqual(withComponents({}, { ...WELL, web: RETRIES, api: RETRIES }).found, ['call-slow Deployment/api']);
});

test('lost lookups are an error once a tenth of the requests wait for them', (t) => {
  const severityAt = (every) =>
    withComponents({}, { ...WELL, web: timed((age) => (age < 110 && age % every === 0 ? 5010 : 9)) }).findings[0]
      .severity;
  t.deepEqual([severityAt(5), severityAt(17)], ['error', 'warning']);
});

test('requests that fail now and then for no logged reason are a symptom of lost lookups', (t) => {
  const failing = (every, more = {}) =>
    Array.from({ length: 200 }, (_, index) => 200 - index)
      .map((age) => {
        const status = age <= 60 && age % every === 0 ? 503 : 200;
        return loggedAt(age, JSON.stringify({ method: 'GET', path: '/cart', status, ...more }));
      })
      .join('');
  const found = (logs) => withComponents({}, { web: RETRIES, ...logs }).found.toSorted();
  const [dns, own] = ['dns-lookups-failing Service/kube-dns', 'call-requests-failing Deployment/admin'];
  t.deepEqual(found({ admin: failing(3) }), [dns]);
  t.deepEqual(found({ admin: failing(1000), 'admin-r1-1': failing(2) }), [dns]);
  // Lost lookups take seconds, and spare some requests.
  t.deepEqual(found({ admin: failing(3, { duration_ms: 8 }) }), [own, dns]);
  t.deepEqual(found({ admin: failing(1) }), [own, dns]);
  t.deepEqual(found({ admin: failing(3), web: QUICK }), [own]);
});

test('timed lookups confirm that, or clear it', (t) => {
  const timing = (late) => ({
    probe: 'deep',
    probes: {
      'timed-lookups': () => ({
        lookups: Array.from({ length: 20 }, (_, at) => ({ ms: at < late ? 5000 : 20, isAnswered: true })),
      }),
    },
  });
  t.is(
    withComponents({}, { ...WELL, web: RETRIES }, SHOP, timing(7)).findings[0].summary,
    'Cluster DNS is unreliable: 7 of 20 lookups take 5s',
  );
  t.deepEqual(withComponents({}, { ...WELL, web: RETRIES }, SHOP, timing(0)).found, ['call-slow Deployment/web']);
});

test('lookups that are lost on one node name that node', (t) => {
  t.deepEqual(withComponents({}, { ...WELL, 'web-r1-1': RETRIES }).found, ['dns-lookups-failing Node/node2']);
});

test('lookups that fail now and then in several pods are lost, unless the name is wrong', (t) => {
  const failing = (host) => QUICK + repeating(`ERROR Error: getaddrinfo EAI_AGAIN ${host}`, { from: 60, every: 1 });
  t.deepEqual(withComponents({}, { ...WELL, web: failing('api') }).found, ['dns-lookups-failing Service/kube-dns']);
  const misspelt = [NODES, spread([app('web', { URL: 'http://apii' }, two), SERVERS])];
  t.deepEqual(withComponents({}, { web: failing('apii') }, misspelt).found, ['call-host-wrong Deployment/web']);
});
