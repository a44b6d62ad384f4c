import test from 'ava';
import { ago } from '../../support/diagnose.ts';
import { repeating } from '../calls/objects.ts';
import { crashed, logging, running } from '../workload/objects.ts';
import {
  app,
  commands,
  kubelet,
  limited,
  markOf,
  METRIC,
  Mi,
  monitoring,
  node,
  QUICK,
  samples,
  service,
  sweep,
  timed,
  words,
} from './objects.ts';

const mounting = (volume, options = {}) =>
  app(
    'db',
    {},
    {
      container: { volumeMounts: [{ name: 'data', mountPath: '/data' }] },
      spec: { volumes: [{ name: 'data', ...volume }] },
      status: { startTime: ago(300) },
      ...options,
    },
  );
const IN_MEMORY = { emptyDir: { medium: 'Memory', sizeLimit: '100Mi' } };
const CLAIM = { persistentVolumeClaim: { claimName: 'data' } };

const claimed = (allowVolumeExpansion = true, options = {}) => [
  mounting(CLAIM, options),
  {
    kind: 'PersistentVolumeClaim',
    metadata: { name: 'data' },
    spec: { storageClassName: 'fast', volumeName: 'pv-1' },
    status: { phase: 'Bound', capacity: { storage: '100Mi' } },
  },
  { kind: 'StorageClass', metadata: { name: 'fast' }, provisioner: 'example.com/disk', allowVolumeExpansion },
];

const volume = (freeMi, inodesFree = 900) => ({
  'db-r1-0:data': {
    [METRIC.volumeSize]: 100 * Mi,
    [METRIC.volumeFree]: freeMi * Mi,
    [METRIC.volumeUsed]: (100 - freeMi) * Mi,
    [METRIC.inodes]: 1000,
    [METRIC.inodesFree]: inodesFree,
  },
});
const withFree = (...args) => ({ probes: kubelet(volume(...args)) });

test("a full claim is the cause of its server's errors, and of its callers'", (t) => {
  const objects = [claimed(), service('db', 3306), app('web', { DB_HOST: 'db' })];
  const logs = { db: 'ERROR write /data/log: no space left on device', web: 'ERROR dial tcp db:3306: i/o timeout' };
  const report = sweep(objects, logs, withFree(0));
  t.deepEqual(report.found, ['usage-volume-full PersistentVolumeClaim/data']);
  t.is(markOf(report, 'Storage'), 'failed');
  t.regex(words(report), /no space left/);
  t.regex(commands(report)[0], /patch persistentvolumeclaim data .*"storage":"200Mi"/);
});

test('a crash for lack of space is folded into the volume', (t) => {
  const probes = {
    ...withFree(0).probes,
    ...logging('PANIC: could not write to file: No space left on device').probes,
  };
  t.deepEqual(sweep(claimed(true, { state: crashed() }), {}, { probes }).found, [
    'usage-volume-full PersistentVolumeClaim/data',
  ]);
});

test('a claim that cannot grow, or is a folder of its node, gets no command', (t) => {
  t.deepEqual(commands(sweep(claimed(false), {}, withFree(0))), []);
  const shared = sweep(claimed(), {}, { probes: kubelet({ ...volume(0), disk: { [METRIC.nodeDiskSize]: 100 * Mi } }) });
  t.regex(shared.findings[0].fixes[0].summary, /Free space on node node1/);
});

test('a volume with space and no inodes says so', (t) => {
  t.regex(words(sweep(claimed(), {}, withFree(60, 0))), /has no inodes left[^]*Delete small files/);
});

test('a claim with room has its tick, and shows its numbers when named', (t) => {
  t.is(markOf(sweep(claimed(), {}, withFree(40)), 'Storage'), 'ok');
  const { path } = sweep(claimed(), {}, { ...withFree(40), target: 'pvc/data' });
  t.deepEqual(
    path.map(({ label, text }) => `${label} ${text}`),
    ['Bound to pv-1, of 100Mi', 'Mounted by db-r1-0', 'Space 60Mi of 100Mi (60%)', 'Inodes 100 of 1000 (10%)'],
  );
});

test('a nearly full claim is a note until its pace is known', (t) => {
  t.deepEqual(sweep(claimed(), {}, withFree(8)).notes, ['usage-volume-filling PersistentVolumeClaim/data']);
  const labels = { namespace: 'shop', persistentvolumeclaim: 'data' };
  const withHistory = (freeAt) => {
    const series = [
      { name: METRIC.volumeSize, labels, points: samples(100 * Mi) },
      {
        name: METRIC.volumeFree,
        labels,
        points: samples(
          Array.from({ length: 120 }, (_, step) => freeAt(step) * Mi),
          180,
        ),
      },
    ];
    return sweep(
      claimed(),
      {},
      {
        probes: {
          ...withFree(8).probes,
          ...monitoring({ answer: ({ query }) => (query.includes('volume_stats') ? series : []) }),
        },
      },
    );
  };
  t.regex(withHistory((step) => 20 - step / 10).findings[0].summary, /it will be full in about 4h/);
  t.deepEqual(withHistory(() => 8).findings, []);
});

test('a full emptyDir is the cause of failing requests, and only a note while they succeed', (t) => {
  const report = sweep(mounting(IN_MEMORY), { db: timed(() => 3, { status: 507 }) }, withFree(0));
  t.like(report.findings, [{ id: 'usage-volume-full', severity: 'error' }]);
  t.is(report.findings.length, 1);
  t.regex(commands(report)[0], /"sizeLimit":"200Mi"/);
  t.deepEqual(sweep(mounting(IN_MEMORY), { db: QUICK }, withFree(0)).found, []);
});

test('a slow kubelet is asked again for a pod that fails, and not for one that works', (t) => {
  const { probes } = withFree(0);
  const stats = ({ isPatient }) => (isPatient ? probes['kubelet-stats']() : { series: [], isSilent: true });
  const slow = { probes: { ...probes, 'kubelet-stats': stats } };
  const failing = { db: timed(() => 3, { status: 507 }) };
  for (const scope of [{}, { target: 'deploy/db' }]) {
    const report = sweep(mounting(IN_MEMORY), failing, { ...slow, ...scope });
    t.deepEqual(report.found, ['usage-volume-full Deployment/db']);
    const { wants } = sweep(mounting(IN_MEMORY), { db: QUICK }, { ...slow, ...scope });
    t.false(wants.some(({ request }) => request?.isPatient));
  }
});

test("a database's emptyDir is not replaced by the first fix", (t) => {
  const container = { image: 'postgres:17', volumeMounts: [{ name: 'data', mountPath: '/data' }] };
  const [first, second] = sweep(mounting(IN_MEMORY, { container }), {}, withFree(0)).findings[0].fixes;
  t.deepEqual([first.commands, second.risk], [[], 'destructive']);
});

test('an emptyDir in memory is watched through its pod', (t) => {
  const watching = (...held) =>
    kubelet({
      ...volume(12),
      'db-r1-0': { [METRIC.workingSet]: held.map((each) => each * Mi), [METRIC.rss]: [Mi, Mi] },
    });
  t.deepEqual(sweep(mounting(IN_MEMORY), {}, { probes: watching(90, 91) }).found, [
    'usage-volume-filling Deployment/db',
  ]);
  t.deepEqual(sweep(mounting(IN_MEMORY), {}, { probes: watching(90, 90) }).findings, []);
});

test('an emptyDir on disk is evicted at its limit, and explains no error', (t) => {
  const report = sweep(mounting({ emptyDir: { sizeLimit: '100Mi' } }), {}, withFree(1));
  t.regex(report.findings[0].summary, /the pod will be evicted at that sizeLimit/);
});

test('ephemeral storage counts while it grows', (t) => {
  const writing = (...used) =>
    sweep(
      limited('web', { 'ephemeral-storage': '50Mi' }),
      {},
      { probes: kubelet({ 'web-r1-0/main': { [METRIC.rootfs]: used.map((each) => each * Mi), [METRIC.logs]: Mi } }) },
    );
  t.deepEqual(writing(42, 42.5).found, ['usage-ephemeral-storage-filling Deployment/web']);
  t.regex(commands(writing(42, 42.5))[0], /"ephemeral-storage":"100Mi"/);
  t.deepEqual([writing(44, 44).findings, writing(20, 25).findings], [[], []]);
});

test('a limit of processes explains a failing workload, and is not read for a healthy one', (t) => {
  const probes = (threads) => kubelet({ 'web-r1-0': { [METRIC.threads]: threads, [METRIC.mostThreads]: 100 } });
  const failing = { web: repeating("ERROR RuntimeError: can't start new thread", { from: 60 }) };
  const web = app('web', {}, { state: running(200) });
  t.deepEqual(sweep(web, failing, { probes: probes(100) }).found, ['usage-process-limit-reached Deployment/web']);
  t.deepEqual(sweep(web, failing, { probes: probes(30) }).found, ['call-error-repeats Deployment/web']);
});

test("a node's disk is told to who asks about the node, and not to a namespace that it does not hurt", (t) => {
  const probes = (free) =>
    kubelet({ disk: { [METRIC.nodeDiskSize]: 1000 * Mi, [METRIC.nodeDiskFree]: free.map((each) => each * Mi) } });
  const about = (free, options) => sweep([app('web'), node('node1')], {}, { probes: probes(free), ...options });
  t.deepEqual(about([30], { allNamespaces: true }).found, ['usage-node-running-out Node/node1']);
  t.regex(about([120, 110], { target: 'node/node1' }).findings[0].summary, /will run out of disk space in about 2m/);
  t.deepEqual([about([30]).findings, about([120, 120], { target: 'node/node1' }).findings], [[], []]);
  t.deepEqual(
    about([500], { target: 'node/node1' }).path.map(({ label, text }) => `${label} ${text}`),
    ['Ready yes', 'CPU 100m of 4 CPU', 'Disk 500Mi of 1000Mi (50%)'],
  );
});

test('a full table of tracked connections is the cause of calls that time out', (t) => {
  const withEntries = (entries) => {
    const series = Object.entries({ [METRIC.connections]: entries, [METRIC.mostConnections]: 65_536 }).map(
      ([name, value]) => ({ name, labels: { instance: 'node1:9100' }, points: samples(value) }),
    );
    const probes = {
      ...kubelet({}),
      ...monitoring({ answer: ({ query }) => (query.includes('conntrack') ? series : []) }),
    };
    return sweep(
      [node('node1'), app('web', { DB_HOST: 'db' }), app('db'), service('db', 3306)],
      { web: 'ERROR dial tcp db:3306: i/o timeout' },
      { probes },
    ).found;
  };
  t.deepEqual(withEntries(65_530), ['usage-node-running-out Node/node1']);
  t.deepEqual(withEntries(9000), ['call-failing Service/db']);
});

test('a pod that has written much in little time is watched before it is nearly full', (t) => {
  const since = (seconds) =>
    sweep(
      limited('web', { 'ephemeral-storage': '150Mi' }, { status: { startTime: ago(seconds) } }),
      {},
      { probes: kubelet({ 'web-r1-0/main': { [METRIC.rootfs]: [50 * Mi, 53 * Mi] } }) },
    );
  t.regex(since(240).findings[0].summary, /evicted at that limit in about 6m/);
  t.deepEqual(since(90_000).findings, []);
});
