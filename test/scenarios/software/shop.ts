// Incidents on one shop under load, one after another: each is diagnosed from logs that still hold the earlier ones.
import { eventually, must, object, service, uniqueName, type Scenario, type Stage } from '../../lab/index.ts';
import { FIRST } from '../../lab/shop/objects.ts';
import { sells } from '../../lab/shop/open.ts';

export const podOf = async (s: Stage, app: string) => (await s.pods(app))[0].metadata.name;

export async function within(s: Stage, app: string, command) {
  const { status, stdout, stderr } = await s.exec(await podOf(s, app), command);
  if (status !== 0) throw new Error(`${command} ended with ${status}: ${stdout}${stderr}`);
}

// The admin port takes a connection even where clients hold more than max_connections.
const MYSQL = ['mysql', '-h127.0.0.1', '-P33062', '-uroot', '-e'];
const sql = (statement: string) => (s: Stage) =>
  eventually(() => within(s, 'mysql', [...MYSQL, statement]).then(() => true));
const rabbitmq = (command: string) => (s: Stage) => within(s, 'rabbitmq', `rabbitmqctl ${command}`);

/** From the node, since a container's first process ignores SIGSTOP from within. */
const signal = (app: string, name: string) => async (s: Stage) => {
  const [{ spec, status }] = await s.pods(app);
  const container = status.containerStatuses[0].containerID.replace('containerd://', '');
  const containerd = await must(['pgrep', '-f', `^containerd --config ${s.cluster.directory}/${spec.nodeName}/`]);
  const kill = `ctr -n k8s.io tasks kill --signal ${name} ${container}`;
  await must(`nsenter --mount --pid --target ${containerd.trim()} ${kill}`.split(' '));
};

/** With a new variable, or only new pods. */
export async function release(s: Stage, app: string, variable?: string) {
  await s.kubectl(variable ? `set env deploy/${app} ${variable}` : `rollout restart deploy/${app}`);
  await s.rollout(`deploy/${app}`);
}

const configure = (data) => async (s: Stage) => {
  await s.patch('configmap/web', { data });
  await release(s, 'web');
};

/** Whether a workload has lately logged this often. */
export const logs =
  (app: string, pattern: RegExp, times: number, since = '--since=20s') =>
  async (s: Stage) =>
    (await s.kubectl(`logs -l app=${app} ${since} --tail=-1`)).split(pattern).length > times;
export const FAILED = /" 50\d /;

/** It has settled once visitors have had errors since the setup ended. */
export function outage({ setup, ...scenario }: Scenario): Scenario {
  let began;
  return {
    async setup(s) {
      await setup(s);
      began = new Date().toISOString();
    },
    settled: (s) => logs('traefik', FAILED, 25, `--since-time=${began}`)(s),
    works: sells,
    ...scenario,
  };
}

/** `bank` is the namespace of the payments service. */
export default (bank: () => Stage): Record<string, Scenario> => ({
  'a migration renames a column': outage({
    setup: sql('alter table shop.orders rename column total_cents to cents'),
    finds: ['call-rejected Deployment/mysql'],
    says: ['total_cents', 'POST /checkout'],
    repair: sql('alter table shop.orders rename column cents to total_cents'),
  }),

  'MySQL is read-only': outage({
    setup: sql('set global read_only = on'),
    finds: ['call-rejected Deployment/mysql'],
    says: ['read-only'],
    repair: sql('set global read_only = off'),
  }),

  'a feature flag': outage({
    setup: configure({ ROUNDING_MODE: 'bankers' }),
    finds: ['call-error-repeats ConfigMap/web'],
    says: ['TypeError', 'ROUNDING_MODE'],
    repair: configure({ ROUNDING_MODE: 'off' }),
  }),

  'a bad release stays Ready': outage({
    setup: (s) => release(s, 'web', 'NEXT_RELEASE=true'),
    finds: ['call-error-repeats Deployment/web'],
    says: [/since revision \d+: KeyError: 'amount_cents'/, 'rollout undo'],
    async check(t, _, s) {
      t.is((await s.doctor('deploy/web --wait 10s --stable 5s')).status, 1);
    },
  }),

  'an API key is rotated in another namespace': outage({
    async setup() {
      await bank().patch('secret/api', { stringData: { key: 'k3y-0f-the-next-m0nth' } });
      await release(bank(), 'payments');
    },
    finds: ['call-login-refused Deployment/web'],
    says: ['401', 'payments'],
    async repair() {
      await bank().patch('secret/api', { stringData: { key: FIRST.key } });
      await release(bank(), 'payments');
    },
  }),

  'a wrong host, and the caller logs no error': outage({
    setup: configure({ PRICING_URL: 'http://prcing:8080' }),
    finds: ['call-host-wrong ConfigMap/web'],
    says: ['prcing', 'PRICING_URL'],
  }),

  'one replica cannot reach MySQL': outage({
    async setup(s) {
      await s.drop('web', 'mysql');
    },
    finds: ['call-failing Deployment/web'],
    says: [/only web-\S+ on node\d fails/, 'delete pod'],
  }),

  'memcached is frozen': {
    setup: signal('memcached', 'SIGSTOP'),
    settled: logs('web', /cache get failed/, 20),
    finds: ['service-port-silent Deployment/memcached'],
    async works(s) {
      const script = "import pymemcache; pymemcache.Client('memcached', timeout=1).version()";
      return (await s.exec('client', ['python', '-c', script])).status === 0;
    },
  },

  'a poison message': {
    setup: (s) =>
      within(s, 'worker', [
        'python',
        '-c',
        "import os, pika; pika.BlockingConnection(pika.URLParameters(os.environ['QUEUE_URL'])).channel().basic_publish('', 'orders', '{}')",
      ]),
    settled: logs('worker', /KeyError/, 12),
    finds: ['call-error-repeats Deployment/worker'],
    says: ["KeyError: 'total'", 'it is new'],
    works: async (s) => /shipped[^\n]*\n$/.test(await s.kubectl('logs deploy/worker --tail=1')),
    async repair(s) {
      await rabbitmq('delete_queue orders')(s);
      await release(s, 'worker');
    },
  },

  'a Service is made again, and nginx keeps its old address': outage({
    async setup(s) {
      await s.delete('service/web');
      await s.apply(service('web', { ports: [{ port: 8000 }] }));
    },
    finds: ['call-address-gone Deployment/edge'],
    says: ['rollout restart'],
  }),

  'a table lock drains the pool': outage({
    setup: (s) =>
      within(s, 'mysql', `${MYSQL.join(' ')} 'lock tables shop.prices write; do sleep(600)' >/dev/null 2>&1 &`),
    finds: ['call-rejected Deployment/pricing'],
    says: ['pool', 'Connection is not available'],
    repair: (s) =>
      within(
        s,
        'mysql',
        `${MYSQL.join(' ')} "kill $(${MYSQL.join(' ')} "select id from information_schema.processlist where info like 'do sleep%'" -N)"`,
      ),
  }),

  "RabbitMQ's memory alarm": outage({
    setup: rabbitmq('set_vm_memory_high_watermark 0.001'),
    finds: ['call-resource-lacking Deployment/rabbitmq'],
    says: ['alarm'],
    repair: rabbitmq('set_vm_memory_high_watermark 0.6'),
  }),

  "MySQL's max_connections": outage({
    setup: sql('set global max_connections = 5'),
    finds: ['call-server-at-limit Deployment/mysql'],
    says: ['max_connections'],
    repair: sql('set global max_connections = 151'),
  }),

  'a release leaks pool connections': outage({
    setup: (s) => release(s, 'pricing', 'KEEP_CONNECTIONS=yes'),
    finds: ['call-rejected Deployment/pricing'],
    says: ['pool', 'rollout undo'],
  }),

  "the database's password is rotated": outage({
    async setup(s) {
      const password = uniqueName('s3cret-w0rd');
      await s.patch('secret/db', { stringData: { password } });
      await sql(`alter user shop identified by '${password}'`)(s);
    },
    finds: ['call-config-stale Deployment/web'],
    says: [/restart.*web/, /restart.*pricing/],
  }),

  'a target port and a selector at once': outage({
    async setup(s) {
      await s.patch('service/pricing', { spec: { ports: [{ port: 8080, targetPort: 8081 }] } });
      await s.patch('service/memcached', { spec: { selector: { app: 'memcache' } } });
    },
    finds: ['service-selector-matches-nothing Service/memcached', 'service-target-port-closed Service/pricing'],
  }),

  'a typo in the Corefile': outage({
    async setup(s) {
      const system = s.in('kube-system');
      const { data } = await system.get('configmap/coredns');
      await system.patch('configmap/coredns', { data: { Corefile: data.Corefile.replace('kubernetes', 'kubernets') } });
      await system.kubectl('delete pod -l k8s-app=kube-dns --now');
    },
    finds: ['workload-crashes-on-edited-config ConfigMap/kube-system/coredns'],
    says: ['kubernets'],
  }),

  'a budget blocks a drain': {
    async setup(s) {
      const spec = { minAvailable: 3, selector: { matchLabels: { app: 'web' } } };
      await s.apply(object('policy/v1', 'PodDisruptionBudget', 'web', { spec }));
      await s.kubectl(['cordon', (await s.pods('web'))[0].spec.nodeName]);
    },
    settled: (s) => s.shows('poddisruptionbudget/web', '"currentHealthy":3'),
    finds: ['disruption-budget-blocks-drain PodDisruptionBudget/web'],
    status: 0,
    works: (s) => s.shows('poddisruptionbudget/web', '"disruptionsAllowed":1'),
    checkAfter: (_, s) => s.kubectl('uncordon node1 node2'),
  },

  'MySQL is frozen': outage({
    setup: signal('mysql', 'SIGSTOP'),
    finds: ['service-port-silent Deployment/mysql'],
    says: ['never answers', 'what it holds is lost'],
    repair: signal('mysql', 'SIGCONT'),
  }),

  "MySQL's volume is full": outage({
    async setup(s) {
      await within(s, 'mysql', 'cat /dev/zero > /data/filler || true');
      await within(
        s,
        'mysql',
        `${MYSQL.join(' ')} "insert into shop.orders (note) values (repeat('x', 20000))" >/dev/null 2>&1 &`,
      );
      // The kubelet measures a volume every minute or two.
      const isFull = async () => (await s.stats('mysql')).volume.some(({ availableBytes }) => availableBytes === 0);
      await eventually(isFull, { seconds: 180 });
    },
    finds: ['usage-volume-full Deployment/mysql'],
    says: ['300Mi of 300Mi', 'Disk is full'],
    afterFix: (s) =>
      eventually(async () => (await s.stats('mysql')).volume.every(({ availableBytes }) => availableBytes > 0), {
        seconds: 180,
      }),
    repair: (s) => within(s, 'mysql', 'rm /data/filler'),
  }),

  'an emptyDir fills': {
    async setup(s) {
      const containers = [{ name: 'main', volumeMounts: [{ name: 'cache', mountPath: '/cache' }] }];
      const spec = { containers, volumes: [{ name: 'cache', emptyDir: { sizeLimit: '1Mi' } }] };
      await s.kubectl(['patch', 'deploy/edge', '-p', JSON.stringify({ spec: { template: { spec } } })]);
      await s.rollout('deploy/edge');
      for (const { metadata } of await s.pods('edge'))
        await s.exec(metadata.name, 'head -c 2m /dev/zero >/cache/pages');
      // The kubelet measures a volume every minute or two.
      await eventually(async () => (await s.list('events')).filter(({ reason }) => reason === 'Evicted').length >= 2, {
        seconds: 300,
      });
    },
    settled: async (s) =>
      (await s.list('pods', 'app=edge')).every(({ status }) => status.phase !== 'Pending') && s.ready('deploy/edge'),
    finds: ['workload-evicted Deployment/edge'],
    says: ['2 pods were evicted', 'sizeLimit of emptyDir cache'],
    works: (s) => s.shows('deploy/edge', '"sizeLimit":"1Gi"'),
    async repair(s) {
      const spec = { volumes: [{ name: 'cache', emptyDir: { sizeLimit: '1Gi' } }] };
      await s.kubectl(['patch', 'deploy/edge', '-p', JSON.stringify({ spec: { template: { spec } } })]);
      await s.rollout('deploy/edge');
    },
  },

  'MySQL refuses in bursts, and is diagnosed between two': {
    async setup(s) {
      const rule = `FORWARD -p tcp -d ${await s.podIP('mysql')} --syn -j REJECT --reject-with tcp-reset`;
      const successes = async () => (await s.kubectl('logs deploy/traefik --tail=50')).split('" 200 ').length > 45;
      for (let burst = 0; burst < 2; burst++) {
        const allow = await s.iptables(rule);
        await eventually(() => logs('traefik', FAILED, 20, '--since=8s')(s));
        await allow();
        await eventually(successes);
        if (burst === 0) await eventually(async () => !(await logs('traefik', FAILED, 1)(s)));
      }
    },
    settled: () => true,
    finds: ['call-failing Service/mysql'],
    says: ['bursts', 'mysql'],
  },
});
