import test from 'ava';
import {
  app,
  commands,
  configMap,
  edited,
  fromSecret,
  repeating,
  running,
  secret,
  server,
  sweep,
  takesSettings,
  words,
} from './objects.ts';

const REFUSED = 'ERROR pq: password authentication failed for user "orders"';
const client = (name = 'api', options = {}) => app(name, { DB_HOST: 'db', DB_PASSWORD: fromSecret('db') }, options);
const postgres = (options = {}) =>
  server('db', 5432, { POSTGRES_USER: 'orders', POSTGRES_DB: 'orders', POSTGRES_PASSWORD: fromSecret('db') }, options);
const rotated = secret('db', edited(200, 'password'));
const restarted = { state: running(150) };

test('pods that started before a password was rotated are restarted together', (t) => {
  const report = sweep([client(), client('worker'), postgres(restarted), rotated], { api: REFUSED, worker: REFUSED });
  t.deepEqual(report.found, ['call-config-stale Secret/db']);
  t.deepEqual(commands(report), ['rollout restart deployment api', 'rollout restart deployment worker']);
  t.is(report.findings[0].confidence, 'confirmed');
});

test('refusals from while the server restarted do not outlive the error that followed them', (t) => {
  const log =
    repeating('ERROR dial tcp 10.96.0.7:5432: connect: connection refused', { from: 100, until: 50, every: 20 }) +
    repeating(REFUSED, { from: 45 });
  t.deepEqual(sweep([client(), postgres(restarted), rotated], { api: log }).found, [
    'call-config-stale Deployment/api',
  ]);
});

test('a database that was never told the new password is not restarted for it', (t) => {
  const report = sweep([client('api', restarted), postgres(), rotated], { api: REFUSED });
  t.deepEqual(report.found, ['call-login-refused Deployment/db']);
  t.deepEqual(commands(report), []);
  t.is(report.findings[0].fixes[1].risk, 'destructive');
});

test('a client is pointed at the Secret of the server only where the user is the same', (t) => {
  const objects = [
    app('api', { DB_HOST: 'db', DB_PASSWORD: fromSecret('old') }),
    postgres(),
    secret('db'),
    secret('old'),
  ];
  t.regex(commands(sweep(objects, { api: REFUSED }))[0], /"secretKeyRef":\{"name":"db","key":"password"\}/);
  t.deepEqual(commands(sweep(objects, { api: REFUSED.replace('orders', 'reader') })), []);
});

test("a wrong database name is corrected from the server's own settings", (t) => {
  const log = 'ERROR pq: database "shop" does not exist';
  const settings = configMap({ DB_HOST: 'db', DB_USER: 'shop', DB_NAME: 'shop' });
  const report = sweep([app('api', {}, takesSettings), postgres(), secret('db'), settings], { api: log });
  t.deepEqual(report.found, ['call-database-missing ConfigMap/settings']);
  t.regex(commands(report)[0], /\{"data":\{"DB_NAME":"orders"\}\}/);
  const inUrl = sweep([app('api', { DATABASE_URL: 'postgres://shop:$(PASSWORD)@db/shop' }), postgres(), secret('db')], {
    api: log,
  });
  t.regex(commands(inUrl)[0], /postgres:\/\/shop:\$\(PASSWORD\)@db\/orders"/);
});

test('a full database is one finding, which names who shares it', (t) => {
  const full = 'FATAL: sorry, too many clients already';
  const durable = {
    container: { args: ['-c', 'max_connections=10'] },
    spec: { volumes: [{ name: 'data', hostPath: { path: '/data' } }] },
  };
  const objects = [
    client(),
    app('reports', { DB_HOST: 'db', POOL_SIZE: '5' }, { replicas: 2 }),
    postgres(durable),
    secret('db'),
  ];
  const report = sweep(objects, { api: full, db: full });
  t.deepEqual(report.found, ['call-server-at-limit Deployment/db']);
  t.regex(words(report), /reports \(2 pods, POOL_SIZE=5\)/);
  t.regex(commands(report)[0], /max_connections=20/);
});

test("a cache's limit is raised only within its container's", (t) => {
  const within = (memory) => {
    const container = { args: ['--maxmemory', '64mb'], resources: { limits: { memory } } };
    return commands(
      sweep([app('api'), server('cache', 6379, {}, { container })], {
        api: "OOM command not allowed when used memory > 'maxmemory'.",
      }),
    );
  };
  t.regex(within('512Mi')[0], /"value":"128mb"/);
  t.deepEqual(within('100Mi'), []);
});

test('TLS is turned on where the server wants it', (t) => {
  const log = 'pq: no pg_hba.conf entry for host "10.1.0.4", user "app", database "app", no encryption';
  const report = sweep([app('api', { DATABASE_URL: 'postgres://db/app?sslmode=disable' }), server('db', 5432)], {
    api: log,
  });
  t.deepEqual(report.found, ['call-tls-failing Deployment/api']);
  t.regex(commands(report)[0], /sslmode=require/);
});

test('TLS is never turned off towards a host outside the cluster', (t) => {
  const dialling = (host) =>
    sweep([app('web', { API_URL: `https://${host}:8000` }), server('api', 8000)], {
      web: `Get "https://${host}:8000/": http: server gave HTTP response to HTTPS client`,
    });
  t.regex(commands(dialling('api'))[0], /"http:\/\/api:8000"/);
  t.deepEqual(commands(dialling('api.example.com')), []);
});

const denial = (verb, resource, account = 'operator') =>
  `E0101 11:59:00.000000 1 reflector.go:150] User "system:serviceaccount:shop:${account}" cannot ${verb} resource "${resource}" in API group "" in the namespace "shop"`;
const account = { kind: 'ServiceAccount', metadata: { name: 'operator' } };
const operator = [account, app('operator', {}, { spec: { serviceAccountName: 'operator' } })];
const role = {
  kind: 'Role',
  metadata: { name: 'operator' },
  rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list'] }],
};
const binding = (...others) => ({
  kind: 'RoleBinding',
  metadata: { name: 'operator' },
  roleRef: { kind: 'Role', name: 'operator' },
  subjects: ['operator', ...others].map((name) => ({ kind: 'ServiceAccount', name })),
});
const reviewed = (objects, log, allowed = false) =>
  sweep(objects, { operator: log }, { probes: { 'pod-may': () => ({ allowed }) } });

test('a Role that lost its binding is bound again', (t) => {
  const report = reviewed([operator, role], denial('list', 'configmaps'));
  t.deepEqual(report.found, ['call-forbidden ServiceAccount/operator']);
  t.deepEqual(commands(report), ['create rolebinding operator --role=operator --serviceaccount=shop:operator']);
});

test('a missing rule goes into its own Role, but not into a shared one', (t) => {
  const log = denial('create', 'configmaps');
  t.regex(commands(reviewed([operator, role, binding()], log))[0], /^patch role operator .*"verbs":\["create"\]/);
  t.regex(commands(reviewed([operator, role, binding('other')], log))[0], /^create role operator-create-configmaps/);
});

test('pods that lack their service account are given it', (t) => {
  const report = reviewed([account, app('operator'), role, binding()], denial('list', 'configmaps', 'default'));
  t.regex(commands(report)[0], /"serviceAccountName":"operator"/);
});

test('a right that leads to more is a step to review', (t) => {
  const report = reviewed(operator, denial('list', 'secrets'));
  t.deepEqual(commands(report), []);
  t.regex(words(report), /create role operator-read-secrets/);
});

test('a right that has been granted since is no fault, and one that was not reviewed is likely', (t) => {
  t.deepEqual(reviewed(operator, denial('list', 'pods'), true).findings, []);
  t.is(sweep(operator, { operator: denial('list', 'pods') }).findings[0].confidence, 'likely');
});

test('a pod without a token is given one', (t) => {
  const report = sweep(app('api'), {
    api: 'ERROR open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory',
  });
  t.deepEqual(report.found, ['call-resource-lacking Deployment/api']);
  t.regex(commands(report)[0], /"automountServiceAccountToken":true/);
});

test('an API key that was rotated just before the 401s began', (t) => {
  const log =
    'requests.exceptions.HTTPError: 401 Client Error: Unauthorized for url: https://pay.example.com/v1/charges';
  const report = sweep([app('api', { PAY_TOKEN: fromSecret('db') }), rotated], { api: log });
  t.deepEqual(report.found, ['call-config-stale Deployment/api']);
  t.deepEqual(sweep([app('api', { PAY_TOKEN: fromSecret('db') }), secret('db')], { api: log }).found, []);
});
