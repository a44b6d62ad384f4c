import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import Ajv from 'ajv';
import test from 'ava';
import { parse } from 'yaml';
import { cli, demo, root } from '../support/cli.ts';

const recordings = `${root}/test/recordings`;
const validate = new Ajv().compile(JSON.parse(readFileSync(`${root}/schema/report.schema.json`, 'utf8')));
const labels = (stdout) => JSON.parse(stdout).findings.map(({ id, object }) => `${id} ${object.name}`);

test('the text report of a Service shows its path, then the finding', async (t) => {
  const { status, stdout, stderr } = await cli(['svc', 'web', '-f', demo], { COLUMNS: '80' });
  t.deepEqual([status, stderr], [1, '']);
  t.is(stdout.replace(/web-\w+-\w+/g, 'web-POD'), readFileSync(`${recordings}/svc-web.txt`, 'utf8'));
});

test('JSON fits its schema, and YAML says the same', async (t) => {
  const [json, yaml] = await Promise.all([cli(['-f', demo, '-ojson']), cli(['-f', demo, '--output=yaml'])]);
  t.true(validate(JSON.parse(json.stdout)), JSON.stringify(validate.errors));
  t.deepEqual(parse(yaml.stdout), JSON.parse(json.stdout));
});

test('the exit status is the same in every format', async (t) => {
  const runs = await Promise.all(['markdown', 'junit'].map((format) => cli(['-f', demo, '-o', format])));
  t.deepEqual(
    runs.map(({ status }) => status),
    [1, 1],
  );
  t.regex(runs[0].stdout, /^## Everything in shop[^]*```sh\nkubectl --context demo -n shop patch/);
  t.regex(runs[1].stdout, /<testsuite .*failures="2"/);
});

test('--fail-on and --ignore decide the exit status', async (t) => {
  const ignoring = ['svc', 'web', '-f', demo, '--ignore', 'service-target-port-closed:shop/w*'];
  const [never, ignored, healthy] = await Promise.all([
    cli(['-f', demo, '--fail-on', 'never']),
    cli(ignoring),
    cli(['services', 'cart', '-f', demo, '--fail-on', 'warning']),
  ]);
  t.deepEqual([never.status, ignored.status, healthy.status], [0, 0, 0]);
  t.regex(ignored.stdout, /0 errors, 0 warnings, 1 ignored\n$/);
});

test('colour is only for those who want it', async (t) => {
  const isColoured = async (env) => (await cli(['-f', demo], env)).stdout.includes('\u001b[');
  t.deepEqual(await Promise.all([{}, { FORCE_COLOR: '1' }, { FORCE_COLOR: '1', NO_COLOR: '1' }].map(isColoured)), [
    false,
    true,
    false,
  ]);
});

test('printed commands carry --kubeconfig where the run did, and never a token', async (t) => {
  const { stdout } = await cli(['-f', demo, '--kubeconfig', '/etc/ours', '--token', 'hush']);
  t.regex(stdout, /kubectl --kubeconfig \/etc\/ours --context demo -n shop patch/);
  t.notRegex(stdout, /hush/);
});

test('a closed pipe ends it quietly', async (t) => {
  const child = spawn(process.execPath, [`${root}/bin/kubectl-doctor.js`, 'explain']);
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  t.deepEqual([status, stderr], [0, '']);
});

// Each was saved by the release that brought its format, and must never be recorded again.
for (const file of readdirSync(recordings).filter((name) => /^format-\d+\.snapshot$/.test(name))) {
  test(`${file} still opens, whole`, async (t) => {
    const { stdout } = await cli(['-f', `${recordings}/${file}`, '-o', 'json']);
    t.deepEqual(labels(stdout), ['service-target-port-closed web', 'workload-config-missing orders']);
  });
}

test('an outage in which every pod is Ready shows in `pod` and in `changes -l`', async (t) => {
  const orders = ['-l', 'app=api', '-f', demo.replace('shop.', 'orders.')];
  t.like(await cli(['pod', ...orders]), { status: 1 });
  t.regex((await cli(['changes', ...orders])).stdout, /PGHOST: orders-db → order-db/);
});

test('JUnit has a skipped case for what was not tested or is ignored', async (t) => {
  const { stdout } = await cli(['-f', demo, '-o', 'junit', '--ignore', 'workload-config-missing']);
  t.regex(stdout, /name="Calls"><skipped message="not tested/);
  t.regex(stdout, /name="1 finding"><skipped message="ignored"/);
});
