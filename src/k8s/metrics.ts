// The series that checks read. Every source gives them the names that Prometheus knows them by.

export type Point = [timeMs: number, value: number];

export interface Series {
  name: string;
  labels: Record<string, string>;
  /** The oldest first. */
  points: Point[];
}

export const METRIC = {
  workingSet: 'container_memory_working_set_bytes',
  rss: 'container_memory_rss',
  cpu: 'container_cpu_usage_cores',
  periods: 'container_cpu_cfs_periods_total',
  throttledPeriods: 'container_cpu_cfs_throttled_periods_total',
  rootfs: 'container_fs_usage_bytes',
  logs: 'kubelet_container_log_filesystem_used_bytes',
  processes: 'container_processes',
  threads: 'container_threads',
  mostThreads: 'container_threads_max',
  openFiles: 'container_file_descriptors',
  mostOpenFiles: 'container_ulimits_soft',
  packets: 'container_network_receive_packets_total',
  dropped: 'container_network_receive_packets_dropped_total',
  volumeUsed: 'kubelet_volume_stats_used_bytes',
  volumeFree: 'kubelet_volume_stats_available_bytes',
  volumeSize: 'kubelet_volume_stats_capacity_bytes',
  inodes: 'kubelet_volume_stats_inodes',
  inodesFree: 'kubelet_volume_stats_inodes_free',
  nodeCpu: 'node_cpu_usage_cores',
  nodeMemory: 'node_memory_working_set_bytes',
  nodeMemoryFree: 'node_memory_MemAvailable_bytes',
  nodeDiskFree: 'node_filesystem_avail_bytes',
  nodeDiskSize: 'node_filesystem_size_bytes',
  nodeInodes: 'node_filesystem_files',
  nodeInodesFree: 'node_filesystem_files_free',
  nodeProcesses: 'node_processes_pids',
  nodeMostProcesses: 'node_processes_max_processes',
  connections: 'node_nf_conntrack_entries',
  mostConnections: 'node_nf_conntrack_entries_limit',
  dnsAnswers: 'coredns_dns_responses_total',
  webhookTime: 'apiserver_admission_webhook_admission_duration_seconds',
  etcdTime: 'etcd_request_duration_seconds',
} as const;

/** Histograms of the time that a server takes to answer, each with a `_sum` and a `_count`. */
export const REQUEST_TIMES = [
  'http_server_request_duration_seconds',
  'http_server_requests_seconds',
  'http_request_duration_seconds',
  'flask_http_request_duration_seconds',
  'grpc_server_handling_seconds',
];

/** Brokers and their exporters name these as they like. Each pattern is of a whole name, and suits PromQL too. */
export const QUEUE = {
  waiting:
    '.*(messages_ready|messages_visible|(queue|topic|channel|subscription)s?_(depth|length|size|messages|waiting|pending)|(messages|jobs|tasks)_(waiting|pending|queued)|(waiting|pending|queued)_(messages|jobs|tasks)|backlog|consumergroup_lag|consumer_num_pending)',
  consumers: '.*(consumers|consumers?_count|consumergroup_members|subscribers)',
  delivered:
    '.*(delivered|consumed|dequeued?|acked|acknowledged)(_count|_messages)?_total|.*consumergroup_current_offset',
};

/** The labels that say which queue a series is about, the most telling first. */
export const QUEUE_LABELS = [
  'queue',
  'queue_name',
  'topic',
  'destination',
  'stream_name',
  'subscription',
  'consumergroup',
  'channel',
  'name',
];

/** All other labels are dropped: they may hold a visitor's paths or names. */
export const KEPT_LABELS = [
  ...['namespace', 'pod', 'container', 'persistentvolumeclaim', 'node', 'instance', 'cluster', 'rcode', 'vhost'],
  ...QUEUE_LABELS,
];
