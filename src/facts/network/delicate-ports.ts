import type { ServicePort } from '../../k8s/kinds/index.ts';

// Databases count a connection that never logs in against its source, and debuggers take it for a session.
const NUMBERS = new Set([
  ...[1433, 1521, 2181, 2379, 2380, 3306, 5432, 6379, 6432, 7000, 9042, 9092, 9300, 11211, 26257, 26379, 27017, 33060],
  ...[2345, 5005, 5678, 9003, 9229, 40000],
]);
const NAMES = /sql|maria|postgres|mongo|redis|valkey|oracle|cql|memcache|etcd|kafka|debug|jdwp|inspect|(^|-)db($|-)/;

/** A port that a sweep leaves alone unless it is already suspect. */
export function isDelicate(podPort: number, servicePort?: ServicePort): boolean {
  return NUMBERS.has(podPort) || NUMBERS.has(servicePort?.port ?? 0) || NAMES.test(servicePort?.name ?? '');
}

/** A port for operators, which is rarely the one that a Service's traffic was meant for. */
export function isSidePort(name: string | undefined): boolean {
  return /metric|prom|health|admin|debug|pprof|jmx|status|telemetry|monitor|management/.test(name ?? '');
}
