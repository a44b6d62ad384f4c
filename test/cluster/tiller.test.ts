// The real tiller, with the real Helm 2 as the judge.
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import test, { type ExecutionContext } from 'ava';
import { parse, stringify } from 'yaml';
import { faultProxy } from '../lab/fault-proxy.ts';
import { chart, helmOf, helmProgram, realTiller } from '../lab/helm.ts';
import { busybox, eventually, must, object, openStage, run } from '../lab/index.ts';
import { userWith } from '../lab/users.ts';
import { certificateFor, tlsSecret } from '../support/certificate.ts';

function folderFor(t: ExecutionContext) {
  const folder = mkdtempSync(`${tmpdir()}/helm-`);
  t.teardown(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A stage with tiller, and an environment in which `helm` is Helm 2. */
async function withTiller(t: ExecutionContext, options = {}, ...objects) {
  const s = await openStage(t);
  await s.apply(...objects, ...realTiller(options));
  await s.rollout('deploy/tiller-deploy');
  const home = folderFor(t);
  symlinkSync(await helmProgram(2), `${home}/helm`);
  const env = { KUBECONFIG: s.kubeconfig, HELM_HOME: home, PATH: `${home}:${process.env.PATH}` };
  const diagnose = async (more = {}) => (await s.doctor('helm --hold 1s', { env: { ...env, ...more } })).report;
  const list = (more = {}, seconds = 60) =>
    run(['helm', 'list', '--tiller-namespace', s.namespace], { env: { ...env, ...more }, seconds });
  return { s, home, env, diagnose, list };
}

const ids = ({ findings }) => findings.map(({ id }) => id).filter((id) => id !== 'tiller-open');

test('a frozen tiller is told from one that works, and the fix brings Helm back', async (t) => {
  const freezer = { name: 'freezer', image: busybox, command: ['sleep', '1d'] };
  const { s, env, diagnose, list } = await withTiller(t, { pod: { shareProcessNamespace: true }, sidecars: [freezer] });
  t.deepEqual(ids(await diagnose()), []);
  const [pod] = await s.pods('helm');
  t.like(await s.exec(pod.metadata.name, 'kill -STOP $(pidof tiller)', 'freezer'), { status: 0 });

  const [report, hung] = await Promise.all([diagnose(), list({}, 8)]);
  t.not(hung.status, 0);
  t.deepEqual(ids(report), ['tiller-not-answering']);
  for (const command of report.findings[0].fixes[0].commands) await must(command, { env });
  await eventually(async () => (await list({}, 15)).status === 0);
  t.deepEqual(ids(await diagnose()), []);
});

test('a client that is newer than tiller is named, and Helm 3 on the PATH is not', async (t) => {
  const { diagnose, list } = await withTiller(t, { image: 'old-tiller' });
  t.regex((await list()).stderr, /incompatible versions/);
  const report = await diagnose();
  t.deepEqual(ids(report), ['tiller-client-incompatible']);
  t.regex(report.findings[0].summary, /Tiller 2\.14\.3 refuses your Helm 2\.17\.0/);
  t.deepEqual(ids(await diagnose({ PATH: process.env.PATH })), []);
});

for (const [flag, wants] of [
  ['--tls', /wants TLS, so/],
  ['--tls-verify', /wants TLS and a client certificate/],
] as const) {
  test(`a tiller with ${flag} is told, and the printed command reaches it`, async (t) => {
    const pair = certificateFor(['localhost']);
    const files = ['--tls-key=/certs/tls.key', '--tls-cert=/certs/tls.crt', '--tls-ca-cert=/certs/tls.crt'];
    const container = {
      command: ['/bin/tiller', flag, ...files],
      volumeMounts: [{ name: 'certs', mountPath: '/certs' }],
    };
    const pod = { volumes: [{ name: 'certs', secret: { secretName: 'certs' } }] };
    const { home, env, diagnose } = await withTiller(
      t,
      { container, pod },
      { apiVersion: 'v1', ...tlsSecret('certs', pair) },
    );
    const report = await diagnose();
    t.deepEqual(ids(report), ['tiller-wants-tls']);
    const { summary, fixes } = report.findings.find(({ id }) => id === 'tiller-wants-tls');
    t.regex(summary, wants);
    writeFileSync(`${home}/cert.pem`, pair.cert);
    writeFileSync(`${home}/key.pem`, pair.key);
    t.regex(await must(fixes[0].commands[0], { env }), /Server: .*v2\.17\.0/);
  });
}

test('through a proxy that passes one protocol alone, the verdict is that of Helm 2', async (t) => {
  const { s, diagnose, list } = await withTiller(t);
  const { token } = await userWith(s, [], { rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }] });
  const passing = async (protocol: RegExp) => ({
    KUBECONFIG: await faultProxy(t, s.cluster, token, ({ forward }) => forward(), protocol),
  });
  const [spdy, webSocket] = [await passing(/spdy/i), await passing(/websocket/i)];
  t.is((await list(spdy)).status, 0);
  t.deepEqual(ids(await diagnose(spdy)), []);
  t.is((await list(webSocket)).status, 1);
  const report = await diagnose(webSocket);
  t.deepEqual(ids(report), ['tiller-forward-failed']);
  t.regex(report.findings[0].summary, /passes WebSockets but not SPDY/);
});

test('a printed helm command reaches the cluster that --cluster chose', async (t) => {
  const s = await openStage(t);
  await helmOf(3, s, 'install', 'shop', chart(s, object('v1', 'ConfigMap', 'settings')));
  await s.delete('configmap/settings');
  const config = parse(readFileSync(s.kubeconfig, 'utf8'));
  config.clusters = [
    { ...config.clusters[0], name: 'chosen' },
    { name: config.clusters[0].name, cluster: { server: 'https://127.0.0.1:1' } },
  ];
  const env = { KUBECONFIG: `${folderFor(t)}/config` };
  writeFileSync(env.KUBECONFIG, stringify(config));
  const { report } = await s.doctor('helm shop --cluster chosen', { env });
  for (const command of report.findings[0].fixes[0].commands) await must(command, { env });
  t.truthy(await s.get('configmap/settings'));
});
