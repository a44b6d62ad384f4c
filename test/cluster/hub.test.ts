import anyTest from 'ava';
import { eventually, isFullRun, object, service, Stage, startCluster, type Cluster } from '../lab/index.ts';
import { accept, startAgents, startHub } from '../lab/software/ocm.ts';

// Open Cluster Management's own controllers, between two control planes. The doctor sees the hub alone.

const test = isFullRun ? anyTest.serial : anyTest.serial.skip;
let clusters: Cluster[] = [];
let hub: Stage;
let west: Stage;
let stopAgents;

anyTest.before(async () => {
  if (!isFullRun) return;
  clusters = await Promise.all(['hub', 'west'].map((context) => startCluster({ context, controllers: false })));
  hub = await Stage.open(clusters[0]);
  west = await Stage.open(clusters[1], hub.namespace);
  await startHub(hub);
  await accept(hub, west.cluster);
  stopAgents = await startAgents(hub, west.cluster);
  await eventually(() => availability('True'));
});

anyTest.after.always(async () => {
  await hub?.close();
  await Promise.all(clusters.map((cluster) => cluster.stop()));
});

const has = (found, type: string, status: string) =>
  found.status?.conditions?.some((each) => each.type === type && each.status === status);
const availability = async (status: string) =>
  has(await hub.get('managedcluster/west'), 'ManagedClusterConditionAvailable', status);
const applied = async (name: string, status: string) =>
  has(await hub.in('west').get(`manifestwork/${name}`), 'Applied', status);

function send(name: string, spec = {}) {
  const manifests = [service(name, spec, { namespace: hub.namespace })];
  const fields = { metadata: { namespace: 'west' }, spec: { workload: { manifests } } };
  return hub.apply(object('work.open-cluster-management.io/v1', 'ManifestWork', name, fields));
}

async function diagnose() {
  const { report } = await hub.doctor('federation');
  const findings = report.findings.filter(({ severity }) => severity !== 'info');
  return {
    found: findings.map(({ id, object }) => `${id} ${object.kind}/${object.name}`),
    text: JSON.stringify(findings),
  };
}

test('a hub whose member takes what it is sent', async (t) => {
  await send('web');
  await eventually(() => applied('web', 'True'));
  t.truthy(await west.get('svc/web'));
  t.deepEqual((await diagnose()).found, []);
});

test('a Service that the member refuses', async (t) => {
  await send('api', { clusterIP: '192.0.2.1' });
  await eventually(() => applied('api', 'False'));
  const { found, text } = await diagnose();
  t.deepEqual(found, ['federation-propagation-failed ManifestWork/api']);
  t.regex(text, /failed to allocate IP 192\.0\.2\.1/);

  await send('api');
  await eventually(() => applied('api', 'True'));
  t.deepEqual((await diagnose()).found, []);
});

test('a member whose agents have stopped', async (t) => {
  await stopAgents();
  await send('cart');
  await eventually(() => availability('Unknown'));
  const { found, text } = await diagnose();
  t.deepEqual(found, ['federation-member-not-ready ManagedCluster/west']);
  t.regex(text, /stopped updating its lease/);

  await startAgents(hub, west.cluster);
  await eventually(async () => (await availability('True')) && applied('cart', 'True'));
  t.deepEqual((await diagnose()).found, []);
});
