import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import http from 'node:http';
import { basename, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { promisify } from 'node:util';
import test, { type ExecutionContext } from 'ava';
import { buildSync } from 'esbuild';
import { parse } from 'yaml';
import { ApiError } from '../../src/kube/api-error.ts';
import { listContexts } from '../../src/kube/contexts.ts';
import { explainFailure } from '../../src/kube/explain-failure.ts';
import { UserError } from '../../src/text/index.ts';
import { selfSigned } from './helpers/certificates.ts';
import { clientOf, scratch, type Setup } from './helpers/kubeconfigs.ts';
import { listen, refuse, serve, serverKeys, type Handler } from './helpers/servers.ts';

const apiVersion = 'client.authentication.k8s.io/v1';
const whoAmI: Handler = (request) =>
  request.headers.authorization ?? (request.socket as TLSSocket).getPeerCertificate?.().subject?.CN ?? 'nobody';
const nobodyGetsIn: Handler = (_request, response) => refuse(response, 401, 'Unauthorized');
const jwt = (exp: number) => `e30.${Buffer.from(JSON.stringify({ exp })).toString('base64url')}.x`;
const five = <T>(call: () => T) => Promise.all(Array.from({ length: 5 }, call));

/** `status` is JavaScript, in which `run` counts the starts. */
async function withPlugin(t: ExecutionContext, handler: Handler, status: string, exec = {}, setup: Setup = {}) {
  const log = join(scratch(t).folder, 'runs');
  const script = `const fs = require('fs');
    fs.appendFileSync(process.env.LOG, process.env.KUBERNETES_EXEC_INFO + '\\n');
    const run = fs.readFileSync(process.env.LOG, 'utf8').split('\\n').length - 1;
    console.log(JSON.stringify({ apiVersion: '${apiVersion}', kind: 'ExecCredential', status: ${status} }));`;
  const env = [{ name: 'LOG', value: log }];
  const plugin = { apiVersion, command: process.execPath, args: ['-e', script], env, interactiveMode: 'Never' };
  const client = await clientOf(t, (await serve(t, handler)).url, { user: { exec: { ...plugin, ...exec } }, ...setup });
  const lines = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []);
  return { client, runs: () => lines().map((line) => JSON.parse(line)) };
}

test('a plugin starts once, at the first request, and is told about the cluster', async (t) => {
  const extension = { audience: 'prod', retries: 3 };
  const cluster = { extensions: [{ name: 'client.authentication.k8s.io/exec', extension }] };
  const { client, runs } = await withPlugin(t, whoAmI, '{token: "t"}', { provideClusterInfo: true }, { cluster });
  t.is(runs().length, 0);
  t.deepEqual(await five(() => client.get('/')), Array(5).fill('Bearer t'));
  const info = { server: client.server, 'certificate-authority-data': btoa(serverKeys.cert), config: extension };
  t.deepEqual(runs(), [{ kind: 'ExecCredential', apiVersion, spec: { interactive: false, cluster: info } }]);
});

test('a refused token is renewed once for all requests', async (t) => {
  const handler: Handler = (...args) => (whoAmI(...args) === 'Bearer t1' ? nobodyGetsIn : whoAmI)(...args);
  const { client, runs } = await withPlugin(t, handler, '{token: "t" + run}');
  t.deepEqual(await five(() => client.get('/')), Array(5).fill('Bearer t2'));
  t.is(runs().length, 2);
});

test('a login that never works does not start the plugin over and over', async (t) => {
  const { client, runs } = await withPlugin(t, nobodyGetsIn, '{token: "t" + run}');
  for (let i = 0; i < 4; i++) t.like(await t.throwsAsync(client.get('/')), { failure: 'unauthorized' });
  t.is(runs().length, 2);
});

test.serial('an expired token is renewed before it is sent', async (t) => {
  const { client } = await withPlugin(t, whoAmI, '{token: "t" + run, expirationTimestamp: "2099-01-01T00:00:00Z"}');
  t.is(await client.get('/'), 'Bearer t1');
  const { now } = Date;
  t.teardown(() => void (Date.now = now));
  Date.now = () => Date.parse('2099-01-02');
  t.is(await client.get('/'), 'Bearer t2');
});

test('a new certificate from a plugin is not sent over the old connection', async (t) => {
  const pairs = ['old', 'new'].map((name) => selfSigned(name));
  const statuses = JSON.stringify(pairs.map(({ cert, key }) => ({ clientCertificateData: cert, clientKeyData: key })));
  const handler: Handler = (...args) => (whoAmI(...args) === 'old' ? nobodyGetsIn : whoAmI)(...args);
  const { client } = await withPlugin(t, handler, `${statuses}[run - 1]`);
  t.is(await client.get('/'), 'new');
});

test.serial('plugins that may prompt take turns, and their time is not held against the request', async (t) => {
  const { isTTY } = process.stdin;
  t.teardown(() => void (process.stdin.isTTY = isTTY));
  process.stdin.isTTY = true;
  const lock = JSON.stringify(join(scratch(t).folder, 'terminal'));
  const wait = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100)';
  const status = `(fs.mkdirSync(${lock}), ${wait}, fs.rmdirSync(${lock}), {token: "t"})`;
  let prompts = 0;
  const setup = { onPrompt: () => prompts++, flags: { requestTimeoutMs: 2000 } };
  const logins = await Promise.all(
    [1, 2].map(() => withPlugin(t, whoAmI, status, { interactiveMode: 'Always' }, setup)),
  );
  t.deepEqual(await Promise.all(logins.map(({ client }) => client.get('/'))), ['Bearer t', 'Bearer t']);
  t.is(prompts, 2);
  t.like(logins[0].runs(), [{ spec: { interactive: true } }]);
  t.like(listContexts({ kubeconfig: logins[0].client.file }, {}), [{ mayPrompt: true }]);
});

for (const [fault, exec, says] of [
  ['is missing', { command: './absent', installHint: 'Get it from example.com' }, /not installed Get it from/],
  ['fails', { args: ['-e', 'console.error("session expired"); process.exit(2)'] }, /status 2: session expired/],
  ['prints something else', { args: ['-p', '"secret"'] }, /did not print an ExecCredential/],
  ['gives nothing', {}, /neither a token nor a certificate/],
  ['needs a terminal', { interactiveMode: 'Always' }, /needs a terminal/],
] as const) {
  test(`explains a plugin that ${fault}`, async (t) => {
    const { client } = await withPlugin(t, whoAmI, '{}', exec);
    const { message, nextStep } = await t.throwsAsync(client.get('/'), { instanceOf: UserError });
    t.regex(`${message} ${nextStep}`, says);
  });
}

test('closing the client ends a plugin that hangs', async (t) => {
  const hang = { args: ['-e', 'console.error(); setInterval(() => {}, 1000)'] };
  const { client } = await withPlugin(t, whoAmI, '{}', hang, { onPrompt: () => client.close() });
  t.like(await t.throwsAsync(client.get('/')), { failure: 'cancelled' });
});

test('a token file is read again when its token is refused', async (t) => {
  const { url } = await serve(t, (...args) => (args[2] === 2 ? nobodyGetsIn : whoAmI)(...args));
  const client = await clientOf(t, url, { user: { tokenFile: 'token' }, files: { token: 'old\n' } });
  t.is(await client.get('/'), 'Bearer old');
  client.write('token', 'new');
  t.is(await client.get('/'), 'Bearer new');
});

test('basic auth and impersonation flags become headers', async (t) => {
  const { url } = await serve(t, (request) => request.headersDistinct);
  const flags = { username: 'a', password: 'b', as: 'me', asGroup: ['x', 'y'], asUserExtra: ['a/b=1', 'a/b=c=d'] };
  t.like(await (await clientOf(t, url, { flags })).get('/'), {
    authorization: [`Basic ${btoa('a:b')}`],
    'impersonate-user': ['me'],
    'impersonate-group': ['x', 'y'],
    'impersonate-extra-a%2fb': ['1', 'c=d'],
  });
});

test('no token is sent over plain HTTP', async (t) => {
  const server = http.createServer((request, response) => response.end(JSON.stringify(whoAmI(request, response, 1))));
  const client = await clientOf(t, `http://127.0.0.1:${(await listen(t, server)).port}`, { user: { token: 't' } });
  t.is(await client.get('/'), 'nobody');
});

test('OIDC refreshes an expired token, and saves the new ones', async (t) => {
  const fresh = jwt(4e9);
  const issuer = await serve(t, async (request, response) => {
    if (request.method === 'GET') return { token_endpoint: `https://${request.headers.host}/token` };
    const form = new URLSearchParams(await text(request));
    if (form.get('refresh_token') === 'r1' && form.get('client_id') === 'cli') {
      return { id_token: fresh, refresh_token: 'r2' };
    }
    return response.writeHead(400).end('{"error_description": "token revoked"}');
  });
  const { url } = await serve(t, whoAmI);
  const issuedBy = { 'idp-issuer-url': issuer.url, 'idp-certificate-authority-data': btoa(serverKeys.cert) };
  const oidc = (refresh: string, token = jwt(1)) => {
    const config = { ...issuedBy, 'client-id': 'cli', 'id-token': token, 'refresh-token': refresh };
    return { 'auth-provider': { name: 'oidc', config } };
  };
  t.is(await (await clientOf(t, url, { user: oidc('r1', fresh) })).get('/'), `Bearer ${fresh}`);
  t.is(issuer.requests.length, 0);

  const client = await clientOf(t, url, { user: oidc('r1') });
  const before = parse(readFileSync(client.file, 'utf8'));
  t.is(await client.get('/'), `Bearer ${fresh}`);
  t.deepEqual(parse(readFileSync(client.file, 'utf8')), {
    ...before,
    users: [{ name: 'test', user: oidc('r2', fresh) }],
  });

  const revoked = await clientOf(t, url, { user: oidc('r0') });
  await t.throwsAsync(revoked.get('/'), { instanceOf: UserError, message: /did not refresh it: token revoked/ });
});

const expired = selfSigned('me', '2021-03-04');
for (const [login, user, says] of [
  ['token', { token: jwt(1614816000) }, 'the token, which expired on 2021-03-04 at 00:00 UTC'],
  ['token that has not expired', { token: jwt(4e9) }, 'the token'],
  [
    'certificate',
    { 'client-certificate-data': btoa(expired.cert), 'client-key-data': btoa(expired.key) },
    'the client certificate, which expired on 2021-03-04 at 00:00 UTC',
  ],
] as const) {
  test(`explains a refused ${login}`, async (t) => {
    const { url } = await serve(t, nobodyGetsIn);
    const client = await clientOf(t, url, { user });
    const error = await t.throwsAsync(client.get('/'), { instanceOf: ApiError });
    t.is(explainFailure(error, client).message, `The API server at ${url} (context test) refused ${says}`);
  });
}

test("kuberc's policy decides whether a plugin is started", async (t) => {
  const { folder, write } = scratch(t);
  const [PATH, name] = [dirname(process.execPath), basename(process.execPath)];
  const allowing = (entry) => ({ credentialPluginPolicy: 'Allowlist', credentialPluginAllowlist: [entry] });
  const denyAll = 'kind: Preference\r\ncredentialPluginPolicy: DenyAll\r\n';
  for (const [kuberc, refusal, more] of [
    [{ kind: 'Preference' }],
    ['aliases: ['],
    [{ credentialPluginPolicy: 'AllowAll' }],
    [allowing({ command: process.execPath })],
    [allowing({ name })],
    [allowing({ command: `/elsewhere/${name}` }), /is not allowed: .* Allowlist/],
    [denyAll, /is not allowed: .*kuberc has credentialPluginPolicy DenyAll/],
    [Buffer.from(`\ufeff${denyAll}`, 'utf16le'), /DenyAll/],
    [`kind: Preference\n---\n${denyAll}`, /DenyAll/],
    [denyAll, undefined, { KUBERC: 'off' }],
    [denyAll, undefined, { KUBERC: write('other', {}) }],
    [{}, /Cannot read the kuberc/, { KUBERC: join(folder, 'absent') }],
    [{ credentialPluginPolicy: 'denyall' }, /must be AllowAll, DenyAll or Allowlist/],
    [{ credentialPluginAllowlist: [{ name }] }, /needs credentialPluginPolicy: Allowlist/],
    [`${denyAll}aliases: [`, /is not valid/],
  ]) {
    write('.kube/kuberc', kuberc);
    const { client, runs } = await withPlugin(t, whoAmI, '{token: "t"}', {}, { env: { HOME: folder, PATH, ...more } });
    if (refusal) await t.throwsAsync(client.get('/'), { instanceOf: UserError, message: refusal });
    else t.is(await client.get('/'), 'Bearer t');
    t.is(runs().length, refusal ? 0 : 1);
  }
});

test('a kubeconfig cannot get round the allowlist with variables of its own', async (t) => {
  const { folder, write } = scratch(t);
  const script = (token) => `#!/bin/sh\necho '${JSON.stringify({ apiVersion, status: { token } })}'\n`;
  const [trusted, other] = ['trusted', 'other'].map((name) => dirname(write(`${name}/login`, script(name))));
  const kuberc = write('kuberc', {
    credentialPluginPolicy: 'Allowlist',
    credentialPluginAllowlist: [{ command: 'login' }],
  });
  const exec = {
    command: 'login',
    env: [
      { name: 'PATH', value: other },
      { name: 'KUBERC', value: 'off' },
    ],
  };
  const { client } = await withPlugin(t, whoAmI, '', exec, { env: { HOME: folder, PATH: trusted }, flags: { kuberc } });
  t.is(await client.get('/'), 'Bearer trusted');
});

test('on Windows a .cmd plugin is started through the command interpreter', async (t) => {
  const { write } = scratch(t);
  // Windows is played by a platform name and a script in the place of cmd.exe.
  const comspec = write('cmd.exe', '#!/bin/sh\necho "$@"\n');
  const run = { command: write('login.cmd', '@echo off'), args: ['a&b'], interactive: false, env: {} };
  const contents = `Object.defineProperty(process, 'platform', { value: 'win32' });
    require('./src/kube/run-plugin.ts').runPlugin({ ...${JSON.stringify(run)}, signal: new AbortController().signal }).then(console.log);`;
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: '.' },
    bundle: true,
    platform: 'node',
    write: false,
  });
  const { stdout } = await promisify(execFile)(process.execPath, [write('run.cjs', outputFiles[0].text)], {
    env: { comspec },
  });
  t.regex(stdout, /\/c ".*login\.cmd" "a&b""/);
});
