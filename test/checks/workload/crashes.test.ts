import test from 'ava';
import { ago, diagnose } from '../../support/diagnose.ts';
import {
  commands,
  crashed,
  deployment,
  event,
  exit,
  logging,
  named,
  revision,
  running,
  service,
  waiting,
  words,
} from './objects.ts';

const web = { target: 'deploy/web' };

test('fifty crashing replicas are one finding, from one log', (t) => {
  const result = diagnose(
    deployment('web', { replicas: 50, state: crashed() }),
    logging('starting', 'fatal: DATABASE_URL is not set'),
  );
  t.deepEqual(result.found, ['workload-crashing Deployment/web']);
  t.regex(words(result), /49 more pods[^]*fatal: DATABASE_URL is not set/);
  t.is(new Set(result.wants.filter(({ probe }) => probe?.id === 'log').map(({ request }) => request.pod)).size, 1);
});

test('a healthy Deployment costs no crash log or Secret, and only the list of warnings', (t) => {
  const container = { livenessProbe: { tcpSocket: { port: 80 } }, envFrom: [{ secretRef: { name: 'db' } }] };
  const { findings, wants } = diagnose(deployment('web', { container }));
  t.deepEqual(findings, []);
  t.deepEqual(
    wants.filter(
      ({ probe, kind, query }) =>
        probe?.id === 'log' || (kind?.kind === 'Event' && query.fields?.type !== 'Warning') || query?.name === 'db',
    ),
    [],
  );
});

test('a container counts as crashing while it is briefly running, until it outlives its last run', (t) => {
  const after = (seconds, restartCount = 5) =>
    diagnose(
      deployment('web', { state: running(seconds, { restartCount, lastState: exit(1, { ran: 20, since: seconds }) }) }),
    ).found;
  t.deepEqual(after(10), ['workload-crashing Deployment/web']);
  t.deepEqual(after(60), []);
  t.deepEqual(after(10, 1), []);
});

test("a node's restart is no crash", (t) => {
  const lastState = exit(255, { reason: 'Unknown', ran: 100, since: 5 });
  t.deepEqual(diagnose(deployment('web', { state: running(2, { restartCount: 3, lastState }) })).found, []);
});

test('exit code 0 is a fault only where the container is meant to stay', (t) => {
  t.deepEqual(diagnose(deployment('web', { state: crashed(0) })).found, ['workload-container-finishes Deployment/web']);
  const done = {
    spec: { initContainers: [{ name: 'setup' }] },
    init: [{ name: 'setup', restartCount: 3, state: exit(0), lastState: exit(1) }],
  };
  t.deepEqual(diagnose(deployment('web', done)).findings, []);
});

test('a crashing sidecar is named, and a container that only misses it is no second fault', (t) => {
  const objects = deployment('web', {
    state: crashed(),
    spec: { initContainers: [{ name: 'proxy', restartPolicy: 'Always' }] },
    init: [{ name: 'proxy', ...crashed(2) }],
  });
  const log = ({ container }) => ({
    lines: [
      container === 'proxy' ? 'error: no instance given' : 'dial tcp 127.0.0.1:5432: connect: connection refused',
    ],
  });
  const result = diagnose(objects, { probes: { log } });
  t.is(result.findings.length, 1);
  t.regex(result.findings[0].summary, /^Sidecar proxy crashes/);
});

for (const [title, state, line, said] of [
  [
    'a missing program',
    crashed(128, {
      reason: 'StartError',
      message: 'unable to start container process: exec: "npm start": executable file not found in $PATH: unknown',
    }),
    '',
    /no program "npm start"[^]*each word/,
  ],
  ['a program that the shell lacks', crashed(127), 'sh: 1: gunicorn: not found', /no program "gunicorn"/],
  ['another architecture', crashed(255), 'exec /app: exec format error', /not built for arm64/],
  ['a script without its mode', crashed(126), 'sh: /scripts/run.sh: Permission denied', /defaultMode/],
  [
    'a user by name',
    waiting(
      'CreateContainerConfigError',
      'container has runAsNonRoot and image has non-numeric user (node), cannot verify user is non-root',
    ),
    '',
    /number of node/,
  ],
]) {
  test(`cannot start: ${title}`, (t) => {
    const node = named('Node', 'node1', {
      status: { nodeInfo: { architecture: 'arm64' }, conditions: [{ type: 'Ready', status: 'True' }] },
    });
    const result = diagnose([deployment('web', { state }), node], logging(line));
    t.deepEqual(result.found, ['workload-cannot-start Deployment/web']);
    t.regex(words(result), said);
  });
}

test('a failing postStart hook is not taken for a crash', (t) => {
  const objects = [
    deployment('web', { state: crashed(137) }),
    event('web-r1-0', 'FailedPostStartHook', 'PostStartHook failed'),
  ];
  t.regex(words(diagnose(objects)), /can't start: its postStart hook fails/);
});

test("a missing right is granted only to the pod's own account", (t) => {
  const objects = deployment('web', { state: crashed(), spec: { serviceAccountName: 'web' } });
  const denied = (account) =>
    commands(
      diagnose(
        objects,
        logging(
          `pods is forbidden: User "system:serviceaccount:shop:${account}" cannot list resource "pods" in API group "" in the namespace "shop"`,
        ),
      ),
    );
  t.regex(denied('web').join('\n'), /^create role .*--resource=pods\ncreate rolebinding .*--serviceaccount=shop:web$/);
  t.deepEqual(denied('other'), []);
});

test('a read-only root gets an emptyDir only where that hides nothing', (t) => {
  const objects = deployment('web', {
    state: crashed(),
    container: { securityContext: { readOnlyRootFilesystem: true } },
  });
  const writing = (path) =>
    commands(diagnose(objects, logging(`mkdir() "${path}" failed (30: Read-only file system)`)));
  t.regex(writing('/var/cache/nginx/client_temp')[0], /"mountPath":"\/var\/cache\/nginx"/);
  t.deepEqual(writing('/app/data'), []);
});

test('out of memory: now, recurring, and once long ago', (t) => {
  const container = { resources: { limits: { memory: '256Mi' } } };
  const judge = (state) => diagnose(deployment('web', { container, state }));
  const now = judge(crashed(137, { reason: 'OOMKilled' }));
  t.deepEqual(now.found, ['workload-out-of-memory Deployment/web']);
  t.regex(commands(now)[0], /"memory":"512Mi"/);
  const killed = (since, restartCount) =>
    running(since, { restartCount, lastState: exit(137, { reason: 'OOMKilled', ran: 1800, since }) });
  t.deepEqual(judge(killed(600, 9)).found, ['workload-out-of-memory-recurring Deployment/web']);
  t.deepEqual(judge(killed(600, 1)).found, []);
  t.deepEqual(judge(killed(86400, 9)).found, []);
});

test('an injected variable is blamed only where the container chokes on it', (t) => {
  const judge = (line, options = {}) =>
    diagnose([deployment('web', { state: crashed(), ...options }), service('redis', { selector: undefined })], {
      ...web,
      ...logging(line),
    });
  const chokes = "ValueError: invalid literal for int() with base 10: 'tcp://10.96.0.7:5432'";
  t.deepEqual(judge(chokes).found, ['workload-variable-injected Deployment/web']);
  t.regex(commands(judge(chokes))[0], /"enableServiceLinks":false/);
  t.deepEqual(judge(chokes, { container: { env: [{ name: 'REDIS_PORT', value: '1' }] } }).found, [
    'workload-crashing Deployment/web',
  ]);
  t.deepEqual(judge(chokes.replace('0.7', '0.70')).found, ['workload-crashing Deployment/web']);
  t.false(
    judge('Connection refused [tcp://10.96.0.7:5432]').found.includes('workload-variable-injected Deployment/web'),
  );
});

const probed = (type, probe, state, ...more) => [
  deployment('web', { state, container: { [`${type}Probe`]: probe, ports: [{ name: 'web', containerPort: 8080 }] } }),
  ...more,
];
const unready = running(3000, { ready: false });
const unhealthy = (message) => event('web-r1-0', 'Unhealthy', message);
const killing = (type, since = 12) =>
  event('web-r1-0', 'Killing', `Container main failed ${type} probe, will be restarted`, { since });
const REFUSED = 'probe failed: dial tcp 10.244.0.5:8080: connect: connection refused';

for (const [title, probe, message, fixed] of [
  ['port name', { httpGet: { port: 'http' } }, 'errored', '{"httpGet":{"port":"web"}}'],
  ['port', { tcpSocket: { port: 80 } }, REFUSED, '{"tcpSocket":{"port":8080}}'],
  [
    'scheme',
    { httpGet: { port: 8080, scheme: 'HTTPS' } },
    'probe failed: http: server gave HTTP response to HTTPS client',
    '{"httpGet":{"scheme":"HTTP"}}',
  ],
  ['host', { httpGet: { port: 8080, host: 'localhost' } }, REFUSED, '{"httpGet":{"host":null}}'],
  [
    'path',
    { httpGet: { port: 8080, path: '/ready' } },
    'probe failed: HTTP probe failed with statuscode: 404',
    '{"httpGet":{"path":"/healthz"}}',
  ],
]) {
  test(`a readiness probe with the wrong ${title}`, (t) => {
    const probes = { 'pod-http': ({ path }) => ({ status: ['/healthz', '/'].includes(path) ? 200 : 404 }) };
    const result = diagnose(probed('readiness', probe, unready, unhealthy(`Readiness ${message}`)), { probes });
    t.deepEqual(result.found, ['workload-probe-wrong Deployment/web']);
    t.true(commands(result)[0].includes(`"readinessProbe":${fixed}`), commands(result)[0]);
  });
}

test('a refused probe is not moved to a port that is closed too', (t) => {
  const objects = probed('readiness', { tcpSocket: { port: 8081 } }, unready, unhealthy(`Readiness ${REFUSED}`));
  const refused = () => ({ outcome: 'refused' });
  t.deepEqual(diagnose(objects, { probes: { 'pod-proxy': refused } }).found, ['workload-probe-failing Deployment/web']);
  const onLoopback = diagnose(objects, {
    probes: { 'pod-proxy': refused, 'port-forward': () => ({ outcome: 'open' }) },
  });
  t.regex(words(onLoopback), /loopback only/);
});

test('a probe that times out is given longer', (t) => {
  const timeout = unhealthy(
    'Readiness probe failed: context deadline exceeded (Client.Timeout exceeded while awaiting headers)',
  );
  const result = diagnose(probed('readiness', { httpGet: { port: 8080 } }, unready, timeout));
  t.deepEqual(result.found, ['workload-probe-failing Deployment/web']);
  t.regex(commands(result)[0], /"timeoutSeconds":10/);
});

test('a pod within what its startup probe allows is only a note', (t) => {
  const container = { startupProbe: { tcpSocket: { port: 80 }, failureThreshold: 30 } };
  const result = diagnose(
    deployment('web', { container, age: 200, state: running(200, { ready: false, started: false }) }),
  );
  t.deepEqual([result.found, result.notes], [[], ['workload-probe-failing Deployment/web']]);
});

test('a liveness probe that kills a slow start, with its events or without', (t) => {
  const probe = { httpGet: { port: 8080 } };
  for (const events of [[killing('liveness'), unhealthy(`Liveness ${REFUSED}`)], []]) {
    const result = diagnose(probed('liveness', probe, crashed(143, { ran: 30 }), events));
    t.deepEqual(result.found, ['workload-killed-by-probe Deployment/web']);
    t.regex(commands(result)[0], /"op":"copy".*startupProbe/);
  }
  const firstRestart = running(5, { restartCount: 1, lastState: exit(137, { ran: 30, since: 6 }) });
  t.deepEqual(diagnose(probed('liveness', probe, firstRestart, killing('liveness'))).found, [
    'workload-killed-by-probe Deployment/web',
  ]);
});

test('a liveness kill in the past explains no later crash, and is no fault by itself', (t) => {
  const probe = { httpGet: { port: 8080 } };
  t.deepEqual(diagnose(probed('liveness', probe, crashed(1), killing('liveness', 900))).found, [
    'workload-crashing Deployment/web',
  ]);
  const once = running(5, { restartCount: 1, lastState: exit(137, { ran: 86400, since: 6 }) });
  t.deepEqual(diagnose(probed('liveness', probe, once, killing('liveness'))).findings, []);
});

const rolledOut = (age, before, options = {}) => [
  deployment('web', { number: 2, age, state: crashed(), container: { image: 'app:2' }, ...options }),
  revision('web', 1, { age: 900000, container: { image: 'app:1' }, ...before }),
];

test('a crash that began with a rollout shows its time and change, and offers the undo', (t) => {
  const result = diagnose(rolledOut(300, {}), web);
  t.true(words(result).includes(`revision 2 was rolled out 5m ago; revision 1 still has 1 ready pod`));
  t.regex(words(result), /containers\[main\].image went from app:1 to app:2/);
  t.deepEqual(commands(result), ['rollout undo deployment web --to-revision=1']);
});

test('the undo of a bad image comes first, though only an event tells of the failed pull yet', (t) => {
  const failed = event('web-r2-0', 'Failed', 'Failed to pull image "app:2": not found');
  const result = diagnose([rolledOut(20, {}, { state: waiting('ContainerCreating') }), failed], web);
  t.like(result.findings[0], { id: 'workload-image-not-pulled' });
  t.like(result.findings[0].fixes[0], { summary: 'Go back to revision 1', risk: 'safe' });
});

test('no undo for an old rollout, a mere restart, or to a revision that fails too', (t) => {
  t.deepEqual(commands(diagnose(rolledOut(800000, { pods: 0 }), web)), []);
  t.deepEqual(commands(diagnose(rolledOut(300, { state: crashed() }), web)), []);
  const restarted = rolledOut(300, { container: { image: 'app:2' } });
  restarted[0][1].spec.template.metadata.annotations = { 'kubectl.kubernetes.io/restartedAt': ago(300) };
  t.deepEqual(commands(diagnose(restarted, web)), []);
});

const fromSettings = { envFrom: [{ configMapRef: { name: 'settings' } }] };
const settingsEditedAt = (time) => ({
  kind: 'ConfigMap',
  metadata: {
    name: 'settings',
    creationTimestamp: ago(2e6),
    managedFields: [{ manager: 'kubectl-edit', time, fieldsV1: { 'f:data': { 'f:HOST': {} } } }],
  },
  data: { HOST: 'x' },
});
const undoOf = ({ findings: [{ fixes }] }) => {
  const index = fixes.findIndex(({ summary }) => summary.startsWith('Go back'));
  return index < 0 ? 'none' : `${index === 0 ? 'first' : 'later'}, ${fixes[index].risk}`;
};

test('the undo leads only where the older revision differs in what is at fault', (t) => {
  const using = (before, after, state = crashed()) =>
    rolledOut(300, { container: before }, { container: after, state });
  const bothRead = (state?) => using({ image: 'app:1', ...fromSettings }, { image: 'app:2', ...fromSettings }, state);
  t.is(undoOf(diagnose([bothRead(), settingsEditedAt(ago(1e6))], web)), 'first, safe');
  t.notRegex(undoOf(diagnose([bothRead(), settingsEditedAt(ago(400))], web)), /first|safe/);

  const refused = waiting('CreateContainerConfigError');
  t.is(undoOf(diagnose(bothRead(refused), web)), 'later, disruptive');
  t.is(undoOf(diagnose(using({}, fromSettings, refused), web)), 'first, safe');

  const unpulled = waiting('ErrImagePull', 'not found');
  t.is(undoOf(diagnose(using({}, { args: ['-v'] }, unpulled), web)), 'later, disruptive');
  t.is(undoOf(diagnose(using({}, { image: 'app:2' }, unpulled), web)), 'first, safe');
});

test("an undo is not undone, and a chart's checksum is no change to go back on", (t) => {
  const undone = [
    deployment('web', { number: 3, age: 900, state: crashed(), container: { image: 'app:1' } }),
    revision('web', 2, { age: 300, pods: 0, container: { image: 'app:2' } }),
  ];
  t.is(undoOf(diagnose(undone, web)), 'none');
  const summed = rolledOut(300, { container: { image: 'app:2' } });
  summed[0][1].spec.template.metadata.annotations = { 'checksum/config': 'ab12' };
  t.is(undoOf(diagnose(summed, web)), 'none');
});

test('Verify names what outlasts the fix, and allows no grace', (t) => {
  const { verify } = diagnose(rolledOut(300, {}), { target: 'pod/web-r2-0' }).findings[0];
  t.is(verify.join(' '), 'kubectl doctor pod deployment/web --grace 0s -n shop --context prod');
});

const brokenDatabase = [deployment('db', { state: waiting('ErrImagePull', 'not found') }), service('db')];
const initWaits = (script, env?) =>
  deployment('web', {
    state: waiting('PodInitializing'),
    spec: { initContainers: [{ name: 'wait', command: ['sh', '-c', script], env }] },
    init: [{ name: 'wait', ...running(3000, { ready: false }) }],
  });

for (const script of [
  'until nc -z -w 2 db 5432; do sleep 1; done',
  'until pg_isready -q -h $HOST; do :; done',
  'wait-for db.shop.svc.cluster.local:5432',
  'until nslookup db-0.db; do :; done',
]) {
  test(`an init container is followed to the broken Service in: ${script}`, (t) => {
    const result = diagnose([initWaits(script, [{ name: 'HOST', value: 'db' }]), brokenDatabase], web);
    t.deepEqual(result.found, ['workload-image-not-pulled Deployment/db']);
  });
}

test('a crash is followed to a broken Service only where its log blames it', (t) => {
  const objects = [
    deployment('web', { state: crashed(), container: { env: [{ name: 'DB_HOST', value: 'db' }] } }),
    brokenDatabase,
  ];
  for (const line of [
    'dial tcp 10.96.0.7:5432: connect: connection refused',
    'fatal: cannot connect to the database',
  ]) {
    t.deepEqual(diagnose(objects, { ...web, ...logging(line) }).found, ['workload-image-not-pulled Deployment/db']);
  }
  t.deepEqual(diagnose(objects, { ...web, ...logging('fatal: API_KEY is not set') }).found, [
    'workload-crashing Deployment/web',
  ]);
});

test('a Service in another namespace, or without the port, is the cause itself', (t) => {
  const container = { env: [{ name: 'URL', value: 'postgres://db:5433/db' }] };
  const judge = (line, other) =>
    diagnose([deployment('web', { state: crashed(), container }), other], { ...web, ...logging(line) });
  const elsewhere = judge('dial tcp: lookup db on 10.96.0.10:53: no such host', service('db', {}, 'data'));
  t.deepEqual(elsewhere.found, ['workload-dependency-missing Deployment/web']);
  t.regex(commands(elsewhere)[0], /postgres:\/\/db.data:5433\/db"/);
  t.regex(commands(judge('dial tcp db:5433: i/o timeout', service('db')))[0], /postgres:\/\/db:5432\/db"/);
});

test('a name outside the cluster is not taken for a missing Service', (t) => {
  for (const host of ['db.example.com', 'example.dev']) {
    const result = diagnose(deployment('web', { state: crashed() }), {
      ...web,
      ...logging(`dial tcp: lookup ${host}: no such host`),
    });
    t.deepEqual(result.found, ['workload-crashing Deployment/web']);
  }
});

test('a policy that does not admit the connection is the cause, and one that does is not', (t) => {
  const judge = (app) => {
    const ingress = [{ from: [{ podSelector: { matchLabels: { app } } }] }];
    const policy = named('NetworkPolicy', 'db-clients', {
      spec: { podSelector: { matchLabels: { app: 'db' } }, ingress },
    });
    const endpoints = [{ addresses: ['10.244.0.3'], targetRef: { kind: 'Pod', name: 'db-r1-0' } }];
    const slice = {
      kind: 'EndpointSlice',
      metadata: { name: 'db-1', labels: { 'kubernetes.io/service-name': 'db' } },
      addressType: 'IPv4',
      ports: [{ port: 5432 }],
      endpoints,
    };
    const database = [deployment('db', { status: { podIP: '10.244.0.3' } }), service('db'), slice];
    return diagnose([initWaits('until nc -z db 5432; do :; done'), database, policy], web);
  };
  t.deepEqual(judge('api').found, ['workload-blocked-by-policy NetworkPolicy/db-clients']);
  t.regex(commands(judge('api'))[0], /"matchLabels":{"app":"web"}.*"port":5432/);
  t.deepEqual(judge('web').found, ['workload-init-waiting Deployment/web']);
});

test('a pod on the host network needs its own dnsPolicy', (t) => {
  const objects = [deployment('web', { state: crashed(), spec: { hostNetwork: true } }), service('db')];
  const result = diagnose(objects, { ...web, ...logging('Error: getaddrinfo ENOTFOUND db') });
  t.deepEqual(result.found, ['workload-without-cluster-dns Deployment/web']);
  t.regex(commands(result)[0], /ClusterFirstWithHostNet/);
});

test('a subPath that is no key is blamed where the program finds a directory', (t) => {
  const judge = (subPath, line) => {
    const container = { volumeMounts: [{ name: 'settings', mountPath: '/etc/app.yaml', subPath }] };
    const spec = { volumes: [{ name: 'settings', configMap: { name: 'settings' } }] };
    const settings = named('ConfigMap', 'settings', { data: { 'app.yml': '' } });
    return diagnose([deployment('web', { container, spec, state: crashed() }), settings], logging(line));
  };
  const line = 'error: read /etc/app.yaml: is a directory';
  t.deepEqual(judge('app.yaml', line).found, ['workload-subpath-missing Deployment/web']);
  t.regex(commands(judge('app.yaml', line))[0], /"subPath":"app.yml"/);
  t.deepEqual(judge('app.yml', line).found, ['workload-crashing Deployment/web']);
  t.deepEqual(judge('app.yaml', 'error: no licence').found, ['workload-crashing Deployment/web']);
});

test('an init container that names no host is reported for itself', (t) => {
  t.deepEqual(diagnose(initWaits('chown -R app:1000 /data')).found, ['workload-init-waiting Deployment/web']);
});

test('a waiting loop is followed to its Service even where its tool crashes', (t) => {
  const db = [service('db'), deployment('db', { state: waiting('ErrImagePull', 'not found') })];
  const result = diagnose(
    [initWaits('until wget -q http://db:5432/; do sleep 2; done'), db],
    logging('Segmentation fault'),
  );
  t.deepEqual(result.found, ['workload-image-not-pulled Deployment/db']);
});

test('a container that has just got over its crashes is told by its log', (t) => {
  const objects = deployment('web', { state: running(3, { restartCount: 2, lastState: exit(1, { since: 14 }) }) });
  const judge = (...now) => {
    const log = ({ previous }) => ({ lines: previous ? ['starting', '10:01 fatal: no database'] : now });
    return diagnose(objects, { probes: { log } }).found;
  };
  t.deepEqual(judge('starting', 'listening'), []);
  t.deepEqual(judge('starting', 'fatal: no licence'), ['workload-crashing Deployment/web']);
  t.deepEqual(judge('starting', '10:15 fatal: no database'), ['workload-crashing Deployment/web']);
});

test('a command written as one item, or as flags alone, is rearranged', (t) => {
  const fix = (...command) => {
    const message = `exec: "${command[0]}": executable file not found in $PATH`;
    const state = crashed(128, { reason: 'StartError', message });
    return commands(diagnose(deployment('web', { container: { command }, state })))[0];
  };
  t.regex(fix('npm run start'), /"command":\["npm","run","start"\]/);
  t.regex(fix('migrate && serve'), /"command":\["sh","-c","migrate && serve"\]/);
  t.regex(fix('--port', '80'), /"command":null,"args":\["--port","80"\]/);
  t.is(fix('serve'), undefined);
});

test('a script from a ConfigMap is made executable', (t) => {
  const objects = deployment('web', {
    state: crashed(126),
    container: { volumeMounts: [{ name: 'scripts', mountPath: '/scripts' }] },
    spec: { volumes: [{ name: 'scripts', configMap: { name: 'scripts' } }] },
  });
  const result = diagnose(objects, logging('sh: /scripts/run.sh: Permission denied'));
  t.regex(commands(result)[0], /"name":"scripts","configMap":\{"defaultMode":493\}/);
});

test('a probe that kills is seen on a node that is slow to act, but not once it passes', (t) => {
  const options = {
    container: { livenessProbe: { httpGet: { port: 8080 }, periodSeconds: 3 } },
    spec: { terminationGracePeriodSeconds: 0 },
  };
  const judge = (state, ...events) => diagnose([deployment('web', { ...options, state }), events]).found;
  const KILLED = ['workload-killed-by-probe Deployment/web'];
  const failed = (since) => event('web-r1-0', 'Unhealthy', `Liveness ${REFUSED}`, { since });
  t.deepEqual(judge(running(30), killing('liveness', 10), failed(10)), KILLED);
  const again = running(8, { restartCount: 1, lastState: exit(137, { ran: 35 }) });
  t.deepEqual(judge(again, killing('liveness', 20), failed(2)), KILLED);
  t.deepEqual(judge(again, killing('liveness', 20), failed(20)), []);
});

test("a pod's own memory limit is named, and is raised with its container's", (t) => {
  const killed = (container) =>
    diagnose([
      deployment('web', {
        state: crashed(137, { reason: 'OOMKilled' }),
        container,
        spec: { resources: { limits: { memory: '300Mi' } } },
      }),
    ]);
  t.regex(words(killed({})), /at its pod's limit of 300Mi/);
  t.regex(
    commands(killed({ resources: { limits: { memory: '256Mi' } } })).join(),
    /"memory":"556Mi".*"memory":"512Mi"/,
  );
  t.notRegex(commands(killed({ resources: { limits: { memory: '128Mi' } } })).join(), /"spec":\{"resources"/);
});
