import test from 'ava';
import { crashLoopsIn } from '../../src/app/watch/crash-loops.ts';
import { obstacles } from '../../src/app/watch/gate.ts';
import { Tracker } from '../../src/app/watch/tracker.ts';
import { Snapshot } from '../../src/engine/index.ts';
import { kindNamed } from '../../src/k8s/kinds/index.ts';
import { Redactor } from '../../src/redact/index.ts';
import { ago, NOW } from '../support/diagnose.ts';

const object = { context: 'prod', apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', name: 'web' };
const finding = (id, more = {}) => ({
  id,
  object,
  severity: 'error',
  confidence: 'confirmed',
  summary: id,
  evidence: [],
  affects: [],
  ...more,
});
const [crash, killed] = [finding('crash'), finding('killed')];
const loop = (turn, uid = 'a') => ({ loops: new Map([['Deployment/shop/web apps', new Map([[uid, turn]])]]) });

/** Each step is a second on the clock, its findings, and the rest of a sighting. Gives "SECOND +SUMMARY". */
function play(...steps) {
  const tracker = new Tracker();
  return steps.flatMap(([second, findings, rest]) =>
    tracker
      .update({ findings, loops: new Map(), ...rest }, second * 1000)
      .map(({ change, finding }) => `${second} ${change === 'appeared' ? '+' : '-'}${finding.summary}`),
  );
}

function snapshotOf(...objects) {
  const snapshot = new Snapshot({ origin: 'cluster', context: 'prod', takenAt: NOW }, new Redactor());
  for (const raw of objects)
    snapshot.store(kindNamed(raw.kind).id).put(kindNamed(raw.kind).reduce(raw, snapshot.redactor));
  return snapshot;
}

test('a change is told once it has settled, and a blink is not', (t) => {
  t.deepEqual(play([0, []], [1, [crash]], [1.5, [crash]], [2, []], [2.5, []]), ['1.5 +crash', '2.5 -crash']);
  t.deepEqual(play([0, [crash]], [1, [killed]], [1.2, [crash]], [5, [crash]]), ['0 +crash']);
});

test('new counts are no new finding, and two faults of one check stay two', (t) => {
  const [one, two, other] = ['a: 1 pod', 'a: 2 pod', 'b: 1 pod'].map((summary) => finding('crash', { summary }));
  t.deepEqual(play([0, [other, one]], [1, [two]], [2, [two]]), ['0 +b: 1 pod', '0 +a: 1 pod', '2 -b: 1 pod']);
});

test('a crash loop stands between its crashes, and clears when its pod lasts or goes', (t) => {
  const looping = [
    [0, [crash], loop('down')],
    [1, [], loop('retrying')],
    [9, [], loop('retrying')],
  ];
  t.deepEqual(play(...looping, [10, [crash], loop('down')], [11, [crash], loop('down')]), ['0 +crash']);
  t.deepEqual(play(...looping, [10, []]), ['0 +crash', '10 -crash']);
  t.deepEqual(play(...looping, [10, [], loop('retrying', 'b')]), ['0 +crash', '10 -crash']);
});

test('a first kill stands through the restart that follows, and so does a crash that no check sees for a moment', (t) => {
  t.deepEqual(play([0, [killed]], [1, [], loop('retrying')], [9, [], loop('retrying')]), ['0 +killed']);
  t.deepEqual(play([0, [crash], loop('down')], [1, [], loop('down')], [9, [], loop('down')]), ['0 +crash']);
});

test('one cause does not hop between ids, but another that lasts, or new pods, replace it', (t) => {
  const hop = [
    [0, [crash], loop('down')],
    [1, [killed], loop('down')],
    [9, [killed], loop('down')],
  ];
  t.deepEqual(play(...hop, [10, [crash], loop('down')]), ['0 +crash']);
  t.deepEqual(play(...hop, [31, [killed], loop('down')]), ['0 +crash', '31 -crash', '31 +killed']);
  t.deepEqual(play(...hop, [10, [killed], loop('down', 'b')]), ['0 +crash', '10 -crash', '10 +killed']);
});

test('starting pods are not told, and a change of severity is', (t) => {
  const note = { severity: 'info', inProgress: true };
  t.deepEqual(play([0, [finding('workload-not-ready', note)]]), []);
  const warning = finding('crash', { severity: 'warning' });
  const steps = [finding('crash', note), crash, finding('crash', note), warning, warning];
  t.deepEqual(play(...steps.map((each, second) => [second, [each]])), ['0 +crash', '1 +crash', '4 +crash']);
});

test('what a probe under way may overrule or uphold neither appears nor clears', (t) => {
  const likely = finding('likely', { confidence: 'likely' });
  const probed = finding('probed', { evidence: [{ source: 'probe' }] });
  const probing = { isProbing: true };
  t.deepEqual(play([0, [crash, likely], probing], [5, [crash, likely]]), ['0 +crash', '5 +likely']);
  t.deepEqual(play([0, [crash, probed]], [1, [], probing], [5, [], probing], [6, []]).slice(2), [
    '5 -crash',
    '6 -probed',
  ]);
});

test('a restarted container is on trial until it has outlived its last run, for its owners too', (t) => {
  const owned = (name, kind, owner) => ({
    name,
    namespace: 'shop',
    uid: name,
    ownerReferences: [{ kind, name: owner, controller: true }],
  });
  const turnAfter = (seconds, more = {}) => {
    const lastState = { terminated: { exitCode: 1, startedAt: ago(seconds + 10), finishedAt: ago(seconds) } };
    const status = { containerStatuses: [{ lastState, state: { running: { startedAt: ago(seconds) } }, ...more }] };
    const snapshot = snapshotOf(
      { kind: 'Pod', metadata: owned('a', 'ReplicaSet', 'web-1'), status },
      { kind: 'ReplicaSet', metadata: owned('web-1', 'Deployment', 'web') },
    );
    return crashLoopsIn(snapshot).get('Deployment/shop/web apps')?.get('a');
  };
  t.deepEqual([turnAfter(30), turnAfter(40)], ['retrying', undefined]);
  // The kubelet's garbage collection can remove the last run just as the next begins.
  const forgotten = (seconds, restartCount) => turnAfter(seconds, { lastState: {}, restartCount });
  t.deepEqual([forgotten(1, 1), forgotten(1, 0), forgotten(600, 1)], ['retrying', undefined, undefined]);
});

test('a gate waits for a mild finding only where it holds up a rollout', (t) => {
  const waitsAt = (updatedReplicas) => {
    const status = { replicas: 2, readyReplicas: 2, updatedReplicas };
    const snapshot = snapshotOf({ kind: 'Deployment', metadata: object, spec: { replicas: 2 }, status });
    return obstacles([finding('paused', { severity: 'warning' })], ['error'], [snapshot]).length;
  };
  t.deepEqual([waitsAt(1), waitsAt(2)], [1, 0]);
});
