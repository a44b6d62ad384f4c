import { Readable } from 'node:stream';
import test from 'ava';
import { catalog } from '../../src/app/catalog.ts';
import { listChanges } from '../../src/app/changes.ts';
import { Redactor } from '../../src/redact/index.ts';
import { renderers } from '../../src/report/index.ts';
import { describeChange, describeFields } from '../../src/report/timeline.ts';
import { commands, crashed, deployment, event, named, revision, service } from '../checks/workload/objects.ts';
import { ago, diagnose } from '../support/diagnose.ts';

const OLD = 30 * 86400;
const VERSIONS = { Deployment: 'apps/v1', ReplicaSet: 'apps/v1', NetworkPolicy: 'networking.k8s.io/v1' };
const style = { width: 100, color: false, shell: 'posix', failing: ['error'] };

function wrote(manager, seconds, ...paths) {
  const fieldsV1 = {};
  for (const path of paths)
    path.split('/').reduce((tree, key) => (tree[key.startsWith('k:') ? key : `f:${key}`] ??= {}), fieldsV1);
  return { manager, operation: 'Update', time: ago(seconds), fieldsV1 };
}

const withMetadata = (object, metadata) => ({ ...object, metadata: { ...object.metadata, ...metadata } });
const applied = (object) => ({ 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(object) });
const usesConfig = { envFrom: [{ configMapRef: { name: 'settings' } }] };

function settings(before, data, seconds = 600) {
  const managedFields = [
    wrote('kubectl-client-side-apply', OLD, 'data/REGION'),
    wrote('kubectl-edit', seconds, ...Object.keys(data).map((key) => `data/${key}`)),
  ];
  return withMetadata(named('ConfigMap', 'settings', { data }), {
    creationTimestamp: ago(OLD),
    managedFields,
    annotations: applied({ data: before }),
  });
}

function rolledOut(options, seconds = 300) {
  const [own, ...rest] = deployment('web', { ...options, number: 2, age: seconds });
  const managedFields = [wrote('helm', seconds, 'spec/template')];
  return [
    withMetadata(own, { creationTimestamp: ago(OLD), managedFields }),
    rest,
    revision('web', 1, { pods: 0, age: OLD, container: usesConfig }),
  ];
}

/** Reads the objects as a dump that was taken at NOW. */
async function changes(objects, request = {}) {
  const now = event('other', 'Pulled', '', { since: 0, type: 'Normal' });
  const items = [objects, now].flat(Infinity).map((each) => ({
    apiVersion: VERSIONS[each.kind] ?? 'v1',
    ...each,
    metadata: { namespace: 'shop', uid: each.metadata.name, creationTimestamp: ago(OLD), ...each.metadata },
  }));
  const stdin = Readable.from([Buffer.from(JSON.stringify({ apiVersion: 'v1', kind: 'List', items }))]);
  const caller = {
    env: {},
    signal: new AbortController().signal,
    stdin,
    redactor: new Redactor(),
    progress() {},
    warn() {},
  };
  const { report } = await listChanges(
    { catalog, connection: {}, files: ['-'], probe: 'off', ignore: [], ...request },
    caller,
  );
  return {
    report,
    lines: report.changes.map((change) => [describeChange(change), ...describeFields(change)].join('; ')),
  };
}

test('edits and rollouts come in order, with their managers and values', async (t) => {
  const objects = [
    settings({ TIMEOUT: '30s' }, { TIMEOUT: '1s' }),
    rolledOut({ container: { ...usesConfig, image: 'registry.example.com/app:2' } }),
  ];
  t.deepEqual((await changes(objects)).lines, [
    'ConfigMap shop/settings: edited by kubectl-edit; data.TIMEOUT: 30s → 1s',
    'Deployment shop/web: rolled out revision 2 by helm; containers[main].image: registry.example.com/app:1 → registry.example.com/app:2',
  ]);
  t.is((await changes(objects, { periodMs: 400_000 })).lines.length, 1);
});

test('an object is told with what it needs and what leads to it, and nothing else', async (t) => {
  const edited = (name) =>
    withMetadata(service(name, { ports: [{ port: 80, targetPort: 8000 }] }), {
      annotations: applied({ spec: { ports: [{ port: 80, targetPort: 8080 }] } }),
      managedFields: [wrote('kubectl-patch', 100, 'spec/ports/k:{"port":80,"protocol":"TCP"}/targetPort')],
    });
  const objects = [
    settings({ A: '1' }, { A: '2' }),
    deployment('web', { age: OLD, container: usesConfig }),
    edited('web'),
    edited('blog'),
  ];
  t.deepEqual((await changes(objects, { object: 'deploy/web' })).lines, [
    'ConfigMap shop/settings: edited by kubectl-edit; data.A: 1 → 2',
    'Service shop/web: edited by kubectl-patch; spec.ports[80].targetPort: 8080 → 8000',
  ]);
});

test('no secret value is shown, before or after', async (t) => {
  const secret = withMetadata(named('Secret', 'db', { data: { password: btoa('new-hunter2') } }), {
    annotations: applied({ stringData: { password: 'old-hunter2' } }),
    managedFields: [wrote('kubectl-patch', 100, 'data/password')],
  });
  const config = settings(
    { DB_PASSWORD: 'old-hunter2', 'app.yaml': 'a: 1\npassword: old-hunter2\n' },
    { DB_PASSWORD: 'new-hunter2', 'app.yaml': 'a: 2\npassword: new-hunter2\n' },
  );
  const { report, lines } = await changes([
    secret,
    config,
    deployment('web', { age: OLD, container: { envFrom: [{ secretRef: { name: 'db' } }] } }),
  ]);
  t.is(lines[1], 'Secret shop/db: edited by kubectl-patch; data.password');
  t.regex(lines[0], /a: 1[^]*a: 2/);
  t.notRegex(JSON.stringify(report), /hunter2/);
});

test("scaling is told, but not a rollout's own steps", async (t) => {
  const scaled = (message, since) =>
    event('web', 'ScalingReplicaSet', `Scaled ${message}`, { kind: 'Deployment', type: 'Normal', since });
  const events = [
    scaled('up replica set web-r2 from 0 to 1', 300),
    scaled('up replica set web-r2 from 1 to 2', 280),
    scaled('down replica set web-r1 from 1 to 0', 260),
    scaled('down replica set web-r2 from 2 to 1', 100),
  ];
  t.deepEqual((await changes([rolledOut({ container: usesConfig }), events])).lines.slice(1), [
    'Deployment shop/web: scaled; replicas: 2 → 1',
  ]);
});

test('going back to a template is dated by its write', async (t) => {
  const [own, current, pods] = deployment('web', { number: 3, age: OLD });
  current.metadata.annotations['deployment.kubernetes.io/revision-history'] = '1';
  const bad = revision('web', 2, { pods: 0, age: 900, container: { image: 'registry.example.com/app:2' } });
  const { lines } = await changes([
    withMetadata(own, { managedFields: [wrote('kubectl', 60, 'spec/template')] }),
    current,
    pods,
    bad,
  ]);
  t.regex(
    lines.join('\n'),
    /^.*rolled out revision 2; .*app:1 → .*app:2\n.*rolled back as revision 3 by kubectl; .*app:2 → .*app:1$/,
  );
});

test('every format tells the timeline, and a dump without managedFields says so', async (t) => {
  const { report } = await changes([settings({ A: '1' }, { A: '2' })]);
  for (const render of Object.values(renderers)) t.regex(await render(report, style), /kubectl-edit/);
  t.regex((await changes([deployment('web')])).report.appendices[0].lines[0], /--show-managed-fields/);
});

test('a finding has the changes on its chain from before it began, and no others', async (t) => {
  const crashing = (edited) =>
    diagnose(
      [
        rolledOut({ state: crashed(), container: usesConfig }),
        settings({ A: '1' }, { A: '2' }, edited),
        withMetadata(service('blog'), { creationTimestamp: ago(400) }),
      ],
      { target: 'deploy/web' },
    );
  const told = ({ findings: [{ changes }] }) => changes.map(({ type, object }) => `${type} ${object.name}`);
  t.is(crashing(340).findings[0].since, ago(300));
  t.deepEqual(told(crashing(340)), ['edited settings', 'rolled-out web']);
  t.deepEqual(told(crashing(100)), ['rolled-out web']);
  t.deepEqual(told(crashing(9000)), ['rolled-out web']);
  t.regex(await renderers.text(crashing(340), style), /Changed +40s before it began, ConfigMap shop\/settings: edited/);
});

test('what cannot be read of the history is no gap in the diagnosis', (t) => {
  const report = diagnose([deployment('web', { state: crashed(), container: usesConfig })], {
    forbidden: ['ConfigMap'],
  });
  t.deepEqual(report.found, ['workload-crashing Deployment/web']);
  t.false(report.skipped.some(({ code }) => code === 'crashed'));
});

test('a crash is laid to an edit only where the log names the setting or its value', (t) => {
  const crashing = (config, line, probes = {}) =>
    diagnose([deployment('web', { state: crashed(), container: usesConfig }), config], {
      probes: { log: () => ({ lines: [line] }), ...probes },
    });
  const edited = settings({ TIMEOUT: '30s', MODE: 'fast' }, { TIMEOUT: '45sec', MODE: 'fast' });
  const report = crashing(edited, 'fatal: unknown unit in duration "45sec"');
  t.deepEqual(report.found, ['workload-crashes-on-edited-config ConfigMap/settings']);
  t.deepEqual(commands(report), [
    'patch configmap settings --type=merge -p {"data":{"TIMEOUT":"30s"}}',
    'rollout restart deployment web',
  ]);
  t.deepEqual(crashing(edited, 'fatal: TIMEOUT is invalid').found, report.found);
  t.deepEqual(crashing(edited, 'fatal: disk is damaged').found, ['workload-crashing Deployment/web']);
  t.deepEqual(crashing(settings({ TIMEOUT: '30s' }, { TIMEOUT: '45sec' }, 2), 'fatal: bad TIMEOUT').found, [
    'workload-crashing Deployment/web',
  ]);

  const unrecorded = withMetadata(edited, { annotations: {} });
  const guessed = crashing(unrecorded, 'fatal: unknown unit in duration "45sec"', {
    'config-keys': () => ({ keys: ['TIMEOUT'] }),
  });
  t.like(guessed.findings, [
    { id: 'workload-crashes-on-edited-config', confidence: 'likely', fixes: [{ commands: [] }] },
  ]);
});

test('of two managers that wrote an object in its first second, neither is named as its maker', async (t) => {
  const made = (...managers) =>
    withMetadata(named('ConfigMap', 'settings', { data: { A: '1' } }), {
      creationTimestamp: ago(60),
      managedFields: managers.map((manager) => wrote(manager, 60, `data/${manager}`)),
    });
  const told = async (...managers) => (await changes([made(...managers)])).lines;
  t.deepEqual(await told('helm'), ['ConfigMap shop/settings: created by helm']);
  t.deepEqual(await told('helm', 'injector'), ['ConfigMap shop/settings: created']);
  t.deepEqual(await told('unknown'), ['ConfigMap shop/settings: created']);
});
