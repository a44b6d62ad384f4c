import http from 'node:http';
import net from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import test, { type ExecutionContext } from 'ava';
import { ApiError } from '../../src/kube/api-error.ts';
import type { ApiClient } from '../../src/kube/api.ts';
import { explainFailure } from '../../src/kube/explain-failure.ts';
import { selfSigned } from './helpers/certificates.ts';
import { clientOf, type Setup } from './helpers/kubeconfigs.ts';
import { httpProxy, listen, refuse, serve, serverKeys, socksProxy, type Handler } from './helpers/servers.ts';

async function against(t: ExecutionContext, handler: Handler, setup?: Setup) {
  const server = await serve(t, handler);
  return { ...server, client: await clientOf(t, server.url, setup) };
}

async function explained(t: ExecutionContext, client: ApiClient) {
  const error = await t.throwsAsync(client.get('/'), { instanceOf: ApiError });
  const { message, nextStep } = explainFailure(error, client);
  return `${error.failure}: ${message} ${nextStep}`;
}

const silent = () => {};

test('requests share a connection, keep the path prefix, and take gzip', async (t) => {
  const { url, sockets } = await serve(t, (request, response) =>
    response.setHeader('content-encoding', request.headers['accept-encoding']!).end(gzipSync(`"${request.url}"`)),
  );
  const client = await clientOf(t, `${url}/k8s/c-1/`);
  t.is(await client.get('/api', { query: { a: ['1', '2'], b: undefined, c: 'x=y' } }), '/k8s/c-1/api?a=1&a=2&c=x%3Dy');
  t.is(await client.get('/apis'), '/k8s/c-1/apis');
  t.is(sockets.size, 1);
});

const passing: Record<string, Handler> = {
  '429': (_request, response) => refuse(response, 429, 'slow down', { 'retry-after': '1' }),
  '500': (_request, response) => refuse(response, 500),
  'a gateway page': (_request, response) => response.writeHead(502).end('<html>'),
  'a reset before the answer': (request) => void request.socket.destroy(),
  'a reset in the body': (request, response) => void response.write('{"a":', () => request.socket.destroy()),
  'a body cut short': (_request, response) => response.end('{"a":'),
  'gzip cut short': (_request, response) =>
    response.setHeader('content-encoding', 'gzip').end(gzipSync('{"a":1}').subarray(0, 14)),
};

for (const [fault, handler] of Object.entries(passing)) {
  const once: Handler = (...args) => (args[2] === 1 ? handler(...args) : 'fine');
  test(`a read recovers from ${fault}`, async (t) => {
    t.is(await (await against(t, once)).client.get('/'), 'fine');
  });
  if (fault === '429') continue;
  test(`a write is not repeated after ${fault}`, async (t) => {
    const { client, requests } = await against(t, once);
    await t.throwsAsync(client.send('POST', '/', {}), { instanceOf: ApiError });
    t.is(requests.length, 1);
  });
}

const loginPage = '<html><title>Sign in</title></html>';
const lasting: [string, Handler, RegExp, number][] = [
  ['403', (_request, response) => refuse(response, 403, 'no\npods'), /^forbidden: .*no pods/, 1],
  ['500', passing[500], /^server-error: .*readyz/, 4],
  ['resets', passing['a reset in the body'], /^unreachable: .*connection was cut/, 4],
  ['a long Retry-After', (_request, response) => refuse(response, 429, '', { 'retry-after': '60' }), /^throttled/, 1],
  ['a login page', (_request, response) => response.end(loginPage), /^bad-response: .*titled "Sign in"/, 1],
  ["a proxy's 404 page", (_request, response) => response.writeHead(404).end(loginPage), /^bad-response/, 1],
  ['a redirect', (_request, response) => refuse(response, 302, '', { location: '/sso?id=1' }), /redirect to \/sso /, 1],
];

for (const [fault, handler, says, tries] of lasting) {
  test(`explains ${fault}`, async (t) => {
    const { client, requests } = await against(t, handler);
    t.regex(await explained(t, client), says);
    t.is(requests.length, tries);
  });
}

test('explains a dead server, a silent one and one that stalls in the body', async (t) => {
  const dead = await against(t, silent);
  dead.stop();
  t.regex(await explained(t, dead.client), /^unreachable: .*connection refused/);
  const flags = { requestTimeoutMs: 200 };
  const noHandshake = await clientOf(t, `https://127.0.0.1:${(await listen(t, net.createServer())).port}`, { flags });
  const stalling = await against(t, (_request, response) => void response.write('{'), { flags });
  t.regex(await explained(t, noHandshake), /^timeout: .*answer within 0.2 s/);
  t.regex(await explained(t, stalling.client), /^timeout: .*answer within 0.2 s/);
});

test('explains TLS trouble', async (t) => {
  const { url } = await serve(t, () => 'fine');
  const stranger = { cluster: { 'certificate-authority-data': btoa(selfSigned('other').cert) } };
  t.regex(await explained(t, await clientOf(t, url, stranger)), /^tls: .*--certificate-authority/);
  const named = (tlsServerName: string) => clientOf(t, url, { flags: { tlsServerName } });
  t.regex(await explained(t, await named('example.org')), /^tls: .*--tls-server-name/);
  t.is(await (await named('api.example.com')).get('/'), 'fine');
  const plain = `https://127.0.0.1:${(await listen(t, http.createServer())).port}`;
  t.regex(await explained(t, await clientOf(t, plain)), /^tls: .*does not speak TLS/);
});

test("without an authority in the kubeconfig, the system's are trusted", async (t) => {
  const { url, client } = await against(t, () => 'fine');
  const cluster = { 'certificate-authority-data': null };
  const env = { SSL_CERT_FILE: client.write('bundle', serverKeys.cert) };
  t.is(await (await clientOf(t, url, { cluster, env })).get('/'), 'fine');
  t.regex(await explained(t, await clientOf(t, url, { cluster })), /^tls/);
});

for (const [kind, start] of Object.entries({
  HTTP: httpProxy,
  HTTPS: (t: ExecutionContext) => httpProxy(t, { secure: true }),
  SOCKS: socksProxy,
})) {
  test(`one tunnel through an ${kind} proxy carries all requests, and the server is still verified`, async (t) => {
    const [{ url, port }, proxy] = await Promise.all([serve(t, () => 'fine'), start(t)]);
    const client = await clientOf(t, url, { cluster: { 'proxy-url': proxy.url } });
    t.deepEqual([await client.get('/'), await client.get('/')], ['fine', 'fine']);
    t.is(proxy.tunnels.length, 1);
    const env = { HTTPS_PROXY: proxy.url };
    t.is(await (await clientOf(t, `https://api.example.com:${port}`, { env })).get('/'), 'fine');
    t.regex(await explained(t, await clientOf(t, `https://other.example.com:${port}`, { env })), /^tls/);
  });
}

test("a proxy's refusal is not taken for the API server's", async (t) => {
  const proxy = await httpProxy(t, { status: 403 });
  const { client } = await against(t, silent, { cluster: { 'proxy-url': proxy.url.replace('//', '//me:secret@') } });
  const text = await explained(t, client);
  t.regex(text, /^unreachable: .*through the proxy 127.*answered HTTP 403/);
  t.notRegex(text, /secret/);
  t.is(proxy.tunnels[0].headers['proxy-authorization'], `Basic ${btoa('me:secret')}`);
});

test('calls that wait on pods are bounded, never hold up a list, and can be cancelled', async (t) => {
  let full: () => void;
  const filled = new Promise<void>((resolve) => (full = resolve));
  const { client, requests } = await against(t, (request, _response, count) => {
    if (count === 64) full();
    return request.url === '/proxy' ? undefined : { items: [1] };
  });
  const stop = new AbortController();
  const calls = Array.from({ length: 80 }, () => client.raw('/proxy', { signal: stop.signal, timeoutMs: 60_000 }));
  await filled;
  t.like(await client.list('/', (item) => item), { items: [1] });
  t.is(requests.length, 65);
  stop.abort();
  const failures = await Promise.all(calls.map((call) => call.catch((error) => error.failure)));
  t.deepEqual(new Set(failures), new Set(['cancelled']));
});

test('raw gives any status, once, up to a size', async (t) => {
  const { client, requests } = await against(t, (_request, response) => void response.writeHead(503).write('abcdef'));
  t.like(await client.raw('/', { maxBytes: 4 }), { status: 503, body: 'abcd' });
  t.is(requests.length, 1);
});

test('a stream gives the body, or the refusal', async (t) => {
  const { client } = await against(t, (_request, response, count) =>
    count === 2 ? 'log' : refuse(response, count === 1 ? 429 : 404),
  );
  t.is(String(await buffer(client.stream('/'))), '"log"');
  t.like(await t.throwsAsync(buffer(client.stream('/'))), { failure: 'not-found' });
});
