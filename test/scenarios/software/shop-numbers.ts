// The shop's incidents that show in numbers, or in the cluster's own components.
import { eventually, type Scenario, type Stage } from '../../lab/index.ts';
import { askMonitoring, hasSeries } from '../../lab/shop/monitoring.ts';
import { sells } from '../../lab/shop/open.ts';
import { FAILED, logs, outage, podOf, release, within } from './shop.ts';

const leaseAge = async (s: Stage, namespace: string, name: string) =>
  Date.now() - Date.parse((await s.in(namespace).get(`leases/${name}`)).spec.renewTime);

/** Slow answers alone make a warning, and so do failures that have paused. */
const visitorsGiveUp = async (s: Stage) =>
  (await logs('traefik', /" 499 /, 10)(s)) && logs('traefik', /" 499 /, 1, '--since=2s')(s);

/** The first finding is the same with no Prometheus. */
const alsoWithout: Scenario['check'] = async (t, { report }, s) => {
  const [{ id, object }] = report.findings;
  t.like((await s.doctor('--prometheus off')).report.findings, [{ id, object }]);
};

/** The fault is something that `begin` does, and that the function which it gives undoes. */
function until(begin: (s: Stage) => Promise<() => unknown>, { setup, ...scenario }: Scenario): Scenario {
  let end;
  return {
    async setup(s) {
      end = await begin(s);

      await setup?.(s);
    },
    repair: () => end(),
    async undo(s) {
      await end?.();
      // Outages that follow each other this closely would be taken for bursts of one.
      if (await logs('traefik', /" (?:50\d|499) /, 1, '--since=2m')(s))
        for (const app of ['web', 'edge', 'traefik']) await release(s, app);
      await eventually(() => sells(s));
    },
    check: alsoWithout,
    ...scenario,
  };
}
const frozen = (daemon: string, scenario: Scenario) => until((s) => s.cluster.freeze(daemon), scenario);

/** Visitors, who stand for the outside, still get in. */
async function partition(s: Stage) {
  const visitors = (await s.get('pod/client')).status.podIP;
  const ends = [
    await s.iptables('FORWARD -s 10.244.2.0/24 -d 10.244.1.0/24 -j DROP'),
    await s.iptables(`FORWARD -s ${visitors} -j ACCEPT`),
    await s.iptables(`FORWARD -d ${visitors} -j ACCEPT`),
  ];
  return () => Promise.all(ends.map((end) => end()));
}

export default (monitoring: () => Stage): Record<string, Scenario> => {
  const fires = async (name: string) =>
    (await askMonitoring(monitoring(), 'alertmanager:9093', '/api/v2/alerts')).some(
      ({ labels }) => labels.alertname === name,
    );
  // The alert can fire on the kubelet's first sample of a new limit, which has too few periods for the doctor.
  const isThrottlingCounted = () =>
    hasSeries(monitoring(), 'container_cpu_cfs_throttled_periods_total{container="main",pod=~"web-.*"} >= 30');
  let allow;
  return {
    'the worker is scaled to 0': {
      setup: (s) => s.kubectl('scale deploy/worker --replicas=0'),
      settled: () => fires('QueueHasNoConsumer'),
      finds: ['usage-queue-unconsumed Deployment/worker'],
      says: ['no consumer', 'the backlog grows', 'alert QueueHasNoConsumer'],
      async check(t, diagnosis, s) {
        await alsoWithout(t, diagnosis, s);
        const { findings } = (await s.doctor('alerts')).report;
        const cause = findings.find(({ alerts }) => alerts.some(({ name }) => name === 'QueueHasNoConsumer'));
        t.like(cause, { id: 'usage-queue-unconsumed', object: { name: 'worker' } }, JSON.stringify(findings));
      },
      works: logs('worker', /shipped/, 3, '--since=3s'),
      afterFix: () => eventually(async () => !(await fires('QueueHasNoConsumer')), { seconds: 180 }),
    },

    'one replica is throttled to 10m': {
      async setup(s) {
        const limits = JSON.stringify({
          spec: { containers: [{ name: 'main', resources: { limits: { cpu: '10m' } } }] },
        });
        await s.kubectl(['patch', 'pod', await podOf(s, 'web'), '--subresource=resize', '-p', limits]);
      },
      settled: async (s) => (await fires('CPUThrottlingHigh')) && (await isThrottlingCounted()) && visitorsGiveUp(s),
      finds: ['usage-cpu-throttled Deployment/web'],
      says: [/of web-\S+ is throttled/, '10m', 'alert CPUThrottlingHigh', 'delete pod'],
      check: alsoWithout,
      works: async (s) => !(await s.shows('pods', '"limits":{"cpu":"10m"')) && sells(s),
    },

    'an alert that nothing explains, behind a firewall that keeps the API server out': {
      async setup(s) {
        const alert = [{ labels: { alertname: 'OrdersStalled', namespace: s.namespace, deployment: 'web' } }];
        await within(monitoring(), 'prometheus', [
          'wget',
          '-qO-',
          '--header=Content-Type: application/json',
          `--post-data=${JSON.stringify(alert)}`,
          'http://127.0.0.1:9093/api/v2/alerts',
        ]);
        allow = await s.iptables(`FORWARD -s 10.0.0.1 -d ${await monitoring().podIP('prometheus')} -j DROP`);
      },
      settled: () => true,
      finds: ['alert-firing Deployment/web'],
      says: ['OrdersStalled'],
      status: 0,
      works: () => !allow,
      async repair() {
        await allow();
        allow = undefined;
        await within(
          monitoring(),
          'prometheus',
          '/usr/bin/amtool --alertmanager.url=http://127.0.0.1:9093 silence add OrdersStalled -a test -c test',
        );
      },
    },

    'a release leaks memory': {
      setup: (s) => release(s, 'worker', 'KEEP_ORDERS=yes'),
      settled: async (s) => (await s.stats('worker')).containers[0].memory.rssBytes > 150 * 2 ** 20,
      finds: ['usage-memory-running-out Deployment/worker'],
      says: ['200Mi', 'rising', 'rollout undo'],
      status: 0,
      works: async (s) => !(await s.shows('deploy/worker', 'KEEP_ORDERS')) && s.ready('deploy/worker'),
    },

    '15% of DNS packets are lost': until(
      (s) => s.iptables('FORWARD -p udp --dport 53 -m statistic --mode random --probability 0.15 -j DROP'),
      {
        settled: logs('traefik', /" 200 .* 50\d\dms/, 6, '--since=110s'),
        finds: ['dns-lookups-failing Service/kube-system/kube-dns'],
        says: ['Cluster DNS is unreliable'],
        works: async (s) => !(await logs('traefik', / \d{4,}ms/, 1, '--since=10s')(s)),
      },
    ),

    "one node's pods cannot reach the other's": until(partition, {
      settled: logs('traefik', /" (?:50\d|499) /, 40),
      run: '--probe deep',
      finds: ['node-cut-off Node/node*'],
      says: ['node1', 'node2'],
      check: undefined,
      works: sells,
    }),

    'kube-proxy is frozen on a node, and then a rollout': frozen(
      'node2-kube-proxy',
      outage({
        setup: (s) => release(s, 'pricing'),
        finds: ['node-proxy-stopped Node/node2'],
        says: ['kube-proxy hangs'],
      }),
    ),

    'the controller manager is frozen, and a pod is deleted': frozen('controller-manager', {
      setup: async (s) => s.delete(`pod/${await podOf(s, 'web')}`),
      settled: async (s) =>
        (await leaseAge(s, 'kube-system', 'kube-controller-manager')) > 20_000 && logs('traefik', FAILED, 5)(s),
      finds: ['control-plane-leader-stopped Cluster/*'],
      says: ['kube-controller-manager', 'has gone'],
      works: async (s) => (await s.pods('web')).length === 3 && sells(s),
      // nginx would go on logging its connections to the lost pod for a minute.
      afterFix: (s) => release(s, 'edge'),
    }),

    'the scheduler is frozen': frozen('scheduler', {
      setup: (s) => s.kubectl('scale deploy/edge --replicas=3'),
      settled: async (s) => (await leaseAge(s, 'kube-system', 'kube-scheduler')) > 16_000,
      finds: ['control-plane-leader-stopped Cluster/*'],
      says: ['kube-scheduler'],
      works: (s) => s.ready('deploy/edge'),
    }),

    'containerd is frozen': frozen('node2-containerd', {
      settled: () => true,
      finds: ['node-runtime-stopped Node/node2'],
      says: ['containerd'],
      works: (s) =>
        s.kubectl('get --raw /api/v1/nodes/node2/proxy/runningpods/ --request-timeout=2s').then(Boolean, () => false),
    }),

    'the kubelet is frozen': frozen('node2-kubelet', {
      settled: async (s) => (await leaseAge(s, 'kube-node-lease', 'node2')) > 21_000,
      finds: ['node-kubelet-stopped Node/node2'],
      check: undefined,
      works: async (s) => (await leaseAge(s, 'kube-node-lease', 'node2')) < 10_000,
    }),
  };
};
