import test from 'ava';
import { app, eventually, isFullRun, service, Stage, startCluster } from '../lab/index.ts';

// No --grace shortens the minute that endpoints are given.
(isFullRun ? test : test.skip)('a cluster whose controller manager does not run', async (t) => {
  const cluster = await startCluster({ controllers: false });
  t.teardown(() => cluster.stop());
  const s = await Stage.open(cluster);
  const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: new Date().toISOString() }];
  const containerStatuses = [{ name: 'main', ready: true, state: { running: {} } }];
  const status = { phase: 'Running', podIP: '10.244.1.5', conditions, containerStatuses };
  await s.apply(app('api'), { ...app('web', { kind: 'Pod' }), status }, service('web'));
  const found = async (target: string) =>
    (await s.doctor(`${target} --probe off`)).report.findings.map(({ id, object }) => `${id} ${object.kind}`);

  t.deepEqual(await found('deploy/api'), ['workload-incomplete Deployment']);
  await eventually(async () => (await found('svc web')).length > 0, { every: 10 });
  t.deepEqual(await found('svc web'), ['service-endpoints-stale Cluster']);
});
