import test from 'ava';
import { shapesIn } from '../../../src/logs/calls/shapes.ts';
import { event, revision, running } from '../workload/objects.ts';
import { repeating } from '../calls/objects.ts';
import {
  app,
  asked,
  at,
  commands,
  kubelet,
  limited,
  METRIC,
  monitoring,
  QUICK,
  samples,
  server,
  service,
  slowLately,
  sweep,
  timed,
  words,
} from './objects.ts';

const FRONT = [
  app('web', { API_URL: 'http://api' }),
  server('api', 80, { PRICES_URL: 'http://prices', STOCK_URL: 'http://stock' }),
  server('stock', 80),
];
const CHAIN = [FRONT, server('prices', 80)];
const ALL_SLOW = { web: slowLately(2600), api: slowLately(2550), prices: slowLately(2500), stock: QUICK };
const GIVES_UP = repeating(
  'ERROR Get "http://api/cart": context deadline exceeded (Client.Timeout exceeded while awaiting headers)',
  { from: 60 },
);
const cpu = (cores, pod = 'prices-r1-0') => ({ [`${pod}/main`]: { [METRIC.cpu]: cores } });

test('the slow hop is the last slow one, and says where its time goes', (t) => {
  const report = sweep(CHAIN, ALL_SLOW, { probes: kubelet(cpu(0.01)) });
  t.deepEqual(report.found, ['call-slow Deployment/prices']);
  t.is(
    report.findings[0].summary,
    'It has become slow: requests take 2.5s, and took 8ms before; it waits, and hardly uses its CPU',
  );
  t.deepEqual(
    report.findings[0].affects.map(({ name }) => name),
    ['api', 'web'],
  );
  t.regex(sweep(CHAIN, ALL_SLOW, { probes: kubelet(cpu(0.95)) }).findings[0].summary, /the time goes to its CPU/);
  t.deepEqual(sweep(CHAIN, ALL_SLOW, { target: 'deploy/web' }).found, ['call-slow Deployment/prices']);
});

const QUIET = {
  'what has always been slow': timed(() => 2500),
  'a slow request now and then': timed((age) => (age % 20 === 0 ? 3000 : 8)),
  'a route that is slow for half its requests, as it always was': timed((age) => (age % 7 < 3 ? 3000 : 8)),
  'a moment of slowness': timed((age) => (age <= 6 ? 3000 : 8)),
  'slowness that is over': timed((age) => (age > 40 && age < 100 ? 3000 : 8)),
  'a slow route that has come into use': QUICK + timed(() => 9000, { route: '/export', from: 30 }),
};
for (const [title, log] of Object.entries(QUIET))
  test(`quiet: ${title}`, (t) => t.deepEqual(sweep(CHAIN, { api: log, prices: log }).findings, []));

test('a steep rise that stays under a second is a note', (t) => {
  t.like(sweep(app('web'), { web: slowLately(400) }), { found: [], notes: ['call-slow Deployment/web'] });
});

test('what has always been slow is the cause once a caller gives up, and explains no other error', (t) => {
  const logs = { api: timed(() => 2600), prices: timed(() => 2500) };
  t.deepEqual(sweep(CHAIN, { ...logs, web: GIVES_UP }).found, ['call-slow Deployment/prices']);
  t.deepEqual(sweep(CHAIN, { ...logs, web: timed(() => 4, { status: 500 }) }).found, [
    'call-requests-failing Deployment/web',
  ]);
});

test('requests that time out now lead to the slow server, whatever failed before them', (t) => {
  const refused = timed(() => 4, { status: 500, from: 20 })
    .split('\n')
    .slice(0, 18)
    .join('\n');
  const api = `${refused}\n${timed(() => 9000, { status: 504, from: 2 })}`;
  t.deepEqual(sweep(CHAIN, { api, prices: slowLately(9000) }).found, ['call-slow Deployment/prices']);
});

test('a release that is slow from its start is found by its caller having been quick', (t) => {
  const released = [
    server('prices', 80, { RELEASE: '2' }, { number: 2, age: 65, status: { startTime: '2030-01-01T11:58:55Z' } }),
    revision('prices', 1, { pods: 0 }),
  ];
  const report = sweep([FRONT, released], { ...ALL_SLOW, prices: timed(() => 2500, { from: 60 }) });
  t.deepEqual(commands(report), ['rollout undo deployment prices --to-revision=1']);
});

test('one slow replica is named, and replaced', (t) => {
  const report = sweep(app('web', {}, { replicas: 3 }), { web: QUICK, 'web-r1-1': timed(() => 2200) });
  t.regex(
    report.findings[0].summary,
    /^Only web-r1-1 is slow: requests take 2.2s there, and 8ms on the other replicas/,
  );
  t.deepEqual(commands(report), ['delete pod web-r1-1']);
});

test('a quick server whose callers have all become slow is slow to reach', (t) => {
  const objects = [app('web', { URL: 'http://api' }), app('admin', { URL: 'http://api' }), server('api', 80)];
  const report = sweep(objects, { web: slowLately(1500), admin: slowLately(1400), api: QUICK });
  t.deepEqual(report.found, ['call-slow Deployment/api']);
  t.regex(words(report), /the time goes to the network/);
});

test('request times come from Prometheus, or from the pod, where the log has none', (t) => {
  const points = samples(
    Array.from({ length: 120 }, (_, step) => (step < 100 ? 0.02 : 1.8)),
    10,
  );
  const answer = ({ query, minutes }) =>
    query.includes('duration_seconds_sum')
      ? [{ name: '', labels: { pod: 'web-r1-0' }, points: minutes ? points : points.slice(-1) }]
      : [];
  t.regex(
    words(sweep(app('web'), {}, { probes: monitoring({ answer }) })),
    /is 1.8s, and was 20ms before \(from Prometheus\)/,
  );

  const histogram = (sum, count) => ({
    series: Object.entries({ sum, count }).map(([part, values]) => ({
      name: `http_request_duration_seconds_${part}`,
      labels: {},
      points: samples(values),
    })),
  });
  const annotations = { 'prometheus.io/scrape': 'true', 'prometheus.io/port': '8080' };
  const scraped = server('api', 80)
    .flat()
    .map((each) => (each.kind === 'Pod' ? { ...each, metadata: { ...each.metadata, annotations } } : each));
  const probes = {
    'pod-metrics': () => histogram(100, 1000),
    'second-reading': () => histogram([100, 120], [1000, 1010]),
  };
  t.deepEqual(sweep([app('web', { URL: 'http://api' }), scraped], { web: slowLately(2100) }, { probes }).found, [
    'call-slow Deployment/api',
  ]);
});

const throttled = (held, cores = 0.024, pod = 'prices-r1-0') => ({
  [`${pod}/main`]: { [METRIC.cpu]: cores, [METRIC.periods]: [1000, 1100], [METRIC.throttledPeriods]: held },
});
const LIMITED = [FRONT, limited('prices', { cpu: '25m' }), service('prices', 80)];

test('throttling two hops down is the cause, with the limit to set', (t) => {
  const report = sweep(
    LIMITED,
    { web: GIVES_UP, api: timed(() => 2600), prices: timed(() => 2500) },
    { probes: kubelet(throttled(970)) },
  );
  t.deepEqual(report.found, ['usage-cpu-throttled Deployment/prices']);
  t.like(report.findings[0], {
    severity: 'error',
    summary: 'Container main is throttled 97% of the time at its CPU limit of 25m, and requests take 2.5s',
  });
  t.regex(commands(report)[0], /"limits":{"cpu":"250m"}/);
  t.false(asked(report, 'second-reading'));
});

test('throttling with no victim is not reported, and explains no exception', (t) => {
  const probes = kubelet(throttled(970));
  t.deepEqual(sweep(LIMITED, { prices: QUICK }, { probes }).findings, []);
  t.deepEqual(sweep(LIMITED, { prices: timed(() => 4, { status: 500 }) }, { probes }).found, [
    'call-requests-failing Deployment/prices',
  ]);
});

test('a counter since the start is checked against the present', (t) => {
  const found = (held) => sweep(LIMITED, ALL_SLOW, { probes: kubelet(throttled(held, 0.005)) }).found;
  t.deepEqual(found([600, 601]), ['call-slow Deployment/prices']);
  t.deepEqual(found([20, 110]), ['usage-cpu-throttled Deployment/prices']);
});

test('a throttled caller of a slow server is not the cause', (t) => {
  const objects = [limited('api', { cpu: '25m' }, { env: { URL: 'http://prices' } }), server('prices', 80)];
  t.deepEqual(sweep(objects, ALL_SLOW, { probes: kubelet(throttled(500, 0.02, 'api-r1-0')) }).found, [
    'call-slow Deployment/prices',
  ]);
});

test('a probe that times out is a symptom of throttling', (t) => {
  const container = { readinessProbe: { httpGet: { port: 8080, path: '/' } }, ports: [{ containerPort: 8080 }] };
  const objects = [
    limited('prices', { cpu: '25m' }, { container, state: running(3000, { ready: false }) }),
    event('prices-r1-0', 'Unhealthy', 'Readiness probe failed: Get "http://10.1.0.4:8080/": context deadline exceeded'),
  ];
  t.deepEqual(sweep(objects, { prices: at(5, 'started') }, { probes: kubelet(throttled(970)) }).found, [
    'usage-cpu-throttled Deployment/prices',
  ]);
});

test('a slow caller is followed through a proxy that logs no times', (t) => {
  const logs = { web: slowLately(2600), prices: slowLately(2500) };
  t.deepEqual(sweep(CHAIN, logs).found, ['call-slow Deployment/prices']);
});

test("a proxy's slow requests are those of the server that it passes them to", (t) => {
  const passedOn = slowLately(1900).replaceAll('"status"', '"upstream":"10.96.0.9:80","status"');
  const report = sweep([app('edge'), server('api', 80)], { edge: passedOn });
  t.like(report.findings, [{ id: 'call-slow', object: { name: 'api' }, confidence: 'likely' }]);
});

test('a throttled sidecar is found, though the program beside it answers at once', (t) => {
  const withProxy = limited('prices', { cpu: '25m' }).map((each) =>
    each.kind === 'Pod'
      ? {
          ...each,
          spec: { ...each.spec, containers: [...each.spec.containers, { name: 'app', image: 'app' }] },
          status: {
            ...each.status,
            containerStatuses: [...each.status.containerStatuses, { name: 'app', ...running() }],
          },
        }
      : each,
  );
  const logs = {
    'recent-log': ({ container }, redactor) => shapesIn(container === 'app' ? QUICK : timed(() => 9000), redactor),
  };
  t.deepEqual(sweep(withProxy, {}, { probes: { ...kubelet(throttled(970)), ...logs } }).found, [
    'usage-cpu-throttled Deployment/prices',
  ]);
});

const calling = (url, outcomeAt) =>
  Array.from({ length: 120 }, (_, index) =>
    at(
      120 - index,
      `${outcomeAt(120 - index).startsWith('5') ? 'ERROR' : 'INFO'} GET ${url} -> ${outcomeAt(120 - index)}`,
    ),
  ).join('');
const CLIENT = [app('agent', { URL: 'http://api' }), server('api', 80)];

test("a client's own lines give the times of its calls", (t) => {
  const slow = (url) => calling(url, (age) => `200 in ${age < 50 ? 1900 : 5}ms`);
  t.deepEqual(sweep(CLIENT, { agent: slow('http://api/flags') }).found, ['call-slow Deployment/api']);
  t.regex(
    words(sweep(CLIENT, { agent: slow('http://api/flags'), api: QUICK })),
    /though api answers in 8ms: the time goes to the network/,
  );
  t.deepEqual(sweep(CLIENT, { agent: slow('https://example.com/feed') }).findings, []);
});

test("a client's line with a 500 is a symptom of its server", (t) => {
  const logs = {
    agent: calling('http://api/flags', (age) => `${age < 50 ? 500 : 200} in 2ms`),
    api: timed(() => 2, { status: 500, from: 50 }),
  };
  t.deepEqual(sweep(CLIENT, logs).found, ['call-requests-failing Deployment/api']);
});
