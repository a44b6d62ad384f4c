import test from 'ava';
import { refuse } from '../kube/helpers/servers.ts';
import { faultProxy } from '../lab/fault-proxy.ts';
import { app, customResourceDefinition, eventually, object, openStage, startDoctor } from '../lab/index.ts';
import { rolesFor, userWith } from '../lab/users.ts';

function gate(t, s, args: string) {
  const doctor = startDoctor(`${args} -n ${s.namespace}`, { env: { KUBECONFIG: s.kubeconfig } });
  t.teardown(() => (doctor.child.kill('SIGINT'), doctor.ended));
  return { ...doctor, says: (pattern: RegExp) => eventually(() => pattern.test(doctor.output.stderr)) };
}

async function through(t, s, fault, args: string) {
  const { token } = await userWith(s, rolesFor('--probe deep'));
  return s.doctor(args, { env: { KUBECONFIG: await faultProxy(t, s.cluster, token, fault) } });
}

const touch = (s, name) =>
  eventually(async () => (await s.exec((await s.pods(name))[0].metadata.name, ': > /tmp/go')).status === 0);
const UNTIL_GO = 'until [ -e /tmp/go ]; do sleep 0.2; done';

test('logs that cannot be read earn no tick and hold the gate, and a busy server is asked again', async (t) => {
  const s = await openStage(t);
  await s.apply(app('web', { run: 'echo started; exec sleep 3600' }));
  await s.rollout('deploy/web');
  await eventually(async () => /started/.test(await s.kubectl('logs deploy/web')));
  const onLogs =
    (code, times) =>
    ({ resource, attempt, response, forward }) =>
      resource === 'pods/log' && attempt <= times ? refuse(response, code) : forward();
  const calls = async (fault) =>
    (await through(t, s, fault, '')).report.path.find(({ label }) => label === 'Calls').status;
  t.deepEqual(
    [await calls(onLogs(404, Infinity)), await calls(onLogs(503, 1)), await calls(onLogs(429, 1))],
    ['untested', 'ok', 'ok'],
  );
  t.is((await through(t, s, onLogs(500, Infinity), 'deploy/web --wait 1s')).status, 3);
});

test("ages are counted by the API server's clock", async (t) => {
  const s = await openStage(t);
  await s.apply(app('web', { pod: { nodeSelector: { disk: 'none' } } }));
  await eventually(() => s.event('FailedScheduling'));
  const ahead = ({ response, forward }) =>
    forward((answer) =>
      answer.pipe(
        response.writeHead(answer.statusCode, {
          ...answer.headers,
          date: new Date(Date.now() + 7_200_000).toUTCString(),
        }),
      ),
    );
  t.is((await s.doctor('deploy/web --grace 1h')).status, 0);
  t.is((await through(t, s, ahead, 'deploy/web --grace 1h')).status, 1);
});

test('the gate waits for a Job that it was asked about', async (t) => {
  const s = await openStage(t);
  await s.apply(app('migrate', { kind: 'Job', run: UNTIL_GO }));
  const doctor = gate(t, s, 'job/migrate --wait 3m');
  await doctor.says(/Job \S+ has not completed/);
  await touch(s, 'migrate').catch(() => undefined);
  t.is((await doctor.ended).status, 0);
  t.true(await s.ready('job/migrate'));
});

test("the gate waits until a custom resource's controller has seen its new generation", async (t) => {
  const s = await openStage(t);
  const status = (observedGeneration) => ({ observedGeneration, conditions: [{ type: 'Ready', status: 'True' }] });
  await s.apply(customResourceDefinition('gate.example.com/v1', 'Turnstile', 'turnstiles'));
  // Later tests expect an untouched cluster.
  s.defer(() => s.kubectl('delete crd turnstiles.gate.example.com'));
  await eventually(() =>
    s
      .apply(object('gate.example.com/v1', 'Turnstile', 'main', { spec: { size: 1 }, status: status(1) }))
      .then(() => true),
  );
  await s.patch('turnstile/main', { spec: { size: 2 } });
  const doctor = gate(t, s, '--wait 3m');
  await doctor.says(/generation 2/);
  await s.setStatus('turnstile/main', status(2));
  t.is((await doctor.ended).status, 0);
});

test('the gate waits out a failing call that has only just begun', async (t) => {
  const s = await openStage(t);
  const run = `${UNTIL_GO}; while :; do echo "ERROR dial tcp: lookup ordrs: no such host"; sleep 5; done`;
  await s.apply(app('api', { run, container: { env: [{ name: 'DB_HOST', value: 'ordrs' }] } }));
  await s.rollout('deploy/api');
  await touch(s, 'api');
  await eventually(async () => /no such host/.test(await s.kubectl('logs deploy/api')));
  t.is((await gate(t, s, '--wait 20s').ended).status, 1);
});

test("a CronJob's pods do not start --stable anew", async (t) => {
  const s = await openStage(t);
  const { spec } = app('tick', {
    kind: 'Job',
    run: 'true',
    pod: { initContainers: [{ ...app('x').spec.template.spec.containers[0], name: 'slow', command: ['sleep', '40'] }] },
  });
  await s.apply(
    app('web'),
    object('batch/v1', 'CronJob', 'tick', { spec: { schedule: '0 0 1 1 *', jobTemplate: { spec } } }),
  );
  await s.rollout('deploy/web');
  await s.kubectl('create job tick-1 --from=cronjob/tick');
  await eventually(() => s.shows('pods', /PodInitializing/));
  t.is((await gate(t, s, '--wait 5s --stable 3s').ended).status, 0);
});
