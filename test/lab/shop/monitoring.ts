// Debian's Prometheus and Alertmanager. They scrape the kubelets and the annotated pods, and have a few usual rules.
import { stringify } from 'yaml';
import { app, eventually, object, service, type Stage } from '../index.ts';
import { configMap, configured, installed } from './objects.ts';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const copy = (from, to) => ({ source_labels: [`__meta_kubernetes_${from}`], target_label: to });

const kubelets = (path) => ({
  job_name: `kubelet${path}`,
  metrics_path: path,
  scheme: 'https',
  tls_config: { insecure_skip_verify: true },
  authorization: { credentials_file: `${ACCOUNT}/token` },
  kubernetes_sd_configs: [{ role: 'node' }],
  relabel_configs: [copy('node_name', 'node')],
  metric_relabel_configs: [
    {
      source_labels: ['__name__'],
      regex: 'container_(cpu_cfs|memory_rss|memory_working|spec_memory_limit|threads).*',
      action: 'keep',
    },
  ],
});

const PODS = {
  job_name: 'pods',
  kubernetes_sd_configs: [{ role: 'pod' }],
  relabel_configs: [
    { source_labels: ['__meta_kubernetes_pod_annotation_prometheus_io_scrape'], regex: 'true', action: 'keep' },
    {
      source_labels: ['__meta_kubernetes_pod_ip', '__meta_kubernetes_pod_annotation_prometheus_io_port'],
      separator: ':',
      target_label: '__address__',
    },
    copy('namespace', 'namespace'),
    copy('pod_name', 'pod'),
  ],
};

const RULES = Object.entries({
  QueueHasNoConsumer: 'rabbitmq_consumers == 0 and rabbitmq_queue_messages_ready > 10',
  CPUThrottlingHigh:
    'rate(container_cpu_cfs_throttled_periods_total{container!=""}[45s]) / rate(container_cpu_cfs_periods_total[45s]) > 0.5',
}).map(([alert, expr]) => ({ alert, expr, labels: { severity: 'warning' } }));

function monitoringObjects(namespace: string) {
  const settings = {
    global: { scrape_interval: '5s', evaluation_interval: '5s' },
    rule_files: ['rules.yaml'],
    alerting: { alertmanagers: [{ static_configs: [{ targets: ['localhost:9093'] }] }] },
    scrape_configs: [kubelets('/metrics/cadvisor'), PODS],
  };
  const rbac = (kind, fields) => object('rbac.authorization.k8s.io/v1', kind, namespace, fields);
  const run = `/monitoring/usr/bin/prometheus-alertmanager --config.file=/config/alertmanager.yaml --storage.path=/tmp/alerts --cluster.listen-address= &
    exec /monitoring/usr/bin/prometheus --config.file=/config/prometheus.yaml --storage.tsdb.path=/tmp/series`;
  const readinessProbe = { httpGet: { port: 9090, path: '/-/ready' }, periodSeconds: 2 };
  const monitor = installed({}, { readinessProbe, ...configured('monitoring') });
  return [
    rbac('ClusterRole', {
      rules: [{ apiGroups: [''], resources: ['nodes', 'nodes/metrics', 'pods'], verbs: ['get', 'list', 'watch'] }],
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
    app('prometheus', { run, container: monitor.container, pod: { ...monitor.pod, nodeName: 'node1' } }),
    service('prometheus', { ports: [{ port: 9090 }] }),
    service('alertmanager', { selector: { app: 'prometheus' }, ports: [{ port: 9093 }] }),
  ];
}

export const askMonitoring = async (s: Stage, target: string, path: string) =>
  JSON.parse(await s.kubectl(['get', '--raw', `/api/v1/namespaces/${s.namespace}/services/${target}/proxy${path}`]));

/** Gives their namespace, once they have scraped the kubelets. */
export async function openMonitoring(s: Stage) {
  const monitoring = await s.another();
  await monitoring.apply(...monitoringObjects(monitoring.namespace));
  await monitoring.rollout('deploy/prometheus');
  const hasScraped = async () =>
    (await askMonitoring(monitoring, 'prometheus:9090', '/api/v1/query?query=container_memory_rss')).data.result
      .length > 0;
  await eventually(hasScraped, { what: 'Prometheus to scrape the kubelets' });
  return monitoring;
}
