import test from 'ava';
import { compare, ingress, NGINX, rule, service, withOdd } from './fleet.ts';

const SIZE = `${NGINX}/proxy-body-size`;
const ALB = 'alb.ingress.kubernetes.io';
const annotated = (annotations, metadata?) => ingress({}, annotations, metadata);
const sized = (size, metadata?) => annotated({ [SIZE]: size }, metadata);
const DRIFT = ['federation-drift south Ingress/web'];
const NOTE = ['federation-per-cluster-values east Ingress/web'];

test('the odd value is one likely warning, with a table and a command for that cluster alone', (t) => {
  const { found, findings, commands } = withOdd(sized('50m'), sized('5m'));
  t.deepEqual(found, DRIFT);
  t.like(findings[0], {
    severity: 'warning',
    confidence: 'likely',
    summary: 'It differs in south from east and west: proxy-body-size',
    table: { columns: ['', 'east', 'west', 'south'], rows: [[SIZE, '50m', '50m', '5m']] },
  });
  t.deepEqual(commands, [`kubectl --context south -n shop annotate ingress web --overwrite ${SIZE}=50m`]);
});

test('a key that one cluster lacks is added, and one that only it has is removed', (t) => {
  const { commands } = withOdd(sized('50m'), annotated({ [`${NGINX}/limit-rps`]: '5' }));
  t.deepEqual(commands, [
    `kubectl --context south -n shop annotate ingress web --overwrite ${NGINX}/limit-rps- ${SIZE}=50m`,
  ]);
});

test('each key has its own majority, and the object still one warning', (t) => {
  const both = (size, rate) => annotated({ [SIZE]: size, rate });
  const { found, fix } = compare({ east: both('1g', '1'), west: both('2g', '2'), south: both('2g', '1') });
  t.is(found.length, 1);
  t.deepEqual(
    fix.commands.map((command) => `${command[2]} ${command.at(-1)}`),
    [`east ${SIZE}=2g`, 'west rate=1'],
  );
});

test('the baseline outweighs the majority', (t) => {
  const { findings, fix } = withOdd(sized('50m'), sized('5m'), { baseline: 'south' });
  t.like(findings[0], { confidence: 'confirmed', object: { context: 'east' }, affects: [{ context: 'west' }] });
  t.deepEqual(
    fix.commands.map((command) => `${command[2]} ${command.at(-1)}`),
    [`east ${SIZE}=5m`, `west ${SIZE}=5m`],
  );
});

test('a tie shows both sides and picks neither; a cluster without the object has no vote', (t) => {
  const { findings, fix } = compare({ east: sized('50m'), west: sized('5m'), south: [], north: [] });
  t.deepEqual(fix.commands, []);
  t.is(findings[0].evidence[0].text, `${SIZE}: 50m in east; 5m in west`);
  t.regex(fix.steps[0], /--baseline east or --baseline west/);
});

for (const [key, usual, odd] of [
  ['ingress.kubernetes.io/url-map', 'k8s-um-1', 'k8s-um-2'],
  ['argocd.argoproj.io/tracking-id', 'a:x', undefined],
  ['work.karmada.io/permanent-id', '1', '2'],
  ['cloud.google.com/backend-config', '{"default":"a","ports":{}}', '{ "ports": {},\n "default": "a" }\n'],
  [`${ALB}/listen-ports`, '[{"HTTP":80},{"HTTPS":443}]', '[{"HTTPS": 443}, {"HTTP": 80}]'],
  [`${NGINX}/whitelist-source-range`, '192.0.2.0/24,198.51.100.0/24', '198.51.100.0/24, 192.0.2.0/24'],
  [`${NGINX}/server-snippet`, 'if ($a) {\n  return 403;\n}', 'if ($a) {\r\n    return 403;\n}\n\n'],
  [`${NGINX}/ssl-redirect`, 'false', 'False'],
  ['kubernetes.io/ingress.allow-http', undefined, 'true'],
  [SIZE, '1g', '1024M'],
]) {
  test(`no finding, and a line under Ignored: ${key}`, (t) => {
    const { findings, leftOut } = withOdd(annotated(usual && { [key]: usual }), annotated(odd && { [key]: odd }));
    t.deepEqual(findings, []);
    t.true(leftOut[0].startsWith(`Ingress shop/web: ${key}: `));
  });
}

for (const [key, usual, odd] of [
  ['ingress.kubernetes.io/ssl-redirect', 'true', 'false'],
  ['argocd.argoproj.io/sync-wave', '1', '2'],
  ['traefik.ingress.kubernetes.io/router.middlewares', 'auth,strip', 'strip,auth'],
  [`${NGINX}/whitelist-source-range`, '10.0.0.0/8', '0.0.0.0/0'],
  [`${NGINX}/auth-url`, 'https://auth.example.com/check', 'https://old.example.com/check'],
  [`${NGINX}/upstream-hash-by`, '$uri', '$host'],
  [`${NGINX}/auth-secret`, 'users', 'old-users'],
  [`${ALB}/listen-ports`, '[{"HTTPS":443}]', '[{"HTTP":443}]'],
  ['example.com/allowed-ips', '192.0.2.1', '192.0.2.2'],
  ['example.com/warn', 'always', 'never'],
  ['constructor', 'a', undefined],
]) {
  test(`drift: ${key}`, (t) => {
    const { found, fix } = withOdd(annotated({ [key]: usual }), annotated(odd && { [key]: odd }));
    t.deepEqual(found, DRIFT);
    t.is(fix.commands[0].at(-1), `${key}=${usual}`);
  });
}

for (const [key, ...values] of [
  [`${ALB}/certificate-arn`, 'arn:aws:acm:1', 'arn:aws:acm:1', 'arn:aws:acm:2'],
  [`${ALB}/subnets`, 'public-a', 'public-a', undefined],
  ['external-dns.alpha.kubernetes.io/hostname', 'a.example.com', 'a.example.com', 'b.example.com'],
  [`${ALB}/tags`, 'team=a,cluster=east', 'team=a,cluster=west', 'cluster=south,team=a'],
  ['example.com/bucket', 'logs-us-east-1', 'logs-us-east-1', 'logs-eu-central-1'],
  [`${NGINX}/auth-url`, 'https://a.example.com/x', 'https://b.example.com/x', 'https://c.example.com/x'],
  [`${NGINX}/whitelist-source-range`, '10.1.0.0/16', '10.2.0.0/16', '10.3.0.0/16'],
]) {
  test(`a note: ${key}`, (t) => {
    const [east, west, south] = values.map((value) => annotated(value && { [key]: value }));
    const { found, notes } = compare({ east, west, south });
    t.deepEqual([found, notes], [[], NOTE]);
  });
}

test("a value of each cluster's own may be missed, but is never copied", (t) => {
  const { found, fix } = withOdd(annotated({ [`${ALB}/certificate-arn`]: 'arn:aws:acm:1' }), annotated({}));
  t.deepEqual(found, DRIFT);
  t.deepEqual(fix.commands, []);
  t.regex(fix.steps.at(-1), /In south, change .*certificate-arn by hand/);
});

test("a value that names the cluster's own host is not copied either", (t) => {
  const at = (host, page) => ingress({ rules: [rule(host)] }, { [`${NGINX}/auth-signin`]: `https://${host}/${page}` });
  const clusters = { a: at('a.example.com', 'in'), b: at('b.example.com', 'in'), c: at('c.example.com', 'old') };
  const { found, fix } = compare(clusters);
  t.deepEqual([found, fix.commands], [['federation-drift c Ingress/web'], []]);
});

test("one cloud's annotations are not missed on another", (t) => {
  const aws = service({}, { 'service.beta.kubernetes.io/aws-load-balancer-scheme': 'internal' });
  const azure = service({}, { 'service.beta.kubernetes.io/azure-load-balancer-internal': 'true' });
  t.deepEqual(withOdd(aws, azure).found, []);
  t.deepEqual(withOdd(aws, service()).found, ['federation-drift south Service/web']);
});

test('a masked value is compared by its digest, and never written', (t) => {
  const withToken = (token) => annotated({ 'example.com/api-token': token });
  const differing = withOdd(withToken('s3cr3t-one'), withToken('s3cr3t-two'));
  t.deepEqual(
    [differing.found, differing.findings[0].table.rows[0].slice(1)],
    [[], ['*** (value 1)', '*** (value 1)', '*** (value 2)']],
  );
  t.deepEqual(withOdd(withToken('s3cr3t-one'), withToken('s3cr3t-one')).findings, []);
  const lacking = withOdd(withToken('s3cr3t-one'), annotated({}));
  t.deepEqual([lacking.found, lacking.commands], [DRIFT, []]);
  t.deepEqual(withOdd(withToken('s3cr3t-one'), [], { baseline: 'east' }).commands, []);
});

test('a long snippet is shown by the lines that differ, and written whole on one line', (t) => {
  const key = `${NGINX}/configuration-snippet`;
  const snippet = (middle) => ['a;', 'b;', 'c;', 'd;', middle, 'e;', ''].join('\n');
  const { findings, fix } = withOdd(annotated({ [key]: snippet('x;') }), annotated({ [key]: snippet('y;') }));
  t.is(findings[0].table.rows[0][3], '… 3 same lines\nd;\ny;\ne;');
  t.deepEqual(JSON.parse(fix.commands[0].at(-1)), { metadata: { annotations: { [key]: snippet('x;') } } });
});

test('--ignore-key takes globs, and what it hides is listed', (t) => {
  for (const glob of [SIZE, '*body-size', 'nginx.*']) {
    const { findings, leftOut } = withOdd(sized('50m'), sized('5m'), { ignoreKeys: [glob] });
    t.deepEqual([findings, leftOut], [[], [`Ingress shop/web: ${SIZE}: matches --ignore-key`]]);
  }
  t.deepEqual(withOdd(sized('50m'), sized('5m'), { ignoreKeys: ['traefik.*'] }).found, DRIFT);
});

test('--ignore and the annotation hide the finding, and count it', (t) => {
  const byRule = withOdd(sized('50m'), sized('5m'), { ignore: [{ id: 'federation-drift', objects: 'web' }] });
  const canary = annotated({ [SIZE]: '5m', 'kubectl-doctor/ignore': 'federation-drift' });
  for (const { findings, ignored } of [byRule, withOdd(sized('50m'), canary)])
    t.deepEqual([findings, ignored], [[], 1]);
});

test('the owner of the odd copy is named', (t) => {
  const owned = (labels) => withOdd(sized('50m'), sized('5m', { labels })).fix.caution;
  t.regex(owned({ 'argocd.argoproj.io/instance': 'shop' }), /^In south, Argo CD application "shop" .*proxy-body-size/);
  t.regex(owned({ 'karmada.io/managed': 'true' }), /^In south, Karmada owns this Ingress/);
  t.is(owned({}), undefined);
});
