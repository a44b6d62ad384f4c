// Breaks a lab cluster in a few ordinary ways, and saves what the doctor sees as the demo's snapshots.
import { chmodSync, writeFileSync } from 'node:fs';
import {
  app,
  backend,
  doctor,
  eventually,
  ingress,
  object,
  projectRoot,
  service,
  Stage,
  startCluster,
} from '../test/lab/index.ts';
import { nodeClient, PASSWORD, postgres, succeeds } from '../test/lab/software/databases.ts';

const declared = { container: { ports: [{ containerPort: 8080 }] } };
const path = { path: '/', pathType: 'Prefix', backend: backend('web') };
const password = { name: 'DB_PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'postgresql-password' } } };

const cluster = await startCluster({ nodes: 2, context: 'demo' });
const shop = await Stage.open(cluster, 'shop');
await shop.apply(
  object('networking.k8s.io/v1', 'IngressClass', 'edge', { spec: { controller: 'example.com/edge' } }),
  app('web', { replicas: 3, ...declared }),
  service('web', { ports: [{ port: 80, targetPort: 8000 }] }, { annotations: { 'meta.helm.sh/release-name': 'shop' } }),
  ingress('store', { ingressClassName: 'edge', rules: [{ host: 'shop.example.com', http: { paths: [path] } }] }),
  object('v1', 'Secret', 'db', { stringData: { 'postgres-password': 'never-recorded' } }),
  app('orders', { replicas: 2, container: { env: [password] } }),
  service('orders'),
  app('cart', declared),
  service('cart'),
);
await shop.giveAddress('ingress/store');

// An outage in which every pod is Ready: someone has mistyped the database's host.
const orders = await Stage.open(cluster, 'orders');
const settings = object('v1', 'ConfigMap', 'settings', { data: { PGHOST: 'orders-db', PGPORT: '5432' } });
await orders.apply(
  ...postgres(),
  nodeClient('api', { PGUSER: 'app', PGPASSWORD: PASSWORD }, { envFrom: [{ configMapRef: { name: 'settings' } }] }),
);
writeFileSync(`${cluster.directory}/settings.json`, JSON.stringify(settings));
await orders.kubectl(['apply', '-f', `${cluster.directory}/settings.json`]);
await eventually(() => succeeds('api')(orders), { seconds: 240 });
await orders.kubectl(['patch', 'configmap', 'settings', '-p', '{"data":{"PGHOST":"order-db"}}']);
await orders.kubectl('rollout restart deploy/api');

for (const [namespace, faults] of [
  ['shop', 2],
  ['orders', 1],
] as const) {
  const file = `${projectRoot}/demo/${namespace}.snapshot`;
  const run = (...args: string[]) =>
    doctor([...args, '-n', namespace, '-o', 'json'], { env: { KUBECONFIG: cluster.kubeconfig } });
  const isPastGrace = async () => {
    const { findings } = (await run()).report;
    return findings.length === faults && findings.every(({ severity }) => severity === 'error');
  };
  await eventually(isPastGrace, { what: 'the faults to outlast their grace', seconds: 240 });
  await run('snapshot', file);
  chmodSync(file, 0o644);
  console.log(`Recorded ${file}`);
}
