import test from 'ava';
import { ago } from '../../support/diagnose.ts';
import { service } from '../../support/network.ts';
import { exit, pod, revision, running, template, waiting } from '../workload/objects.ts';
import { commandsOf, DAY, ingress, ownedBy, sweep } from './objects.ts';

const canary = ownedBy('example.com/v1', 'Canary', 'web');
function ofCanary(options) {
  const [replicaSet, ...pods] = revision('web', 1, options);
  return [{ ...replicaSet, metadata: { ...replicaSet.metadata, ...canary } }, ...pods];
}

test('the ReplicaSet of any owner says why it has no pods', (t) => {
  const refused =
    'pods "web-x" is forbidden: error looking up service account shop/web: serviceaccount "web" not found';
  const report = sweep([
    ofCanary({ pods: 0, replicas: 2, refused, spec: { serviceAccountName: 'web' } }),
    service('web'),
  ]);
  t.is(report.found.length, 1);
  t.regex(report.found[0], /^workload-service-account-missing/);
  t.deepEqual(sweep([ofCanary({ pods: 2 })]).found, []);
});

test('an owner that has scaled its ReplicaSet to zero is the thing to scale', (t) => {
  const objects = [ofCanary({ pods: 0 }), service('web', { ports: [{ port: 80 }] })];
  t.deepEqual(sweep(objects).found, []);
  const report = sweep([objects, ingress('shop', 'web')]);
  t.deepEqual(report.found, ['service-scaled-to-zero Canary/web']);
  t.deepEqual(commandsOf(report), []);
});

const once = { restartPolicy: 'Never' };
const ended = (name, code, { since = 600, metadata = {}, ...rest } = {}) =>
  pod(name, {
    state: { ready: false, restartCount: 0, state: exit(code, { since }) },
    age: since,
    spec: once,
    status: { phase: code ? 'Failed' : 'Succeeded' },
    metadata,
    ...rest,
  });

test('the pods that a pod starts are examined, and fail as one', (t) => {
  const metadata = ownedBy('v1', 'Pod', 'driver');
  const workers = (state) => [1, 2].map((number) => pod(`worker-${number}`, { state, metadata }));
  const driver = pod('driver', { spec: once });
  t.deepEqual(
    sweep([driver, workers(waiting('CreateContainerError', 'exec: "work": executable file not found'))]).found.length,
    1,
  );
  t.deepEqual(sweep([driver, workers(running())]).found, []);
});

test('a failed pod of any owner counts, until its work has gone on', (t) => {
  const metadata = ownedBy('example.com/v1', 'Pipeline', 'build');
  const failed = ended('compile', 1, { metadata });
  t.deepEqual(sweep([failed]).found, ['workload-crashing Pipeline/build']);
  t.deepEqual(sweep([failed, ended('package', 0, { metadata, since: 100 })]).found, []);
  t.deepEqual(sweep([ended('sync-1', 1), ended('sync-2', 0, { since: 100 })]).found, []);
});

test('a shell that has ended is no crash, unless it is named', (t) => {
  for (const options of [{ container: { tty: true } }, { metadata: { labels: { run: 'shell' } } }]) {
    t.deepEqual(sweep([ended('shell', 127, options)]).found, []);
    t.is(sweep([ended('shell', 127, options)], { target: 'pod/shell' }).found.length, 1);
  }
  t.deepEqual(sweep([ended('import', 1)]).found, ['workload-crashing Pod/import']);
});

const job = (name, type, since, container = {}) => ({
  kind: 'Job',
  metadata: { name, creationTimestamp: ago(since + 60) },
  spec: { selector: { matchLabels: { job: name } }, template: template('batch', { container, spec: once }) },
  status: { conditions: [{ type, status: 'True', reason: 'BackoffLimitExceeded', lastTransitionTime: ago(since) }] },
});
const doing = (value) => ({ env: [{ name: 'TABLE', value }] });

test("a later run makes a Job's failure history, and other work does not", (t) => {
  const failed = job('load-orders-7', 'Failed', 7200, doing('orders'));
  const after = (...later) => sweep([failed, later]).found;
  const stands = ['workload-job-failed Job/load-orders-7'];
  t.deepEqual(after(job('load-orders-x7k2p', 'Complete', 600, { image: 'registry.example.com/app:2' })), []);
  t.deepEqual(after(job('by-hand', 'Complete', 600, doing('orders'))), []);
  t.deepEqual(after(job('load-orders-8', 'Failed', 600)), ['workload-job-failed Job/load-orders-8']);
  t.deepEqual(after(job('load-users-8', 'Complete', 600, doing('users'))), stands);
  t.deepEqual(after(job('load-orders-8', 'Complete', 7190)), stands, 'it ran beside the failed one');
  t.deepEqual(after(job('load-orders-6', 'Complete', 9000)), stands);
  t.deepEqual(sweep([job('load', 'Failed', 30 * DAY)]).found, []);
});
