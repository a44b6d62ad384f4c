import { delimiter } from 'node:path';
import test from 'ava';
import { stringify } from 'yaml';
import { connect } from '../../src/kube/connect.ts';
import { listContexts } from '../../src/kube/contexts.ts';
import { chooseProxy } from '../../src/kube/proxy-choice.ts';
import { UserError } from '../../src/text/index.ts';
import { selfSigned } from './helpers/certificates.ts';
import { kubeconfig, scratch } from './helpers/kubeconfigs.ts';
import { serve, serverKeys } from './helpers/servers.ts';

const server = 'https://127.0.0.1:1';
const prod = kubeconfig('prod', { server }, { token: 'secret' }, { namespace: 'shop' });
const yaml = stringify(prod);
const withUser = (user: object) => kubeconfig('prod', { server }, user);
const withCluster = (cluster: object) => kubeconfig('prod', { server, ...cluster });

test('files merge so that the first wins, and missing or empty ones are skipped', async (t) => {
  const { write } = scratch(t);
  const files = [
    '/nonexistent',
    write('empty', ''),
    write('nulls', 'clusters: null\nusers: ~\ncontexts:\ncurrent-context: ""\n'),
    write('a', prod),
    write('b', kubeconfig('prod', { server: 'https://127.0.0.1:2' })),
    write('c', kubeconfig('dev', { server: 'https://127.0.0.1:3' })),
  ];
  const env = { KUBECONFIG: files.join(delimiter) };
  t.like(await connect({}, env), { context: 'prod', server, namespace: 'shop' });
  t.like(await connect({ context: 'dev' }, env), { server: 'https://127.0.0.1:3', namespace: 'default' });
  t.like(await connect({ kubeconfig: files[4] }, env), { server: 'https://127.0.0.1:2' });
  t.deepEqual(listContexts({ context: 'dev' }, env), [
    { name: 'prod', server, current: false, mayPrompt: false },
    { name: 'dev', server: 'https://127.0.0.1:3', current: true, mayPrompt: false },
  ]);
});

for (const [form, content] of Object.entries({
  'a byte order mark and CRLF': `\ufeff${yaml.replaceAll('\n', '\r\n')}`,
  'UTF-16 LE': Buffer.from(`\ufeff${yaml}`, 'utf16le'),
  'UTF-16 BE': Buffer.from(`\ufeff${yaml}`, 'utf16le').swap16(),
  'JSON with tabs': JSON.stringify(prod, null, '\t'),
  'document markers': `---\n${yaml}---\n`,
  'a repeated key': `current-context: old\n${yaml}`,
  'a merge key': `base: &base {namespace: shop}\n${yaml.replace('namespace: shop', '<<: *base')}`,
})) {
  test(`reads a kubeconfig with ${form}`, async (t) => {
    const client = await connect({ kubeconfig: scratch(t).write('config', content) }, {});
    t.like(client, { context: 'prod', server, namespace: 'shop' });
  });
}

test('a name that looks like a number keeps its spelling', async (t) => {
  const client = await connect({ kubeconfig: scratch(t).write('config', yaml.replace('shop', '007')) }, {});
  t.is(client.namespace, '007');
});

const [mine, other] = [selfSigned('me'), selfSigned('other')];
const mistakes: [string, string | object, RegExp, object?][] = [
  ['an empty file', '', /No kubeconfig with a cluster.*--kubeconfig/],
  ['a missing file', '', /Cannot read the kubeconfig .*absent: no such file/, { kubeconfig: 'absent' }],
  ['broken YAML', 'users:\n- name: a\n  user: {token: secret\nkind: x', /config, line \d, is not valid/],
  ['a manifest', 'kind: Pod', /its kind is Pod/],
  ['plain text', 'hello', /holds no clusters/],
  ['a map for a list', 'clusters: {a: b}', /"clusters" must be a list/],
  ['a misspelt context', prod, /no context named "prd".*Did you mean "prod"/, { context: 'prd' }],
  ['an unknown user', prod, /no user named "somebody".*get-users/, { user: 'somebody' }],
  ['a stale current context', { ...prod, 'current-context': 'gone' }, /no context named "gone"/],
  ['no current context', { ...prod, 'current-context': '' }, /no current context.*--context: prod/],
  ['a missing cluster', { ...prod, clusters: [] }, /no cluster named "prod"/],
  ['a bad server', prod, /not a web address/, { server: 'ftp://example.com' }],
  ['a missing authority', withCluster({ 'certificate-authority': 'ca.crt' }), /ca\.crt: no such file/],
  ['redacted data', withCluster({ 'certificate-authority-data': 'DATA+OMITTED' }), /is not PEM/],
  ['a bad proxy', withCluster({ 'proxy-url': 'ftp://me:secret@example.com' }), /proxy-url .* not a proxy/],
  ['a certificate alone', withUser({ 'client-certificate-data': btoa(mine.cert) }), /has no key/],
  [
    'the wrong key',
    withUser({ 'client-certificate-data': btoa(mine.cert), 'client-key-data': btoa(other.key) }),
    /key values mismatch/,
  ],
  ['a token of two lines', withUser({ token: 'secret\nsecret' }), /line break/],
  ['a removed provider', withUser({ 'auth-provider': { name: 'gcp' } }), /gke-gcloud-auth-plugin/],
  ['an old plugin', withUser({ exec: { command: 'aws', apiVersion: 'v1alpha1' } }), /unsupported apiVersion/],
  ['a group with no user', prod, /Add --as/, { asGroup: ['ops'] }],
  ['an extra with no value', prod, /key=value/, { as: 'me', asUserExtra: ['scope'] }],
];

for (const [mistake, content, says, flags] of mistakes) {
  test(`explains ${mistake}`, async (t) => {
    const connecting = connect({ kubeconfig: scratch(t).write('config', content), ...flags }, {});
    const { message, nextStep } = await t.throwsAsync(connecting, { instanceOf: UserError });
    t.regex(`${message} ${nextStep}`, says);
    t.notRegex(message, /secret/);
  });
}

test('in a pod, its service account is used unless a kubeconfig names a cluster', async (t) => {
  const { port, url } = await serve(t, (request) => request.headers.authorization);
  const { folder, write } = scratch(t);
  write('token', 'pod-token\n');
  write('ca.crt', serverKeys.cert);
  write('namespace', 'jobs');
  const env = { HOME: folder, KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(port) };
  const inPod = (flags: object) => connect(flags, env, { podAccountFolder: folder });
  const client = await inPod({});
  t.like(client, { context: '', server: url, namespace: 'jobs' });
  t.is(await client.get('/'), 'Bearer pod-token');
  t.like(await inPod({ kubeconfig: write('config', prod) }), { server, namespace: 'shop' });
});

test('the proxy is chosen by the rules of Go', (t) => {
  const proxied = (host: string, NO_PROXY = '') =>
    chooseProxy(new URL(`https://${host}`), undefined, { https_proxy: 'proxy.example.com:3128', NO_PROXY })?.href;
  t.is(proxied('api.example.com'), 'http://proxy.example.com:3128/');
  for (const [host, exceptions] of [
    ['localhost'],
    ['127.0.0.2'],
    ['[::1]'],
    ['api.example.com', '*'],
    ['api.example.com', 'example.org, Example.com'],
    ['api.example.com', '*.example.com'],
    ['api.example.com', 'api.example.com:443'],
    ['192.0.2.7:6443', '192.0.2.0/24'],
    ['[2001:db8::1]', '2001:db8::/32'],
  ]) {
    t.is(proxied(host, exceptions), undefined, `${host} ${exceptions}`);
  }
  for (const [host, exceptions] of [
    ['example.com', '.example.com'],
    ['api.example.com', 'ample.com'],
    ['api.example.com:6443', 'api.example.com:443'],
    ['192.0.2.7', '198.51.100.0/24,192.0.2.0/99,2.7'],
  ]) {
    t.truthy(proxied(host, exceptions), `${host} ${exceptions}`);
  }
});
