import { PassThrough, Readable } from 'node:stream';
import test from 'ava';
import { run } from '../../src/cli/run.ts';
import { eventually } from '../lab/process.ts';
import { barePod, readyNode, refuse, WatchableApi } from '../support/watchable-api.ts';

const unpulled = (name) => barePod(name, 'ImagePullBackOff');
const until = (condition) => eventually(condition, { every: 0.05 });

function deployment(status, generation = 1) {
  const template = { metadata: { labels: { app: 'none' } }, spec: { containers: [{ name: 'main' }] } };
  return {
    kind: 'Deployment',
    metadata: { name: 'web', namespace: 'shop', generation, creationTimestamp: '2020-01-01T00:00:00Z' },
    spec: { replicas: 1, selector: { matchLabels: { app: 'none' } }, template },
    status: { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, ...status },
  };
}

async function cluster(t, objects = [], context = 'prod') {
  const api = await new WatchableApi().start(context);
  t.teardown(() => api.stop());
  api.put(readyNode, ...objects);
  return api;
}

function start(t, args: string, ...apis: WatchableApi[]) {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const interruption = new AbortController();
  const env = { KUBECONFIG: apis.map((api) => api.kubeconfig).join(':') || '/nowhere', HOME: '/nowhere' };
  const ended = run(`${args} --request-timeout 5m`.split(' '), {
    stdin: Readable.from([]),
    stdout,
    stderr,
    env,
    signal: interruption.signal,
  });
  const doctor = {
    stdout: '',
    stderr: '',
    ended,
    interrupt: () => (interruption.abort(), ended),
    says: (pattern) => until(() => pattern.test(doctor.stderr)),
    prints: (pattern) => until(() => pattern.test(doctor.stdout)),
    /** The JSON lines so far, as "+ ID NAME". */
    get changes() {
      const lines = doctor.stdout.split('\n').slice(0, -1);
      return lines
        .map((line) => JSON.parse(line))
        .map(({ change, finding }) => `${change === 'appeared' ? '+' : '-'} ${finding.id} ${finding.object.name}`);
    },
    reaches: (length) => until(() => doctor.changes.length >= length),
  };
  stdout.on('data', (text) => (doctor.stdout += text));
  stderr.on('data', (text) => (doctor.stderr += text));
  t.teardown(doctor.interrupt);
  return doctor;
}

test('flags that do not go together are refused before a cluster is needed', async (t) => {
  for (const [args, message] of [
    ['--watch --wait 1m', '--watch and --wait cannot be used together'],
    ['svc --watch -o yaml', '--watch has no yaml output'],
    ['--watch -f shop.yaml', '--watch cannot be used with -f'],
    ['federation --wait 1m -f a.yaml -f b.yaml', '--wait cannot be used with -f'],
    ['--stable 1m', '--stable needs --wait'],
    ['explain --watch', '--watch cannot be used with explain'],
    ['snapshot shop.snapshot --wait 1m', '--wait cannot be used with snapshot'],
  ]) {
    const doctor = start(t, args);
    t.is(await doctor.ended, 2, args);
    await doctor.says(/\n/);
    t.true(doctor.stderr.startsWith(`error: ${message}`), doctor.stderr);
  }
});

test('a watch prints a finding in full, clears it in one line, and ends quietly', async (t) => {
  const api = await cluster(t, [unpulled('web')]);
  const doctor = start(t, '--watch', api);
  await doctor.prints(/^\+ \d\d:\d\d:\d\d ✖ Pod shop\/web: [^]*Evidence[^]*explain workload-image-not-pulled\n\n$/);
  api.put(barePod('web'));
  await doctor.prints(/\n- \d\d:\d\d:\d\d cleared Pod shop\/web: .*\n$/);
  t.is(await doctor.interrupt(), 130);
  t.notRegex(doctor.stderr, /error:/);
  await until(() => api.watches.size === 0);
});

test('nothing is listed twice, and a single object is watched by its name', async (t) => {
  const api = await cluster(t, [unpulled('web')]);
  const doctor = start(t, 'pod web --watch -o json', api);
  await doctor.reaches(1);
  for (const [index, pod] of [barePod('web'), unpulled('web'), barePod('web')].entries()) {
    api.put(pod);
    await doctor.reaches(index + 2);
  }
  const lists = api.asked
    .filter(({ verb, url }) => verb === 'list' && !url.pathname.includes('/metrics.k8s.io/'))
    .map(({ url }) => url.href);
  t.deepEqual(lists, [...new Set(lists)]);
  t.true([...api.watches.values()].some(({ url }) => url.searchParams.get('fieldSelector') === 'metadata.name=web'));
  t.deepEqual(Object.keys(JSON.parse(doctor.stdout.split('\n')[0])), ['schemaVersion', 'time', 'change', 'finding']);
});

test('it says nothing until the first lists are complete', async (t) => {
  const api = await cluster(t, [unpulled('web')]);
  let release;
  api.intercept = ({ verb, resource }, response) =>
    verb === 'list' && resource === 'services' && (release = () => response.end('{"metadata":{},"items":[]}'));
  const doctor = start(t, '--watch -o json', api);
  await until(() => release && api.count('watch', 'pods') > 0);
  t.is(doctor.stdout + doctor.stderr, '');
  api.intercept = () => false;
  release();
  await doctor.reaches(1);
});

test('a named object is waited for, and its going is said', async (t) => {
  const api = await cluster(t);
  const doctor = start(t, 'pod web --watch -o json', api);
  await doctor.says(/Pod shop\/web does not exist; waiting for it/);
  api.put(unpulled('web'));
  await doctor.reaches(1);
  api.remove(unpulled('web'));
  await doctor.says(/Found Pod shop\/web[^]*does not exist/);
  await doctor.reaches(2);
  t.deepEqual(doctor.changes, ['+ workload-image-not-pulled web', '- workload-image-not-pulled web']);
});

test('while blind it says so and clears nothing; after a 410 it catches up', async (t) => {
  const api = await cluster(t, [unpulled('old'), unpulled('kept')]);
  const doctor = start(t, '--watch -o json', api);
  await doctor.reaches(2);
  api.intercept = (_asked, response) => refuse(response, 503, 'restarting');
  api.cut();
  api.remove(unpulled('old'));
  api.put(unpulled('new'));
  await doctor.says(/Blind for now/);
  t.is(doctor.changes.length, 2);
  api.intercept = () => false;
  await doctor.reaches(4);
  t.deepEqual(doctor.changes.slice(2).sort(), ['+ workload-image-not-pulled new', '- workload-image-not-pulled old']);
  t.regex(doctor.stderr, /Watching again/);
});

test('without the right to watch, it says so and reads again', async (t) => {
  const api = await cluster(t, [barePod('web')]);
  api.intercept = ({ verb }, response) => verb === 'watch' && refuse(response, 403);
  const doctor = start(t, 'pod --watch -o json', api);
  await doctor.says(/late in Pods in shop: needs watch on pods/);
  api.put(unpulled('web'));
  await doctor.reaches(1);
  t.deepEqual(doctor.changes, ['+ workload-image-not-pulled web']);
});

test('federation follows every context, and clears nothing while one is out of sight', async (t) => {
  const service = (port) => ({
    kind: 'Service',
    metadata: { name: 'web', namespace: 'shop' },
    spec: { ports: [{ port }] },
  });
  const apis = await Promise.all(['east', 'west', 'south'].map((name) => cluster(t, [service(80)], name)));
  const south = apis[2];
  const doctor = start(t, 'federation --watch -o json', ...apis);
  await doctor.says(/Watching .* across 3 contexts/);
  south.put(service(81));
  await doctor.reaches(1);
  south.intercept = (_asked, response) => refuse(response, 503);
  south.cut();
  await doctor.says(/nothing will clear: south: /);
  t.false(doctor.changes.some((change) => change.startsWith('-')));
  south.put(service(80));
  south.intercept = () => false;
  await until(() => doctor.changes.some((change) => change.startsWith('-')));
  t.is(doctor.changes.at(-1), doctor.changes[0].replace('+', '-'));
});

test('--wait says what it waits for, and ends with 0 once that is over', async (t) => {
  const api = await cluster(t, [deployment({}, 2)]);
  const doctor = start(t, '--wait 5m --grace 0s --fail-on never --ignore workload-incomplete -o json', api);
  await doctor.says(/Waiting: Deployment shop\/web: Its controller has not acted/);
  api.put(deployment({ observedGeneration: 2 }, 2));
  t.is(await doctor.ended, 0);
  t.regex(doctor.stderr, /must hold for 5s\n.*All has been well for 5s, though no request was seen in any log\n$/);
  t.deepEqual(JSON.parse(doctor.stdout).findings, []);
});

test('--wait prints the report and ends with 1 when time runs out', async (t) => {
  const api = await cluster(t, [unpulled('web')]);
  const doctor = start(t, '--wait 1s -o json', api);
  t.is(await doctor.ended, 1);
  t.is(JSON.parse(doctor.stdout).findings[0].id, 'workload-image-not-pulled');
  t.is(await start(t, 'pod absent --wait 1s', api).ended, 1);
  t.is(await start(t, '--wait 0s --ignore workload-image-not-pulled', api).ended, 0);
});

test('--wait ends with 3 where pods or rollouts cannot be read', async (t) => {
  for (const hidden of ['pods', 'deployments']) {
    const api = await cluster(t);
    api.intercept = ({ resource }, response) => resource === hidden && refuse(response, 403);
    const doctor = start(t, '--wait 1s', api);
    t.is(await doctor.ended, 3);
    t.regex(doctor.stderr, new RegExp(`Gave up after 1s: .*needs list on ${hidden}`));
  }
});

test('--wait does not pass on the word of watches that have gone deaf', async (t) => {
  const api = await cluster(t, [barePod('web')]);
  api.intercept = ({ verb }, response) => verb === 'watch' && (response.flushHeaders(), true);
  const doctor = start(t, '--wait 1s', api);
  await doctor.says(/must hold/);
  api.put(unpulled('web'));
  t.is(await doctor.ended, 1);
});

test('--wait does not pass on a namespace or a selector that matches nothing', async (t) => {
  const api = await cluster(t, [barePod('web')]);
  api.put({ kind: 'Namespace', metadata: { name: 'empty' } });
  for (const [args, why] of [
    ['-n shpo', /Gave up after 1s: Namespace shpo does not exist \(did you mean shop\?\)/],
    ['-n empty', /Gave up after 1s: nothing matches/],
    ['-l app=wbe', /Gave up after 1s: nothing matches/],
  ]) {
    const doctor = start(t, `--wait 1s -o json ${args}`, api);
    t.is(await doctor.ended, 1, args);
    await Promise.all([doctor.says(why), doctor.prints(/"inconclusive": true/)]);
  }
  const doctor = start(t, '--wait 5m --stable 1s -l app=api', api);
  await doctor.says(/Waiting: nothing matches/);
  api.put(barePod('api'));
  t.is(await doctor.ended, 0);
});

test('--stable starts anew after a fault, and after a restart that no diagnosis saw happen', async (t) => {
  const api = await cluster(t, [barePod('web')]);
  const doctor = start(t, '--wait 5m --stable 2h', api);
  await doctor.says(/must hold for 2h\n$/);
  api.put(unpulled('web'));
  await doctor.says(/Waiting: Pod shop\/web: .*\n$/);
  api.put(barePod('web'));
  await doctor.says(/must hold for 2h\n$/);
  api.put(barePod('web', undefined, { restartCount: 1 }));
  await doctor.says(/Waiting: Pod shop\/web has just restarted\n.*must hold for 2h\n$/);
  t.is(await doctor.interrupt(), 130);
});

test('--stable fails the gate where a fault comes after the time to wait', async (t) => {
  const api = await cluster(t, [barePod('web')]);
  const doctor = start(t, '--wait 0s --stable 2h', api);
  await doctor.says(/must hold for 2h/);
  api.put(unpulled('web'));
  t.is(await doctor.ended, 1);
});

for (const [how, close] of Object.entries({
  ends: (response) => response.end(),
  cuts: (response) => response.write('\n', () => response.destroy()),
})) {
  test(`where a proxy ${how} each watch at once, it says that it is behind and lists instead`, async (t) => {
    const api = await cluster(t, [barePod('web')]);
    api.intercept = ({ verb }, response) => verb === 'watch' && (close(response), true);
    const doctor = start(t, 'pod --watch -o json', api);
    await doctor.says(/Behind: .*Pods in shop.*: each watch is closed at once/);
    const watches = api.count('watch', 'pods');
    api.put(unpulled('web'));
    await doctor.reaches(1);
    t.deepEqual(doctor.changes, ['+ workload-image-not-pulled web']);
    t.is(api.count('watch', 'pods'), watches);
  });
}

test('--wait does not pass on what it read before the lists began to fail', async (t) => {
  const api = await cluster(t, [barePod('web')]);
  api.intercept = ({ verb }, response) => verb === 'watch' && response.end();
  const doctor = start(t, '--wait 1s', api);
  await doctor.says(/must hold/);
  api.intercept = ({ verb }, response) => (verb === 'watch' ? response.end() : refuse(response, 400));
  t.is(await doctor.ended, 3);
});
