import test from 'ava';
import { ago } from '../../support/diagnose.ts';
import { crashed } from '../workload/objects.ts';
import {
  app,
  asked,
  kubelet,
  limited,
  markOf,
  METRIC,
  monitoring,
  node,
  QUICK,
  samples,
  sweep,
  words,
} from './objects.ts';

const alert = (name, labels, more = {}) => ({
  name,
  labels: { severity: 'critical', namespace: 'shop', ...labels },
  since: ago(600),
  ...more,
});
const ON_WEB = alert('OrdersStalled', { pod: 'web-r1-0' }, { summary: 'No order for 10 minutes' });
const firing = (objects, alerts, more = {}) => sweep(objects, {}, { probes: monitoring({ alerts, ...more }) });

test('an alert that nothing explains takes the tick from its object', (t) => {
  const report = firing([app('web'), app('api')], [ON_WEB]);
  t.deepEqual([report.found, markOf(report, 'Workloads')], [['alert-firing Deployment/web'], 'warning']);
  t.regex(words(report), /alert OrdersStalled has been firing on web-r1-0 for 10m: No order for 10 minutes/);
});

test("an alert is the evidence of a fault on its object, and the exporter's own pod is not that object", (t) => {
  const report = firing(
    [app('web', {}, { state: crashed() }), app('exporter')],
    [alert('KubeDeploymentReplicasMismatch', { deployment: 'web', pod: 'exporter-r1-0' })],
  );
  t.deepEqual(report.found, ['workload-crashing Deployment/web']);
  t.regex(words(report), /alert KubeDeploymentReplicasMismatch/);
});

test('silenced alerts, the watchdog and those of other clusters are left out', (t) => {
  t.deepEqual(firing(app('web'), [ON_WEB], { managed: [{ ...ON_WEB, isSuppressed: true }] }).findings, []);
  t.deepEqual(firing(app('web'), [alert('Watchdog', { pod: 'web-r1-0' })]).findings, []);
  const answer = ({ query }) =>
    query.startsWith('count by') ? [{ name: '', labels: { cluster: 'east' }, points: samples(1) }] : [];
  const inCluster = (cluster) => firing(app('web'), [alert('Down', { deployment: 'web', cluster })], { answer }).found;
  t.deepEqual([inCluster('west'), inCluster('east')], [[], ['alert-firing Deployment/web']]);
});

test('only an alert about throttling makes that a cause', (t) => {
  const numbers = kubelet({
    'web-r1-0/main': { [METRIC.cpu]: 0.1, [METRIC.periods]: 1000, [METRIC.throttledPeriods]: 700 },
  });
  const report = (each) =>
    sweep(
      limited('web', { cpu: '100m' }),
      { web: QUICK },
      { probes: { ...numbers, ...monitoring({ alerts: [each] }) } },
    );
  t.deepEqual(report(alert('CPUThrottlingHigh', { pod: 'web-r1-0' })).found, ['usage-cpu-throttled Deployment/web']);
  t.deepEqual(report(ON_WEB).found, ['alert-firing Deployment/web']);
  const mild = report(alert('CPUThrottlingHigh', { pod: 'web-r1-0', severity: 'info' }));
  t.deepEqual([mild.found, markOf(mild, 'Workloads')], [[], 'untested']);
});

test('without numbers, the limit that is blamed is that of the pod in the alert', (t) => {
  const objects = limited('web', { cpu: '2' }, { replicas: 3 }).flat(Infinity);
  const resized = objects.find(({ metadata }) => metadata.name === 'web-r1-1');
  resized.metadata.generation = 2;
  resized.spec = structuredClone(resized.spec);
  resized.spec.containers[0].resources.limits.cpu = '10m';
  const report = firing(objects, [alert('CPUThrottlingHigh', { pod: 'web-r1-1' })]);
  t.deepEqual(report.found, ['usage-cpu-throttled Deployment/web']);
  t.regex(report.findings[0].summary, /at its CPU limit of 10m/);
  t.regex(report.findings[0].fixes[0].summary, /^Replace web-r1-1/);
});

test("a node's alert names it by its exporter's instance", (t) => {
  const alerts = [
    alert('NodeClockNotSynchronising', { namespace: 'monitoring', pod: 'node-exporter-x', instance: 'node1:9100' }),
  ];
  const about = (name) =>
    sweep([node('node1'), node('node2')], {}, { probes: monitoring({ alerts }), target: `node/${name}` }).found;
  t.deepEqual([about('node1'), about('node2')], [['alert-firing Node/node1'], []]);
});

test('with probes off no Prometheus is looked for', (t) => {
  t.false(
    asked(sweep(app('web'), {}, { probes: monitoring({ alerts: [ON_WEB] }), probe: 'off' }), 'monitoring-services'),
  );
});
