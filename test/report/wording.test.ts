import test from 'ava';
import { forbidden } from '../../src/engine/index.ts';
import { onsetOf } from '../../src/report/timeline.ts';
import { affected, alertLines, skippedLines } from '../../src/report/wording.ts';

test('all that was forbidden takes one line, which names every permission', (t) => {
  const lines = skippedLines([
    forbidden('Nodes', 'list on nodes'),
    forbidden('Logs', 'get on pods/log'),
    { code: 'failed', what: 'Events in shop', reason: 'timed out' },
    forbidden('Namespaces', 'list on namespaces'),
  ]);
  t.deepEqual(lines, [
    'Nodes, Logs and Namespaces: forbidden: needs list on nodes and namespaces; get on pods/log',
    'Events in shop: timed out',
  ]);
});

test("an alert about a node is shown on the node, and not on its exporter's pod", (t) => {
  const exporter = { namespace: 'monitoring', pod: 'exporter-1', instance: '192.0.2.1:9100' };
  const alerts = [
    { name: 'KubeNodeNotReady', labels: { ...exporter, node: 'node1' } },
    { name: 'NodeClockNotSynchronising', labels: exporter },
    { name: 'KubePodNotReady', labels: { ...exporter, node: 'node1' } },
  ];
  t.deepEqual(alertLines({ alerts, object: { kind: 'Node', name: 'node1' } }), [
    'KubeNodeNotReady on node1',
    'NodeClockNotSynchronising on node1',
    'KubePodNotReady on exporter-1',
  ]);
});

test('gaps with one reason read as one sentence', (t) => {
  const line = (...whats) => skippedLines(whats.map((what) => ({ code: 'failed', what, reason: 'cut' })))[0];
  t.is(line('Nodes', 'Other Pods in shop', 'Secrets in shop'), 'Nodes, other Pods in shop and Secrets in shop: cut');
  t.is(line('The state on east', 'The state on west'), 'The state on east and west: cut');
});

test('a finding says when it began, unless that is the time of the capture itself', (t) => {
  const takenAt = '2030-01-02T00:10:00Z';
  t.is(onsetOf({ since: '2030-01-02T00:05:00Z' }, takenAt), '5m ago');
  for (const since of [takenAt, undefined, 'soon']) t.is(onsetOf({ since }, takenAt), undefined);
});

test('where twins in other clusters are affected, the object itself is listed with them', (t) => {
  const on = (context) => ({ context, apiVersion: 'v1', kind: 'Service', namespace: 'shop', name: 'web' });
  t.is(
    affected({ object: on('east'), affects: [on('west')] }).text,
    'Service shop/web on east and Service shop/web on west',
  );
});
