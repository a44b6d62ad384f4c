import test from 'ava';
import { shapesIn } from '../../../src/logs/calls/shapes.ts';
import { ago } from '../../support/diagnose.ts';
import { revision } from '../workload/objects.ts';
import {
  app,
  at,
  commands,
  configMap,
  edited,
  fromSecret,
  secret,
  repeating,
  running,
  server,
  service,
  sweep,
  takesSettings,
  words,
} from './objects.ts';

const request = (route, status) =>
  `192.0.2.1 - - [01/Jan/2030:10:00:00 +0000] "${route} HTTP/1.1" ${status} 5 "-" "curl/8"`;

/** One second's lines after another's, over the last four minutes. */
const traffic = (linesAt, from = 240) =>
  Array.from({ length: from }, (_, index) => [linesAt(from - index)].flat().map((line) => at(from - index, line)))
    .flat()
    .join('');

const served = request('GET /cart', 200);
const checkoutFails = (when, ...said) =>
  traffic((seconds) => [served, ...(when(seconds) ? said : []), request('POST /checkout', when(seconds) ? 500 : 200)]);
const lately = (seconds) => seconds <= 60;
const KEY_ERROR = `Traceback (most recent call last):\n  File "web.py", line 4, in checkout\nKeyError: 'amount'`;
const CLIENTS = [app('web', { DB_HOST: 'db' }), app('api', { DB_HOST: 'db' }), server('db', 3306)];
const callsMark = ({ path }) => path.find(({ label }) => label === 'Calls').status;

test('one route that fails is found with no error in the log', (t) => {
  const report = sweep(app('web'), { web: checkoutFails(lately) });
  t.deepEqual(report.found, ['call-requests-failing Deployment/web']);
  t.is(report.findings[0].summary, 'It fails all requests to POST /checkout');
});

const QUIET = {
  'a few failures among many': (seconds) => [served, request('POST /checkout', seconds % 60 === 0 ? 500 : 200)],
  "visitors' mistakes": () => [served, request('GET /wp-login.php', 404), request('POST /login', 401)],
  'a health check that fails': () => [served, request('GET /healthz', 503)],
  "a server's reverse lookups": (seconds) =>
    seconds < 40
      ? "[Warning] [MY-010055] [Server] IP address '10.1.0.4' could not be resolved: Name or service not known"
      : [],
  'a rare error': (seconds) => [served, seconds % 20 === 0 ? 'ERROR bad coupon' : served],
  'an exception that has always been there': () => [served, served, KEY_ERROR],
};
for (const [title, linesAt] of Object.entries(QUIET))
  test(`quiet: ${title}`, (t) => t.deepEqual(sweep(app('web'), { web: traffic(linesAt, 590) }).found, []));

test('an error of no known kind that comes with failures is the finding, in its own words', (t) => {
  const report = sweep(app('web'), { web: checkoutFails(lately, KEY_ERROR) });
  t.deepEqual(report.found, ['call-error-repeats Deployment/web']);
  t.is(report.findings[0].summary, "It fails all requests to POST /checkout: KeyError: 'amount'");
  t.regex(words(report), /it is new: the container ran for/);
});

test('an error that was there before is not blamed for requests that begin to fail', (t) => {
  const log = traffic((seconds) => ['ERROR no picture', request('POST /checkout', lately(seconds) ? 500 : 200)], 590);
  t.deepEqual(sweep(app('web'), { web: log }).found, ['call-requests-failing Deployment/web']);
});

test('with no requests, a new error is grave where it has displaced the work', (t) => {
  const error = repeating('ERROR duplicate key value violates unique constraint', { from: 60 });
  const severity = (log) => sweep(app('worker'), { worker: log }).findings[0].severity;
  t.is(severity(repeating('INFO shipped', { from: 200, until: 62 }) + error), 'error');
  t.is(severity(error), 'warning');
  t.is(severity(repeating('http: panic serving 10.0.0.9:4711: nil map', { from: 590 })), 'warning');
});

test('a release that fails is rolled back', (t) => {
  const objects = [
    app('web', {}, { number: 2, age: 70, status: { startTime: ago(70) }, container: { image: 'app:2' } }),
    revision('web', 1, { age: 900_000, pods: 0, container: { image: 'app:1' } }),
  ];
  const report = sweep(objects, { web: traffic(() => [KEY_ERROR, request('POST /checkout', 500)], 60) });
  t.is(report.findings[0].summary, "It fails all requests since revision 2: KeyError: 'amount'");
  t.deepEqual(commands(report), ['rollout undo deployment web --to-revision=1']);

  const { appendices } = sweep(objects, { web: traffic(() => served, 60) });
  t.regex(appendices[0].lines[0], /rolled out revision 2 .* 60 requests, of which none failed/);
});

test('a release is not blamed where its pods worked at first', (t) => {
  const objects = [
    app('web', {}, { number: 2, age: 1200, status: { startTime: ago(1200) }, container: { image: 'app:2' } }),
    revision('web', 1, { age: 900_000, pods: 0, container: { image: 'app:1' } }),
  ];
  const failing = `${KEY_ERROR}\n${request('POST /checkout', 500)}`;
  const undoAfter = (first) => {
    const logOf = ({ opening }) =>
      opening ? repeating(first, { from: 1190, until: 1100 }) : repeating(failing, { from: 590 });
    return commands(
      sweep(objects, {}, { probes: { 'recent-log': (asked, redactor) => shapesIn(logOf(asked), redactor) } }),
    );
  };
  t.deepEqual(undoAfter(served), []);
  t.deepEqual(undoAfter(failing), ['rollout undo deployment web --to-revision=1']);
});

test('an error that names a setting which was just edited is on the ConfigMap', (t) => {
  const judge = (key) =>
    sweep([app('web', {}, takesSettings), configMap({ [key]: 'on' }, edited(70, key))], {
      web: checkoutFails(lately, 'TypeError: bad value for NEW_CART'),
    }).found;
  t.deepEqual(judge('NEW_CART'), ['call-error-repeats ConfigMap/settings']);
  t.deepEqual(judge('THEME'), ['call-error-repeats Deployment/web']);
});

test('an error in any words that follows the rotation of a Secret needs a restart', (t) => {
  const judge = (age) =>
    sweep([app('web', { DB_PASSWORD: fromSecret('db') }), secret('db', edited(age, 'password'))], {
      web: checkoutFails(lately, 'RuntimeError: the full handshake needs a package that is missing'),
    }).found;
  t.deepEqual(judge(65), ['call-config-stale Deployment/web']);
  t.deepEqual(judge(1000), ['call-error-repeats Deployment/web']);
});

test("a caller's own words for its callee's failure are a symptom", (t) => {
  const objects = [app('web', { UPSTREAM: 'http://api:80' }), server('api', 80)];
  const judge = (said, when = lately) =>
    sweep(objects, { web: checkoutFails(when, said), api: checkoutFails(lately, KEY_ERROR) }).found;
  for (const said of ['Error: Request failed with status code 500', 'ERROR no luck'])
    t.deepEqual(judge(said), ['call-error-repeats Deployment/api']);
  t.is(judge('ERROR no luck', (seconds) => seconds <= 150).length, 2);
});

const releasedAgo = (name, age, env = {}) => [
  app(name, env, {
    number: 2,
    age,
    state: running(age),
    status: { startTime: ago(age) },
    container: { image: 'app:2' },
  }),
  revision(name, 1, { age: 900_000, pods: 0, container: { image: 'app:1' } }),
];

test("an error that began with its server's release rolls the server back", (t) => {
  const objects = [app('web', { REDIS_URL: 'redis://cache:6379' }), releasedAgo('cache', 65), service('cache', 6379)];
  const report = sweep(objects, {
    web: checkoutFails(lately, 'redis.exceptions.ResponseError: NOREPLICAS Not enough'),
  });
  t.deepEqual(commands(report), ['rollout undo deployment cache --to-revision=1']);
});

test('a release whose requests succeed is not blamed for warnings that the last may have logged too', (t) => {
  const objects = [releasedAgo('web', 70, { PAYMENTS_URL: 'http://payments:80' }), server('payments', 80)];
  for (const line of ['WARNING payments declined: error=no_funds', 'ERROR card declined'])
    t.deepEqual(sweep(objects, { web: traffic(() => [line, served], 60) }).found, []);
});

test("a server's last word of a full disk does not explain what began after its callers recovered", (t) => {
  const web = checkoutFails((seconds) => seconds <= 40 || (seconds > 150 && seconds <= 200));
  const db = at(200, "[ERROR] Disk is full writing './binlog.000002' (OS errno 28 - No space left on device).");
  t.deepEqual(sweep(CLIENTS, { web, db }).found, ['call-requests-failing Deployment/web']);
});

test('the odd replica is named, and its proxy is not blamed', (t) => {
  const objects = [app('edge', { UPSTREAM: 'http://web:80' }), server('web', 80, {}, { replicas: 3 })];
  const report = sweep(objects, {
    web: traffic(() => served),
    'web-r1-1': traffic((seconds) => request('GET /cart', lately(seconds) ? 500 : 200)),
    edge: traffic((seconds) => [served, served, request('GET /cart', lately(seconds) ? 500 : 200)]),
  });
  t.deepEqual(report.found, ['call-requests-failing Deployment/web']);
  t.deepEqual(commands(report), ['delete pod web-r1-1']);
});

test('a replica that failed and has had no request since fails nobody', (t) => {
  const logs = {
    web: traffic(() => [served, served]),
    'web-r1-1': repeating(request('GET /cart', 500), { from: 90, until: 40 }),
  };
  t.deepEqual(sweep(app('web', {}, { replicas: 2 }), logs).found, []);
});

test('a fault that comes in bursts stands between them, and two faults that were mended do not', (t) => {
  const inBursts = (seconds) => seconds < 120 && seconds % 40 >= 20 && seconds % 40 < 32;
  t.deepEqual(sweep(app('web'), { web: checkoutFails(inBursts) }).found, ['call-requests-failing Deployment/web']);

  const errorAt = (seconds) => (seconds > 40 ? KEY_ERROR : 'TypeError: no price');
  const twice = traffic((seconds) =>
    inBursts(seconds) && seconds < 80
      ? [errorAt(seconds), request('POST /checkout', 500)]
      : request('POST /checkout', 200),
  );
  t.deepEqual(sweep(app('web'), { web: twice }).found, []);
});

test("bursts are over once the cluster's DNS has come back from the last one", (t) => {
  const logs = { web: checkoutFails((seconds) => seconds < 120 && seconds % 40 >= 20 && seconds % 40 < 32) };
  t.deepEqual(sweep(app('web'), logs, { dns: { since: 21 } }).found, []);
  t.deepEqual(sweep(app('web'), logs, { dns: { since: 200 } }).found, ['call-requests-failing Deployment/web']);
});

test('what has stopped is a note for a minute, and with --since for longer', (t) => {
  const endedAgo = (end) => ({ web: checkoutFails((seconds) => seconds > end && seconds < end + 30) });
  const STOPPED = ['call-failure-stopped Deployment/web'];
  t.like(sweep(app('web'), endedAgo(30)), { found: [], notes: STOPPED });
  t.deepEqual(sweep(app('web'), endedAgo(150), { sinceMs: 600_000 }).notes, STOPPED);
  const later = sweep(app('web'), endedAgo(150));
  t.deepEqual([later.findings, callsMark(later)], [[], 'ok']);
});

test('clients of a server that refuses its work are one finding, on the server', (t) => {
  const log = checkoutFails(lately, 'OperationalError: The MySQL server is running with the --read-only option');
  t.deepEqual(sweep(CLIENTS, { web: log, api: log }).found, ['call-rejected Deployment/db']);
});

test("a server's own word outranks its clients'", (t) => {
  const log = checkoutFails(lately, "OperationalError: (1040, 'Too many connections')");
  const db = at(
    65,
    "[ERROR] [MY-000035] [Server] Disk is full writing './binlog.000002' (OS errno 28 - No space left on device).",
  );
  t.deepEqual(sweep(CLIENTS, { web: log, api: log, db }).found, ['call-resource-lacking Deployment/db']);
});

test('a setting that leads nowhere is the cause where requests fail, and else a note', (t) => {
  const objects = [app('web', { PRICING_URL: 'http://prcing:80' }), server('pricing', 80)];
  t.deepEqual(sweep(objects, { web: checkoutFails(lately) }).found, ['call-host-wrong Deployment/web']);
  t.like(sweep(objects, { web: traffic(() => served) }), {
    found: [],
    notes: ['call-setting-leads-nowhere Deployment/web'],
  });
});

test('a server that never greets is the cause, and one that does is not', (t) => {
  const judge = (outcome) =>
    sweep(
      CLIENTS,
      {
        web: checkoutFails(
          lately,
          "OperationalError: (2013, 'Lost connection to MySQL server during query (timed out)')",
        ),
      },
      { probes: { greeting: () => ({ outcome }) } },
    ).found;
  t.deepEqual(judge('silent'), ['service-port-silent Deployment/db']);
  t.notRegex(judge('answered').join(), /silent/);
});

test('a proxy that holds the old address of a Service is restarted', (t) => {
  const error =
    '[error] upstream timed out (110: Connection timed out) while connecting to upstream, upstream: "http://10.96.0.99:80/"';
  const judge = (age) =>
    sweep(
      [app('edge', { UPSTREAM: 'http://web:80' }), app('web'), service('web', 80, {}, { creationTimestamp: ago(age) })],
      {
        edge: checkoutFails(lately, error),
      },
    );
  t.deepEqual(judge(65).found, ['call-address-gone Deployment/edge']);
  t.deepEqual(commands(judge(65)), ['rollout restart deployment edge']);
  t.notRegex(judge(900_000).found.join(), /address-gone/);
});

test('a path that its backend does not know goes to the Service that is named after it', (t) => {
  const paths = [{ path: '/orders', pathType: 'Prefix', backend: { service: { name: 'web', port: { number: 80 } } } }];
  const ingress = { kind: 'Ingress', metadata: { name: 'shop' }, spec: { rules: [{ http: { paths } }] } };
  const wrongRoutes = (status) =>
    sweep([ingress, server('web', 80), server('orders', 80)], {
      web: traffic((seconds) => request('GET /orders/7', seconds % 2 ? 404 : status)),
    }).found.filter((found) => found.startsWith('call-'));
  t.deepEqual(wrongRoutes(404), ['call-route-wrong Ingress/shop']);
  t.deepEqual(wrongRoutes(200), []);
});
