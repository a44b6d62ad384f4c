// Runs the scripts and the manifests of docs/recipes.md, as they are written there.
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import anyTest from 'ava';
import { parseAllDocuments } from 'yaml';
import { doctorCommand, projectRoot } from '../lab/doctor.ts';
import { chart } from '../lab/helm.ts';
import { app, busybox, eventually, isFullRun, object, service, Stage, startCluster } from '../lab/index.ts';
import { run } from '../lab/process.ts';

const test = isFullRun ? anyTest.serial : anyTest.serial.skip;
const textOf = (path) => readFileSync(`${projectRoot}/${path}`, 'utf8');
const manifestsIn = (path) => parseAllDocuments(textOf(path)).map((each) => each.toJS());
const scriptWith = (words) =>
  [...textOf('docs/recipes.md').matchAll(/^```sh\n([^]*?)^```/gm)].find(([, script]) => script.includes(words))[1];

let shop: Stage;
anyTest.before(async () => {
  if (isFullRun) shop = await Stage.open(await startCluster({ nodes: 1 }), 'shop');
});
anyTest.after.always(() => shop?.cluster.stop());

/** kubectl finds the packaged binary as a plugin. */
function runScript(script: string, cwd: string) {
  const env = { KUBECONFIG: shop.kubeconfig, PATH: `${dirname(doctorCommand()[0])}:${process.env.PATH}` };
  return run(['sh', '-c', script], { env, cwd });
}

test('the gate lets a good release in, stops a wrong selector, and rolls back a crash', async (t) => {
  const script = scriptWith('helm rollback').replace('--wait 5m --stable 1m', '--wait $WAIT --stable 3s');
  const deploy = async (wait, ...objects) => {
    const folder = dirname(chart(shop, ...objects));
    const { status, stdout, stderr } = await runScript(`WAIT=${wait}; mv shop chart\n${script}`, folder);
    const history = JSON.parse((await runScript('helm history shop -n shop -o json', folder)).stdout);
    if (status !== 0) t.log(stdout + stderr);
    return { status, revisions: history.length, hasPage: existsSync(`${folder}/incident.html`) };
  };
  t.deepEqual(await deploy('2m', app('web'), service('web')), { status: 0, revisions: 1, hasPage: false });
  const mistyped = service('web', { selector: { app: 'wbe' } });
  t.deepEqual(await deploy('2m', app('web'), mistyped), { status: 1, revisions: 1, hasPage: false });
  const crashing = app('web', { run: 'echo "fatal: no such table"; exit 1' });
  t.deepEqual(await deploy('10s', crashing, service('web')), { status: 1, revisions: 3, hasPage: true });
  await eventually(async () => (await shop.doctor()).status === 0);
});

test('the CronJob keeps a good snapshot, which shows what was deleted later', async (t) => {
  const folder = mkdtempSync(`${process.env.LAB_ROOT}/snapshots-`);
  t.teardown(() => rmSync(folder, { recursive: true }));
  chmodSync(folder, 0o777);
  const s = await Stage.open(shop.cluster, 'doctor');
  const volume = { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], hostPath: { path: folder } };
  const manifests = manifestsIn('examples/snapshots.yaml');
  // The lab builds no image of ours, so the binary is mounted into one that has its libraries.
  const pod = manifests.at(-1).spec.jobTemplate.spec.template.spec;
  pod.containers[0].image = 'lab.test/node:1';
  pod.containers[0].volumeMounts.push({ name: 'program', mountPath: '/bin/kubectl-doctor' });
  pod.volumes.push({ name: 'program', hostPath: { path: doctorCommand()[0] } });
  await s.apply(
    ...manifestsIn('rbac/read.yaml'),
    object('v1', 'PersistentVolume', 'snapshots', { spec: volume }),
    ...manifests,
  );
  await shop.apply(app('cart'), service('cart'));
  await shop.rollout('deploy/cart');
  await eventually(async () => (await shop.doctor('-A --probe off')).status === 0);
  await s.kubectl('create job tonight --from=cronjob/snapshots');
  await eventually(() => s.ready('job/tonight'));

  await shop.delete('service/cart');
  const reader = textOf('examples/snapshot-reader.yaml').replace('busybox:1.37', busybox);
  const laptop = `${folder}/laptop`;
  mkdirSync(`${laptop}/examples`, { recursive: true });
  writeFileSync(`${laptop}/examples/snapshot-reader.yaml`, reader);
  const { stdout, stderr } = await runScript(scriptWith('snapshot-reader'), laptop);
  t.regex(stdout, /Service shop\/cart was deleted/, stdout + stderr);
});
