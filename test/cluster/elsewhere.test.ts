import test from 'ava';
import { mainCluster, projectRoot, run } from '../lab/index.ts';

// The lab's cluster stands in for kind's: it is known by its kubeconfig alone.

function runOn(LAB_KUBECONFIG: string) {
  const matches = ['services: a selector with a slip*', 'connections: packets lost*'].flatMap((title) => [
    '--match',
    title,
  ]);
  const env = { LAB_KUBECONFIG, NO_COLOR: '1' };
  return run(['npm', 'run', 'test:cluster:any', '--', ...matches], { cwd: projectRoot, env });
}

test('scenarios run on a cluster that a variable names, once it is marked as disposable', async (t) => {
  const cluster = mainCluster();
  t.regex((await runOn('')).stderr, /set LAB_KUBECONFIG/);
  const refused = await runOn(cluster.kubeconfig);
  t.is(refused.status, 2);
  t.regex(refused.stderr, /not marked as disposable/);

  t.teardown(() => cluster.kubectl('label namespace kube-system kubectl-doctor/disposable-'));
  await cluster.kubectl(/label namespace .*/.exec(refused.stderr)[0]);
  const { status, stdout } = await runOn(cluster.kubeconfig);
  t.is(status, 0, stdout);
  t.regex(stdout, /1 test passed\s+1 test skipped/);
});
