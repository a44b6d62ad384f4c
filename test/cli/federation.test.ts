import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import test from 'ava';
import { chooseContexts } from '../../src/app/compare/contexts.ts';
import { run } from '../../src/cli/run.ts';
import { Snapshot } from '../../src/engine/index.ts';
import { writeSnapshot } from '../../src/gather/files/write-snapshot.ts';
import { Ingress, kinds } from '../../src/k8s/kinds/index.ts';
import { Redactor } from '../../src/redact/index.ts';
import { renderTable } from '../../src/report/table.ts';
import { ingress, NGINX } from '../checks/federation/fleet.ts';
import { NOW } from '../support/diagnose.ts';

const SIZE = `${NGINX}/proxy-body-size`;
const folder = mkdtempSync(join(tmpdir(), 'doctor-federation-'));
test.after.always(() => rmSync(folder, { recursive: true }));

const sized = (size, more = {}) => ingress({}, { [SIZE]: size, ...more }, { namespace: 'shop' });

/** Serves each cluster's Ingresses under a path of its own, and writes a kubeconfig. A null cluster never answers. */
async function serve(t, clusters, beforeAnswer?) {
  const server = createServer(async (request, response) => {
    const [, context, ...path] = new URL(request.url, 'http://localhost').pathname.split('/');
    if (!clusters[context]) return;
    await beforeAnswer?.(context);
    const isServed = path.includes('shop') && ['ingresses', 'services'].includes(path.at(-1));
    const items = path.at(-1) === 'ingresses' ? [clusters[context]].flat() : [];
    response.writeHead(isServed ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(isServed ? { metadata: {}, items } : { kind: 'Status', code: 404 }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => server.close().closeAllConnections());
  const { port } = server.address();
  const names = Object.keys(clusters);
  const kubeconfig = join(folder, `${port}.json`);
  const config = {
    'current-context': names[0],
    clusters: names.map((name) => ({ name, cluster: { server: `http://127.0.0.1:${port}/${name}` } })),
    contexts: names.map((name, index) => ({ name, context: { cluster: name, namespace: index ? 'other' : 'shop' } })),
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  return kubeconfig;
}

async function federation(args: string, kubeconfig = join(folder, 'none')) {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const env = { KUBECONFIG: kubeconfig, HOME: folder, COLUMNS: '80' };
  const terminal = { stdin: Readable.from([]), stdout, stderr, env, signal: new AbortController().signal };
  const status = await run(['federation', ...args.split(' ').filter(Boolean)], terminal);
  return { status, stdout: await text(stdout.end()), stderr: await text(stderr.end()) };
}

const three = { east: sized('50m'), west: sized('50m'), south: sized('5m') };

test("every context is compared in the current one's namespace, and a warning fails only if asked to", async (t) => {
  const kubeconfig = await serve(t, three);
  const { status, stdout } = await federation('', kubeconfig);
  t.is(status, 0);
  t.regex(stdout, /Contexts +east, west, south\n[^]* east +west +south\n.*proxy-body-size +50m +50m +5m\n/);
  t.regex(stdout, /kubectl --context south -n shop annotate ingress web --overwrite \S+=50m\n/);
  t.regex(
    stdout,
    /Verify +kubectl doctor federation ingress\/web -n shop --fail-on warning --contexts east,west,south\n/,
  );
  t.is((await federation('ing/web --fail-on warning', kubeconfig)).status, 1);
  const quiet = await federation('--fail-on warning --ignore-key *size --show-ignored', kubeconfig);
  t.is(quiet.status, 0);
  t.regex(quiet.stdout, /\nIgnored\n +Ingress shop\/web: \S+size: matches/);
});

test('commands carry --kubeconfig where the run did', async (t) => {
  const kubeconfig = await serve(t, three);
  const { stdout } = await federation(`--kubeconfig ${kubeconfig}`);
  t.true(stdout.includes(`kubectl --kubeconfig ${kubeconfig} --context south`));
});

test('twelve contexts are read at once, and their report fits 80 columns', async (t) => {
  const names = Array.from({ length: 12 }, (_, index) => `prod-cluster-${index + 1}`);
  const snippet = (code) => ({ [`${NGINX}/server-snippet`]: `location /private {\n  return ${code};\n}\n` });
  const clusters = Object.fromEntries(
    names.map((name, index) => [name, sized('1m', snippet(index === 7 ? 200 : 403))]),
  );
  // No context gets an answer until all have asked.
  const waiting = new Set(names);
  let open;
  const gate = new Promise((resolve) => (open = resolve));
  const kubeconfig = await serve(t, clusters, async (context) => {
    if (waiting.delete(context) && waiting.size === 0) open();
    await gate;
  });
  const { status, stdout } = await federation('--contexts prod-*', kubeconfig);
  t.is(status, 0);
  t.regex(stdout, /\n {4}prod-cluster-8 +location \/private \{\n +return 200;\n/);
  t.is(stdout.match(/return 403;\n/g).length, 1);
  const tooLong = stdout.split('\n').filter((line) => line.length > 80 && !line.includes('kubectl '));
  t.deepEqual(tooLong, []);

  const unasked = await federation('', kubeconfig);
  t.is(unasked.status, 2);
  t.regex(unasked.stderr, /12 clusters[^]*--contexts[^]*prod-cluster-12/);
});

test('a context that never answers is skipped, and exits 3 only if it was named', async (t) => {
  const kubeconfig = await serve(t, { ...three, north: null });
  const [named, unnamed] = await Promise.all(
    ['--contexts {east,west},north', ''].map((args) => federation(`${args} --request-timeout 3s -o json`, kubeconfig)),
  );
  t.deepEqual([named.status, unnamed.status], [3, 0]);
  t.like(JSON.parse(named.stdout), { skipped: [{ what: 'Context north' }] });
  t.deepEqual(JSON.parse(named.stdout).findings, []);
});

for (const [args, error] of [
  ['--contexts east,wset', /No context is named "wset"\nDid you mean west\?/],
  ['--contexts east,prod-*', /No context matches "prod-\*"\nThere are: east, west, south/],
  ['--contexts ,', /names no context/],
  ['--contexts east', /Only east could be read/],
  ['--baseline soth', /Did you mean south\?/],
  ['--token abc', /--token is for one cluster/],
  ['wbe', /There is no Ingress or Service "wbe" in namespace shop.*\nDid you mean web\?/],
  ['svc/web', /There is no Service "web"/],
  ['deploy/web --kinds all', /--kinds cannot be used with TYPE\/NAME/],
  ['web -l a=b', /-l cannot be used with a name/],
] as const) {
  test(`exit 2: ${args}`, async (t) => {
    const { status, stderr } = await federation(args, await serve(t, three));
    t.is(status, 2);
    t.regex(stderr, error);
  });
}

test('files stand in for contexts', async (t) => {
  const flags = [];
  for (const [context, object] of Object.entries(three)) {
    const snapshot = new Snapshot({ origin: 'cluster', context, namespace: 'shop', takenAt: NOW }, new Redactor());
    snapshot.addRead({ kind: Ingress.id, query: { namespace: 'shop' } }, [Ingress.reduce(object, snapshot.redactor)]);
    const file = join(folder, `saved-${flags.length}.jsonl`);
    await writeSnapshot({ snapshot, kinds }, file);
    flags.push(`-f ${file}`);
  }
  const { status, stdout, stderr } = await federation(flags.join(' '));
  t.is(status, 0);
  t.is(stderr, '');
  t.regex(stdout, /kubectl --context south -n shop annotate/);
  const mistyped = await federation(`${flags.join(' ')} --context east`);
  t.is(mistyped.stdout, stdout);
  t.regex(mistyped.stderr, /--context does not choose among files.*--contexts/);
  t.regex((await federation(`${flags[0]} ${flags[0]}`)).stderr, /is given twice/);
});

const known = (name, server, more = {}) => ({ name, server, current: false, mayPrompt: false, ...more });

test('unasked, each server is read once, through the current context if that reaches it', (t) => {
  const contexts = [
    known('a', 'https://one'),
    known('b', 'https://one:443/', { current: true }),
    known('c', 'https://two'),
  ];
  t.like(chooseContexts(contexts, [], undefined), [{ context: 'b' }, { context: 'c' }]);
});

test('a login that may prompt runs only for a context that was asked for', (t) => {
  const contexts = [known('a', 'https://one'), known('arn:aws:eks:cluster/b', 'https://two', { mayPrompt: true })];
  const refused = (patterns) => chooseContexts(contexts, patterns, undefined).map(({ refusal }) => Boolean(refusal));
  t.deepEqual(refused([]), [false, true]);
  t.deepEqual(refused(['a', 'arn*b']), [false, false]);
});

test('a table keeps its width with long names and values, and cluster text cannot drive the terminal', (t) => {
  const name = (suffix) => `arn:aws:eks:us-east-1:111122223333:cluster/production-${suffix}`;
  const table = { columns: ['', name('a'), name('b')], rows: [['key', 'x'.repeat(200), '\u001b[2J世界']] };
  const lines = renderTable(table, 78);
  t.true(lines.every((line) => line.length <= 78 && !line.includes('\u001b')));
  t.is(lines.join('').match(/x/g).length, 200);
});
