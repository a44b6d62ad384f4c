// Debian's Prometheus and Alertmanager. They scrape the kubelets and RabbitMQ, and have a few usual rules.
import { stringify } from 'yaml';
import { app, eventually, object, service, type Stage } from '../index.ts';
import { setting } from '../cluster.ts';
import { configMap } from './objects.ts';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
/** Debian's build cannot discover targets in Kubernetes, so they are listed. */
async function scrapesOf(s: Stage) {
  const [{ metadata, status }] = await s.pods('rabbitmq');
  const kept = 'container_(cpu_cfs|memory_rss|memory_working|threads).*';
  return [
    {
      job_name: 'cadvisor',
      metrics_path: '/metrics/cadvisor',
      scheme: 'https',
      tls_config: { insecure_skip_verify: true },
      authorization: { credentials_file: `${ACCOUNT}/token` },
      static_configs: s.cluster.nodes.map((node) => ({
        targets: [`10.0.0.1${node}:10250`],
        labels: { node: `node${node}` },
      })),
      metric_relabel_configs: [{ source_labels: ['__name__'], regex: kept, action: 'keep' }],
    },
    {
      job_name: 'rabbitmq',
      static_configs: [{ targets: [`${status.podIP}:15692`], labels: { namespace: s.namespace, pod: metadata.name } }],
    },
  ];
}

const RULES = Object.entries({
  QueueHasNoConsumer: 'rabbitmq_consumers == 0 and rabbitmq_queue_messages_ready > 10',
  CPUThrottlingHigh:
    'rate(container_cpu_cfs_throttled_periods_total{container!=""}[45s]) / rate(container_cpu_cfs_periods_total[45s]) > 0.5',
}).map(([alert, expr]) => ({ alert, expr, labels: { severity: 'warning' } }));

function monitoringObjects(namespace: string, scrapes: object[]) {
  const settings = {
    global: { scrape_interval: '5s', evaluation_interval: '5s' },
    rule_files: ['rules.yaml'],
    alerting: { alertmanagers: [{ static_configs: [{ targets: ['localhost:9093'] }] }] },
    scrape_configs: scrapes,
  };
  const rbac = (kind, fields) => object('rbac.authorization.k8s.io/v1', kind, namespace, fields);
  const run = `/usr/bin/prometheus-alertmanager --config.file=/config/alertmanager.yaml --storage.path=/tmp/alerts --cluster.listen-address= &
    exec /usr/bin/prometheus --config.file=/config/prometheus.yaml --storage.tsdb.path=/tmp/series`;
  const readinessProbe = { httpGet: { port: 9090, path: '/-/ready' }, periodSeconds: 2 };
  const folders = Object.entries({
    '/usr': `${setting('LAB_ROOT')}/monitoring/usr`,
    '/lib': '/usr/lib',
    '/lib64': '/usr/lib64',
  });
  const volumeMounts = [
    { name: 'config', mountPath: '/config' },
    ...folders.map(([mountPath], at) => ({ name: `host-${at}`, mountPath, readOnly: true })),
  ];
  const volumes = [
    { name: 'config', configMap: { name: 'monitoring' } },
    ...folders.map(([, path], at) => ({ name: `host-${at}`, hostPath: { path } })),
  ];
  return [
    rbac('ClusterRole', {
      rules: [{ apiGroups: [''], resources: ['nodes/metrics'], verbs: ['get'] }],
    }),
    rbac('ClusterRoleBinding', {
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: namespace },
      subjects: [{ kind: 'ServiceAccount', namespace, name: 'default' }],
    }),
    configMap('monitoring', {
      'prometheus.yaml': stringify(settings),
      'rules.yaml': stringify({ groups: [{ name: 'shop', rules: RULES }] }),
      'alertmanager.yaml': stringify({ route: { receiver: 'nobody' }, receivers: [{ name: 'nobody' }] }),
    }),
    app('prometheus', {
      run,
      container: { readinessProbe, volumeMounts, resources: { limits: { memory: '1Gi' } } },
      pod: { volumes, nodeName: 'node1' },
    }),
    service('prometheus', { ports: [{ port: 9090 }] }),
    service('alertmanager', { selector: { app: 'prometheus' }, ports: [{ port: 9093 }] }),
  ];
}

export const askMonitoring = async (s: Stage, target: string, path: string) =>
  JSON.parse(await s.kubectl(['get', '--raw', `/api/v1/namespaces/${s.namespace}/services/${target}/proxy${path}`]));

/** Whether Prometheus has any series for this query. */
export async function hasSeries(s: Stage, query: string) {
  const { data } = await askMonitoring(s, 'prometheus:9090', `/api/v1/query?query=${encodeURIComponent(query)}`);
  return data.result.length > 0;
}

/** Gives their namespace, once they have scraped the kubelets. */
export async function openMonitoring(s: Stage) {
  const monitoring = await s.another();
  await monitoring.apply(...monitoringObjects(monitoring.namespace, await scrapesOf(s)));
  await monitoring.rollout('deploy/prometheus');
  await eventually(() => hasSeries(monitoring, 'container_memory_rss'), { what: 'Prometheus to scrape the kubelets' });
  return monitoring;
}
