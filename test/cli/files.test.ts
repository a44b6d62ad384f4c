import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { cli, clock, examine, folderOf, kubectlGet, MANIFESTS, WRONG_SELECTOR } from '../gather/files/support.ts';
import { deployment, service } from '../support/network.ts';

test('a wrong selector in manifests is fixed in its template, and verified on the same input', async (t) => {
  const { status, findings } = await examine(WRONG_SELECTOR);
  t.is(status, 1);
  t.like(findings, [{ id: 'service-selector-matches-nothing' }]);
  t.deepEqual(findings[0].fixes[0].commands, []);
  t.regex(findings[0].fixes[0].steps[0], /shop\/templates\/service\.yaml.*app=web/);
  t.deepEqual(findings[0].verify, ['kubectl', 'doctor', 'svc', 'web', '-n', 'default', '-f', '-']);
});

test('a wrong port in a file is named by its line, and its Verify command shows it again', async (t) => {
  const wrong = MANIFESTS.replace('targetPort: http', 'targetPort: htpp').replaceAll(/# Source.*/g, '');
  const { findings } = await examine('', '-f', join(folderOf({ 'web.yaml': wrong }), 'web.yaml'));
  t.like(findings, [{ id: 'service-port-name-missing' }]);
  t.regex(findings[0].fixes[0].steps[0], /web\.yaml, line 20/);
  t.deepEqual((await examine('', ...findings[0].verify.slice(2))).findings, findings);
});

test('sound manifests get one line on what they lack, and none on probes, events or logs', async (t) => {
  const { status, stdout } = await cli(['-f', '-'], MANIFESTS);
  t.is(status, 0);
  t.is(stdout.match(/^Skipped/gm).length, 1);
  t.notRegex(stdout, /probe|event|log|could not be read|in part|Workloads/i);
});

test("a chart's test pod is not taken for one of its Service's pods", async (t) => {
  const pod = `---
apiVersion: v1
kind: Pod
metadata: {name: check, labels: {app: wbe}, annotations: {helm.sh/hook: test}}
spec: {containers: [{name: wget, ports: [{name: http, containerPort: 80}]}]}
`;
  t.is((await examine(WRONG_SELECTOR + pod)).status, 1);
  t.is((await examine(WRONG_SELECTOR + pod.replace('helm.sh/hook', 'note'))).status, 0);
});

test('the status is 3 only where the input holds nothing of what was asked', async (t) => {
  const withoutPods = kubectlGet(service('web'), deployment('web')[0]);
  const status = async (input, ...args) => (await cli([...args, '-f', '-'], input)).status;
  t.is(await status(withoutPods), 0);
  t.is(await status(withoutPods, 'ingress'), 3);
  t.is(await status(withoutPods, '-n', 'bank'), 3);
  t.is(await status(MANIFESTS, 'svc', 'other'), 3);
  t.is(await status(MANIFESTS.split('---')[0], 'svc'), 3);
  t.is(await status(MANIFESTS.split('---')[0]), 0);
});

test('a name needs no -n, unless several namespaces hold it', async (t) => {
  const input = kubectlGet(service('web'), service('api'), service('api', {}, { namespace: 'bank' }));
  t.is((await examine(input, 'svc', 'web')).title, 'Service shop/web');
  t.regex((await cli(['svc', 'api', '-f', '-'], input)).stderr, /"api" in bank and shop\nChoose one with -n/);
});

const broken = kubectlGet(deployment('web'), deployment('db'), service('web', { selector: { app: 'wbe' } })) + clock;

test('a snapshot of a dump gives the same report, from a file or through a pipe', async (t) => {
  const file = join(folderOf(), 'shop.snapshot');
  const saved = await cli(['snapshot', file, '-f', '-'], broken);
  t.regex(saved.stdout, /^Saved 7 objects to .*: 1 error[^]*Read it with: kubectl doctor -f \S+shop.snapshot\n$/);
  t.is(saved.status, 0);
  t.deepEqual(await examine('', '-f', file), await examine(broken));
  t.is((await cli(['snapshot', '-', '-f', '-'], broken)).stdout, readFileSync(file, 'utf8'));
});

test('a snapshot never replaces its own input', async (t) => {
  const file = join(folderOf({ 'all.yaml': broken }), 'all.yaml');
  t.is((await cli(['snapshot', file, '-f', file])).status, 2);
  t.is(readFileSync(file, 'utf8'), broken);
});
