import test from 'ava';
import { diagnose } from '../../support/diagnose.ts';
import { deployment, listening, listensOn, patchOf, policy, service, withEndpoints } from '../../support/network.ts';

const check = (objects, probes, options = {}) =>
  diagnose(withEndpoints(objects), { target: 'svc/web', probes, ...options });
const declares = (...ports) => deployment('web', { ports });
const to = (targetPort, more = {}) => service('web', { ports: [{ port: 80, targetPort, ...more }] });
const probed = ({ wants }) =>
  wants
    .filter(({ probe }) => probe?.level === 'connect' && probe.ownBudgetMs === undefined)
    .map(({ request }) => request.port);

test('a closed target port is pointed at the one that answers', (t) => {
  const { found, findings } = check([declares({ containerPort: 8080 }), to(8000)], listensOn(8080));
  t.deepEqual(found, ['service-target-port-closed Service/web']);
  t.deepEqual(patchOf(findings[0]), [{ op: 'add', path: '/spec/ports/0/targetPort', value: 8080 }]);
});

test('a port that answers is healthy whatever the pod declares', (t) => {
  t.deepEqual(check([declares({ containerPort: 80 }), to(8080)], listensOn(8080)).findings, []);
});

test('two open ports, or only a metrics port, earn no command', (t) => {
  for (const ports of [[{ containerPort: 81 }, { containerPort: 82 }], [{ containerPort: 81, name: 'metrics' }]]) {
    const { found, findings } = check([declares(...ports), to(9999)], listensOn(81, 82));
    t.deepEqual(found, ['service-target-port-closed Service/web']);
    t.deepEqual(findings[0].fixes[0].commands, []);
  }
});

test('where the pods promise the port and listen on none, they are the thing to change', (t) => {
  t.deepEqual(check([declares({ containerPort: 8080 }), to(8080)], listensOn()).found, [
    'service-target-port-closed Deployment/web',
  ]);
});

test('an unused metrics port is only a note in a sweep', (t) => {
  const ports = [
    { name: 'http', port: 80, targetPort: 8080 },
    { name: 'metrics', port: 9090 },
  ];
  const { found, notes } = check([deployment('web'), service('web', { ports })], listensOn(8080), {
    target: undefined,
  });
  t.deepEqual([found, notes], [[], ['service-target-port-closed Service/web']]);
});

test("a listener on the pod's address alone is healthy, even where only port-forward can be used", (t) => {
  for (const proxyReaches of [true, false]) {
    const probes = listening(({ port }) => port === 8080 && 'address', { proxyReaches });
    t.deepEqual(check([declares({ containerPort: 8080 }), to(8080)], probes).findings, []);
  }
});

test('where only port-forward can be used, a wrong port is still likely', (t) => {
  const probes = listening(({ port }) => port === 8080 && 'any', { proxyReaches: false });
  t.like(check([declares({ containerPort: 8080 }), to(8000)], probes).findings, [
    { id: 'service-target-port-closed', confidence: 'likely' },
  ]);
});

test('a pod that only just became ready has time to start listening', (t) => {
  const { found, findings } = check([deployment('web', { since: 5 }), to(8080)], listensOn());
  t.deepEqual(found, []);
  t.true(findings[0].inProgress);
});

test('without probes, a port that differs from the declared one is a warning, unless the pod names it', (t) => {
  const off = { probe: 'off' };
  t.deepEqual(check([declares({ containerPort: 8080 }), to(8000)], {}, off).found, [
    'service-target-port-undeclared Service/web',
  ]);
  const named = deployment('web', { ports: [{ containerPort: 8080 }], container: { args: ['--port=8000'] } });
  t.deepEqual(check([named, to(8000)], {}, off).findings, []);
});

test('a port name is matched to the near one, and may be missing from only some pods', (t) => {
  const named = declares({ name: 'http-web', containerPort: 8080 }, { name: 'grpc', containerPort: 9000 });
  const { found, findings } = check([named, to('http-wbe')], listensOn(8080, 9000));
  t.deepEqual(found, ['service-port-name-missing Service/web']);
  t.is(patchOf(findings[0])[0].value, 'http-web');
  const other = deployment('worker', { labels: { app: 'web', role: 'worker' } });
  t.deepEqual(check([named, other, to('http-web')], listensOn(8080)).findings, []);
});

test('a protocol must agree with the pods, unless the Service offers both', (t) => {
  const udp = declares({ containerPort: 53, protocol: 'UDP' });
  const { found, findings } = check([udp, to(53)], listensOn());
  t.deepEqual(found, ['service-protocol-mismatch Service/web']);
  t.is(patchOf(findings[0])[0].value, 'UDP');
  t.deepEqual(check([udp, to(53)], listensOn(53)).findings, []);
  const ports = ['TCP', 'UDP'].map((protocol) => ({ name: protocol, port: 53, protocol }));
  t.deepEqual(check([declares({ containerPort: 53 }), service('web', { ports })], listensOn(53)).findings, []);
});

const onLoopback = listening(() => 'loopback');

test('a loopback listener is rebound by the one setting that names it', (t) => {
  const env = [
    { name: 'DB_HOST', value: 'localhost' },
    { name: 'HOST', value: '127.0.0.1' },
  ];
  const { found, findings } = check([deployment('web', { container: { env } }), to(8080)], onLoopback);
  t.deepEqual(found, ['service-loopback-listener Deployment/web']);
  t.deepEqual(patchOf(findings[0]), [
    { op: 'replace', path: '/spec/template/spec/containers/0/env/1/value', value: '0.0.0.0' },
  ]);
});

test('tiller on localhost is a note, unless its port is what was asked about', (t) => {
  const tiller = deployment('web', { labels: { app: 'helm', name: 'tiller' } });
  const objects = [tiller, service('web', { selector: { name: 'tiller' }, ports: [{ port: 44134 }] })];
  const loopback = ['service-loopback-listener Deployment/web'];
  t.like(check(objects, onLoopback), { found: [], notes: loopback });
  t.deepEqual(check(objects, onLoopback, { port: 44134 }).found, loopback);
});

test('a sweep tries a database port that its own settings bind to loopback', (t) => {
  const sweep = (address) =>
    check([deployment('web', { container: { args: ['--bind', address] } }), to(6379)], onLoopback, {
      target: undefined,
    });
  t.deepEqual(sweep('127.0.0.1').found, ['service-loopback-listener Deployment/web']);
  t.deepEqual(probed(sweep('0.0.0.0')), []);
});

test('a fix never writes a masked credential back', (t) => {
  const container = { command: ['sh', '-c', 'serve --password=hunter2hunter2 --bind 127.0.0.1'] };
  t.deepEqual(check([deployment('web', { container }), to(8080)], onLoopback).findings[0].fixes[0].commands, []);
});

test('a refusal that a policy may have caused proves no loopback listener', (t) => {
  const isolated = policy('some', { podSelector: {}, ingress: [{ from: [{ podSelector: {} }] }] });
  t.deepEqual(check([deployment('web'), to(8080), isolated], onLoopback).findings, []);
});

test("behind a sidecar the pod's address is not tried, and deep reads the sockets", (t) => {
  const meshed = deployment('web', { spec: { initContainers: [{ name: 'istio-proxy', restartPolicy: 'Always' }] } });
  const shallow = check([meshed, to(8080)], onLoopback);
  t.deepEqual(shallow.findings, []);
  t.false(shallow.wants.some(({ probe }) => probe?.id === 'pod-proxy'));
  const listeners = () => ({ sockets: [{ address: '127.0.0.1', port: 8080 }] });
  t.deepEqual(check([meshed, to(8080)], { listeners }, { probe: 'deep' }).found, [
    'service-loopback-listener Deployment/web',
  ]);
});

test('an IPv6 Service needs a listener on IPv6', (t) => {
  const status = { podIPs: [{ ip: '10.1.9.9' }, { ip: 'fd00::9' }] };
  const objects = [deployment('web', { status }), service('web', { ipFamilies: ['IPv6'] })];
  const on = (address) =>
    check(objects, { listeners: () => ({ sockets: [{ address, port: 8080 }] }) }, { probe: 'deep' });
  t.deepEqual(on('0.0.0.0').found, ['service-ip-family-mismatch Deployment/web']);
  t.deepEqual(on('::').found, []);
  t.deepEqual(check([deployment('web'), objects[1]], listensOn(8080)).found, [
    'service-ip-family-mismatch Service/web',
  ]);
});

test('a deaf replica is named', (t) => {
  const { found, findings } = check(
    [deployment('web', { replicas: 3 }), to(8080)],
    listening(({ pod }) => pod !== 'web-1' && 'any'),
  );
  t.deepEqual(found, ['service-replicas-deaf Deployment/web']);
  t.deepEqual(findings[0].fixes[0].commands[0].slice(-3), ['delete', 'pod', 'web-1']);
});

function besideACrashLoop(options) {
  const objects = deployment('web', options);
  const { status } = objects.at(-1);
  const exited = { terminated: { exitCode: 1, reason: 'Error' } };
  status.conditions = [{ type: 'Ready', status: 'False' }];
  status.containerStatuses = [
    { name: 'main', restartCount: 3, state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: exited },
  ];
  return [objects, to(8080)];
}

test('a pod that is ready only between crashes is not blamed for its port', (t) => {
  const oneAnswers = listening(({ pod }) => pod === 'web-0' && 'any');
  for (const probes of [listensOn(), oneAnswers]) {
    const { found } = check(besideACrashLoop({ replicas: 3, since: 1 }), probes, { graceMs: 0 });
    t.deepEqual(found, ['workload-crashing Deployment/web']);
  }
});

test('a crashing replica does not excuse the closed port of pods that stay up', (t) => {
  const { found } = check(besideACrashLoop({ replicas: 3 }), listensOn(), { target: undefined });
  t.deepEqual(found.toSorted(), ['service-target-port-closed Service/web', 'workload-crashing Deployment/web']);
});

test('a headless Service maps no ports, which matters only to those who dial its own', (t) => {
  const objects = [deployment('web'), service('web', { clusterIP: 'None' })];
  t.deepEqual(check(objects, listensOn(8080)).found, ['service-headless-port-unmapped Service/web']);
  t.deepEqual(check(objects, listensOn(8080, 80)).found, []);
  t.deepEqual(check(objects, listensOn(8080), { target: undefined }).found, []);
});

test('a sweep samples replicas, and leaves a database alone unless it is suspect', (t) => {
  const sweep = (objects) => check(objects, listensOn(5432, 8080), { target: undefined });
  t.is(
    new Set(
      sweep([deployment('web', { replicas: 40 }), to(8080)])
        .wants.map(({ request }) => request?.pod)
        .filter(Boolean),
    ).size,
    5,
  );
  const quiet = sweep([declares({ containerPort: 5432 }), to(5432)]);
  t.deepEqual(probed(quiet), []);
  t.regex(quiet.skipped[0].what, /Database/);
  t.deepEqual(sweep([declares({ containerPort: 5432 }), to(3306)]).found, ['service-target-port-closed Service/web']);
});
