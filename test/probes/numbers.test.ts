import http from 'node:http';
import test from 'ava';
import { openProbeSession } from '../../src/gather/probe-session.ts';
import { runners } from '../../src/probes/index.ts';
import { Redactor } from '../../src/redact/index.ts';
import { clientOf } from '../kube/helpers/kubeconfigs.ts';
import { listen, queryOf, refuse, serve } from '../kube/helpers/servers.ts';
import { cli } from '../support/cli.ts';

/** Runs one probe against a server that `handler` plays. */
async function probe(t, id, request, handler = () => ({})) {
  const server = await serve(t, handler);
  const client = await clientOf(t, server.url, { user: { token: 'the-users-token' } });
  const { context } = openProbeSession({
    client,
    redactor: new Redactor(),
    signal: new AbortController().signal,
    probeImage: 'busybox',
  });
  return runners.find(({ probe: each }) => each.id === id).run(request, context);
}

const text =
  (body, status = 200) =>
  (_, response) =>
    response.writeHead(status).end(body);
const SCRAPE = { namespace: 'shop', pod: 'broker', port: 9419, path: '/metrics' };
const gist = ({ series }) =>
  series.map(({ name, labels, points }) => [name, labels, ...points.map(([, value]) => value)]);

test("a pod's metrics keep the wanted series, and no label that may be a visitor's", async (t) => {
  const body = [
    '# TYPE queue_messages_ready gauge',
    'queue_messages_ready{queue="a \\"b\\"",user="ada@example.com"} 4',
    'queue_messages_ready{queue="a \\"b\\"",user="bob@example.com"} 1e1 1700000000000\r',
    'queue_consumers{queue=broken} 1',
    'queue_consumers{queue="c"} NaN',
    'queue_consumers 0',
    'logins_total{user="ada@example.com"} 3',
  ];
  t.deepEqual(gist(await probe(t, 'pod-metrics', SCRAPE, text(body.join('\n')))), [
    ['queue_messages_ready', { queue: 'a "b"' }, 14],
    ['queue_consumers', {}, 0],
  ]);
});

test('the deprecated requests that some release removes are kept, and silence is no answer', async (t) => {
  const body = [
    'apiserver_requested_deprecated_apis{group="batch",removed_release="1.25",resource="cronjobs",subresource="",version="v1beta1"} 1',
    'apiserver_requested_deprecated_apis{group="batch",removed_release="1.25",resource="cronjobs",subresource="status",version="v1beta1"} 1',
    'apiserver_requested_deprecated_apis{group="",removed_release="",resource="endpoints",subresource="",version="v1"} 1',
  ];
  t.deepEqual(await probe(t, 'deprecated-requests', {}, text(body.join('\n'))), {
    requested: [{ apiVersion: 'batch/v1beta1', resource: 'cronjobs', removedIn: '1.25' }],
  });
  await t.throwsAsync(probe(t, 'deprecated-requests', {}, text('broken', 500)), { message: /not served/ });
});

test("an annotation's path cannot lead out of the proxy", async (t) => {
  for (const path of ['/../../../secrets', '/%2e%2e/x', '//host', '/a?b', 'metrics'])
    await t.throwsAsync(probe(t, 'pod-metrics', { ...SCRAPE, path }), { message: /not a plain path/ });
});

test("a pod's own 403 is not taken for a right that the user lacks", async (t) => {
  await t.throwsAsync(probe(t, 'pod-metrics', SCRAPE, text('who are you', 403)), { message: /status 403/ });
  await t.throwsAsync(
    probe(t, 'pod-metrics', SCRAPE, (_, response) => refuse(response, 403)),
    { message: 'forbidden' },
  );
});

const summary = (time, rssBytes) => ({
  node: { rlimit: { time, curproc: 9 } },
  pods: ['shop', 'bank'].map((namespace) => ({
    podRef: { namespace, name: 'web' },
    containers: [{ name: 'main', memory: { time, rssBytes } }],
  })),
});

test("a kubelet's summary keeps no other namespace's pods", async (t) => {
  t.deepEqual(
    gist(
      await probe(t, 'kubelet-stats', { node: 'node1', namespace: 'shop' }, () => summary('2030-01-01T00:00:00Z', 5)),
    ),
    [
      ['node_processes_pids', {}, 9],
      ['container_memory_rss', { namespace: 'shop', pod: 'web', container: 'main' }, 5],
    ],
  );
});

test('a second reading goes on until the sample has a new time', async (t) => {
  const request = {
    source: 'kubelet-stats',
    request: { node: 'node1' },
    labels: { namespace: 'shop' },
    metric: 'container_memory_rss',
    samples: 2,
  };
  const reading = await probe(t, 'second-reading', request, (_, __, count) =>
    count < 3 ? summary('2030-01-01T00:00:00Z', 5) : summary('2030-01-01T00:00:12Z', 7),
  );
  t.deepEqual(
    gist(reading).map((each) => each.slice(2)),
    [[5, 7]],
  );
});

test('a second reading goes on after a turn with no answer', async (t) => {
  const request = {
    source: 'kubelet-stats',
    request: { node: 'node1' },
    labels: { namespace: 'shop' },
    metric: 'container_memory_rss',
    samples: 1,
  };
  const reading = await probe(t, 'second-reading', request, (_, response, count) =>
    count < 2 ? undefined : summary('2030-01-01T00:00:00Z', 5),
  );
  t.deepEqual(
    gist(reading).map((each) => each.slice(2)),
    [[5]],
  );
});

test('stores are told from the other parts of their charts', async (t) => {
  const named = (name, ports, more = {}) => ({ metadata: { namespace: 'monitoring', name }, spec: { ports, ...more } });
  const items = [
    named('prometheus-node-exporter', [{ port: 9100 }]),
    named('prometheus', [{ port: 80 }], { type: 'ExternalName' }),
    named('prometheus-server', [{ name: 'http', port: 80, targetPort: 9090 }]),
    named('vmselect-main', [{ name: 'http', port: 8481 }]),
    named('alertmanager-operated', [
      { name: 'tcp-mesh', port: 9094 },
      { name: 'web', port: 9093 },
    ]),
  ];
  const { stores } = await probe(t, 'monitoring-services', {}, (request) => ({
    metadata: {},
    items: queryOf(request).has('labelSelector') ? items : [],
  }));
  t.deepEqual(
    stores.map(({ keeps, address }) => [keeps, address.service, address.port, address.prefix]),
    [
      ['series', 'prometheus-server', 80, undefined],
      ['series', 'vmselect-main', 8481, '/select/0/prometheus'],
      ['alerts', 'alertmanager-operated', 9093, undefined],
    ],
  );
});

async function store(t, handler) {
  const requests = [];
  const { port } = await listen(
    t,
    http.createServer((request, response) => handler(requests[requests.push(request) - 1], response)),
  );
  return { requests, address: { url: `http://127.0.0.1:${port}` } };
}

test("a store at a URL gets none of the user's credentials, and its alerts are masked", async (t) => {
  const alert = (state, namespace) => ({
    state,
    labels: { alertname: 'Down', namespace, customer: 'ada' },
    annotations: { summary: 'password=hunter2 fails' },
  });
  const body = JSON.stringify({
    data: { alerts: [alert('firing', 'shop'), alert('pending', 'shop'), alert('firing', 'bank')] },
  });
  const { address, requests } = await store(t, text(body));
  t.deepEqual(await probe(t, 'alerts', { keeps: 'series', address, namespace: 'shop' }), {
    alerts: [{ name: 'Down', labels: { namespace: 'shop' }, summary: 'password=*** fails' }],
  });
  t.deepEqual(Object.keys(requests[0].headers).sort(), ['connection', 'host']);
});

test('a store that wants a login, or is none, says so', async (t) => {
  const asking = async (handler) =>
    probe(t, 'store-query', { address: (await store(t, handler)).address, query: 'up' });
  await t.throwsAsync(asking(text('', 401)), { message: /wants a login, and yours is never sent/ });
  await t.throwsAsync(asking(text('<html>')), { message: /does not answer as Prometheus does/ });
});

test('--prometheus refuses what is no address, and a login in one', async (t) => {
  t.like(await cli(['--prometheus', 'localhost:9090']), { status: 2 });
  const { status, stderr } = await cli(['--prometheus', 'https://ada:hunter2@prometheus.example.com']);
  t.deepEqual([status, stderr.includes('hunter2'), stderr.includes('cannot hold a login')], [2, false, true]);
});

test('the metrics API gives quantities, and a cluster without it gives nothing', async (t) => {
  const items = [
    {
      metadata: { namespace: 'shop', name: 'web' },
      timestamp: '2030-01-01T00:00:00Z',
      containers: [{ name: 'main', usage: { cpu: '250000000n', memory: '2Ki' } }],
    },
  ];
  const reading = await probe(t, 'metrics-api', { namespace: 'shop' }, () => ({ items }));
  t.deepEqual(
    gist(reading).map((each) => each[2]),
    [0.25, 2048],
  );
  t.deepEqual(await probe(t, 'metrics-api', {}, (_, response) => refuse(response, 404)), { series: [] });
});
