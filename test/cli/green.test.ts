import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'ava';
import { cli } from '../support/cli.ts';
import { barePod, readyNode, refuse, WatchableApi } from '../support/watchable-api.ts';

const namespace = (name) => ({ kind: 'Namespace', metadata: { name } });

async function cluster(t, ...objects) {
  const api = await new WatchableApi().start();
  t.teardown(() => api.stop());
  api.put(readyNode, ...objects);
  const doctor = (args) => cli([...args.split(' '), '--request-timeout', '5m'], { KUBECONFIG: api.kubeconfig });
  return { api, doctor };
}

function scratchFile(t) {
  const folder = mkdtempSync(join(tmpdir(), 'doctor-'));
  t.teardown(() => rmSync(folder, { recursive: true }));
  return join(folder, 'saved');
}

test('a namespace that does not exist is an error that names the near ones', async (t) => {
  const { doctor } = await cluster(t, namespace('shop2'), namespace('billing'));
  for (const args of ['-o junit', 'svc', 'pod web', 'helm']) {
    t.deepEqual(await doctor(`${args} -n shop1`), {
      status: 2,
      stdout: '',
      stderr: 'error: There is no Namespace "shop1" on prod\nDid you mean shop or shop2?\n',
    });
  }
  t.regex((await doctor('-n other')).stderr, /kubectl get namespaces/);
});

test('an empty namespace is well, and neither a node nor an install needs one', async (t) => {
  const { doctor } = await cluster(t);
  t.is((await doctor('-n shop')).status, 0);
  t.is((await doctor('node/node1 -n other')).status, 0);
  t.not((await doctor('preflight -n other')).status, 2);
});

test('a namespace is asked for only where it seems empty, and the report says where that is forbidden', async (t) => {
  const { api, doctor } = await cluster(t, barePod('web'));
  api.intercept = ({ resource }, response) => resource === 'namespaces' && refuse(response, 403);
  t.notRegex((await doctor('pod web')).stdout, /Whether namespace/);
  const { status, stdout } = await doctor('-n other');
  t.is(status, 0);
  t.regex(stdout, /whether namespace other exists/);
});

test('a snapshot says nothing of a namespace that it does not hold', async (t) => {
  const { doctor } = await cluster(t, barePod('web'));
  const file = scratchFile(t);
  await doctor(`snapshot ${file} -A`);
  t.is((await doctor(`-f ${file} -n shop`)).status, 0);
  t.true([2, 3].includes((await doctor(`-f ${file} -n shpo`)).status));
});

test('a sweep that cannot read the workloads or the Services is inconclusive', async (t) => {
  const { api, doctor } = await cluster(t, barePod('web'));
  for (const [hidden, code, expected] of [
    [/^services$/, 500, 3],
    [/^deployments$/, 403, 3],
    [/^(?!pods|events)/, 403, 3],
    [/^(secrets|nodes)$/, 403, 0],
  ]) {
    api.intercept = ({ resource = '' }, response) => hidden.test(resource) && refuse(response, code);
    const { status, stdout } = await doctor('-o json');
    t.is(status, expected, String(hidden));
    t.is(JSON.parse(stdout).inconclusive === true, expected === 3);
  }
});

test('a snapshot opens with the grace that it was saved with, unless another is given', async (t) => {
  const silent = { type: 'Ready', status: 'Unknown', lastTransitionTime: '2020-01-01T00:00:00Z' };
  const { doctor } = await cluster(t, { ...readyNode, status: { conditions: [silent] } });
  const file = scratchFile(t);
  await doctor(`snapshot ${file} -A --grace 900000h`);
  t.is((await doctor(`-f ${file}`)).status, 0);
  t.is((await doctor(`-f ${file} --grace 1m`)).status, 1);
});

test("a crash's cause is read though the lines before it are megabytes long", async (t) => {
  const exit = { exitCode: 1, startedAt: new Date().toISOString(), finishedAt: new Date().toISOString() };
  const pod = barePod('web', 'CrashLoopBackOff', { restartCount: 5, lastState: { terminated: exit } });
  const { api, doctor } = await cluster(t, pod);
  const log = `${`${'filler '.repeat(3000)}\n`.repeat(199)}FATAL: the ledger is locked\n`;
  api.intercept = ({ verb, url }, response) =>
    verb === 'log' && response.end(log.slice(0, Number(url.searchParams.get('limitBytes') ?? Infinity)));
  t.regex((await doctor('pod web')).stdout, /the ledger is locked/);
});
