import type { Alert, Probe, StoreAddress } from '../../engine/index.ts';
import { SECOND } from '../../text/index.ts';
import type { Series } from '../metrics.ts';

export interface SeriesReading {
  series: Series[];
  /** The source took the question, and gave no answer in time. */
  isSilent?: boolean;
  /** The source answered with an error of its own. */
  hasFailed?: boolean;
}

/** Of a node, with the pods of one namespace or of all. */
export interface NodeRequest {
  node: string;
  namespace?: string;
  /** The kubelet was too slow once, and gets longer. */
  isPatient?: true;
}

export interface ScrapeRequest {
  namespace: string;
  pod: string;
  port: number;
  path: string;
  isTls?: boolean;
}

const asSource = { level: 'connect', ownBudgetMs: 2 * SECOND } as const;

export const kubeletStats: Probe<NodeRequest, SeriesReading> = {
  id: 'kubelet-stats',
  what: "Kubelets' statistics",
  ...asSource,
};

/** Throttling, threads and dropped packets. Far larger than the summary, so only a suspicion earns it. */
export const cadvisorMetrics: Probe<NodeRequest, SeriesReading> = {
  id: 'cadvisor',
  what: "Kubelets' statistics",
  ...asSource,
};

/** What a pod serves for Prometheus: queues, request times, and the numbers of CoreDNS and node-exporter. */
export const podMetrics: Probe<ScrapeRequest, SeriesReading> = {
  id: 'pod-metrics',
  what: "Pods' own metrics",
  ...asSource,
};

/** How long webhooks and etcd take. */
export const apiServerMetrics: Probe<Record<string, never>, SeriesReading> = {
  id: 'api-server-metrics',
  what: "The API server's metrics",
  ...asSource,
};

/** The CPU and memory of a namespace's pods, or of one node. Empty where the cluster has no such API. */
export const metricsApi: Probe<{ namespace?: string; node?: string }, SeriesReading> = {
  id: 'metrics-api',
  what: 'The metrics API',
  ...asSource,
  level: 'off',
};

export interface FollowRequest {
  /** The id of one of the probes above, and its request. */
  source: string;
  request: NodeRequest | ScrapeRequest | Record<string, never>;
  /** Only series with these labels are kept, beside the node's own. */
  labels: Record<string, string>;
  /** The source is read until the series of this name have as many samples. */
  metric: string;
  samples: number;
}

export const secondReading: Probe<FollowRequest, SeriesReading> = {
  id: 'second-reading',
  what: 'Second readings',
  progress: 'Watching how a number changes, for up to 20s',
  ...asSource,
};

export interface Store {
  keeps: 'series' | 'alerts';
  address: StoreAddress;
}

/** As `--prometheus` takes it. */
export const describeStore = (address: StoreAddress): string =>
  'url' in address ? address.url : `${address.namespace}/${address.service}:${address.port}${address.prefix ?? ''}`;

/** Prometheus, Thanos, VictoriaMetrics and Alertmanager: anywhere, or in this namespace where the user may see no other. */
export const monitoringServices: Probe<{ namespace?: string }, { stores: Store[] }> = {
  id: 'monitoring-services',
  what: 'History and alerts',
  ...asSource,
};

// A store that the user named is asked at any level.
const ofStore = { ...asSource, level: 'off', what: 'History and alerts' } as const;

/** PromQL: the values now, or over the last `minutes`. */
export const storeQuery: Probe<{ address: StoreAddress; query: string; minutes?: number }, SeriesReading> = {
  id: 'store-query',
  ...ofStore,
};

/** Those of one namespace or of all, and those of nodes. */
export const firingAlerts: Probe<Store & { namespace?: string }, { alerts: Alert[]; isCut?: boolean }> = {
  id: 'alerts',
  ...ofStore,
};

export interface LookupRequest {
  namespace: string;
  pod: string;
  container: string;
  host: string;
}

/** Looks one name up many times from inside a pod. */
export const timedLookups: Probe<LookupRequest, { lookups: { ms: number; isAnswered: boolean }[] }> = {
  id: 'timed-lookups',
  what: 'Timed DNS lookups',
  level: 'deep',
  inClient: true,
};
