import test from 'ava';
import { revision, running } from '../workload/objects.ts';
import { asked, commands, kubelet, limited, markOf, METRIC, Mi, monitoring, samples, sweep, words } from './objects.ts';

const web = (options = {}) => limited('web', { memory: '200Mi' }, { age: 300, state: running(300), ...options });
const using = (...mebibytes) => kubelet({ 'web-r1-0/main': { [METRIC.rss]: mebibytes.map((each) => each * Mi) } });

test('memory that climbs is told with its deadline', (t) => {
  const report = sweep(web(), {}, { probes: using(170, 172) });
  t.deepEqual(report.found, ['usage-memory-running-out Deployment/web']);
  t.regex(
    words(report),
    /172Mi of 200Mi \(86%\) and rising.* in about 2m\n.*\nit grew by 10Mi a minute over the last 12s/,
  );
  t.like(report.findings[0].measurements[0], {
    unit: 'bytes',
    value: 172 * Mi,
    comparedWith: { kind: 'limit', value: 200 * Mi },
  });
  t.regex(commands(report)[0], /"memory":"400Mi"/);
});

test('a climb that came with a release is undone', (t) => {
  const objects = [web({ number: 2, env: { RELEASE: '2' } }), revision('web', 1, { pods: 0 })];
  const probes = kubelet({ 'web-r2-0/main': { [METRIC.rss]: [170 * Mi, 172 * Mi] } });
  t.deepEqual(commands(sweep(objects, {}, { probes })), ['rollout undo deployment web --to-revision=1']);
});

test('memory that is high and steady earns its tick', (t) => {
  for (const probes of [using(180, 180.2), using(180, 176), using(180, 186, 181)]) {
    const report = sweep(web(), {}, { probes });
    t.deepEqual([report.findings, markOf(report, 'Usage')], [[], 'ok']);
  }
});

test('with no second sample there is neither a finding nor a tick', (t) => {
  const report = sweep(web(), {}, { probes: using(180) });
  t.deepEqual([report.findings, markOf(report, 'Usage')], [[], 'untested']);
});

test('only a suspicion earns a second reading', (t) => {
  const pageCache = kubelet({ 'web-r1-0/main': { [METRIC.workingSet]: 190 * Mi, [METRIC.rss]: 5 * Mi } });
  const oldHeap = web({ state: running(500_000) });
  for (const report of [sweep(web(), {}, { probes: pageCache }), sweep(oldHeap, {}, { probes: using(170, 175) })]) {
    t.deepEqual(report.findings, []);
    t.false(asked(report, 'second-reading') || asked(report, 'cadvisor'));
  }
});

function withHistory(mebibytesAt) {
  const values = Array.from({ length: 120 }, (_, minute) => mebibytesAt(minute) * Mi);
  const answer = ({ minutes }) =>
    minutes === 120 ? [{ name: METRIC.rss, labels: {}, points: samples(values, 60) }] : [];
  return sweep(
    web({ state: running(500_000) }),
    {},
    { probes: { ...using(mebibytesAt(119)), ...monitoring({ answer }) } },
  );
}

test('Prometheus shows a slow leak, also one that began lately, with no waiting', (t) => {
  const report = withHistory((minute) => 100 + minute / 3);
  t.regex(report.findings[0].summary, /in about 3h/);
  t.false(asked(report, 'second-reading'));
  t.regex(withHistory((minute) => 100 + Math.max(0, minute - 100) * 2).findings[0].summary, /in about 3\dm/);
});

test('a sawtooth and a warm-up that has levelled off are no leaks', (t) => {
  t.deepEqual(withHistory((minute) => 110 + ((minute + 25) % 30) * 2).findings, []);
  t.deepEqual(withHistory((minute) => Math.min(170, 100 + 2 * minute)).findings, []);
});

test('a user who may not ask kubelets gets no tick for numbers, and no finding from the working set alone', (t) => {
  const series = [
    {
      name: METRIC.workingSet,
      labels: { namespace: 'shop', pod: 'web-r1-0', container: 'main' },
      points: samples(195 * Mi),
    },
  ];
  const report = sweep(web(), {}, { probes: { 'metrics-api': () => ({ series }) } });
  t.deepEqual([report.findings, markOf(report, 'Usage')], [[], 'untested']);
});

test('the lack of a Prometheus is named only where a history was wanted', (t) => {
  const skipped = (mebibytes) =>
    sweep(web(), {}, { probes: using(mebibytes, mebibytes) }).skipped.map(({ what }) => what);
  t.deepEqual([skipped(20), skipped(180)], [[], ['History and alerts']]);
});
