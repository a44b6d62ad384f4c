import { isRecord, type ProbeWant, type Scope, type Snapshot } from '../../engine/index.ts';
import { EndpointSlice, Ingress, NetworkPolicy, Pod, Service } from '../../k8s/kinds/index.ts';
import { kindsInUse } from '../../k8s/probes/discovery.ts';
import { callerName } from '../../k8s/probes/helm.ts';
import { dialFromOwnPod } from '../../k8s/probes/network.ts';
import { monitoringServices } from '../../k8s/probes/numbers.ts';
import { objectNames, serverVersion, tlsSecretNames } from '../../k8s/probes/reads.ts';
import { MINUTE, SECOND } from '../../text/index.ts';
import { type Backoff, pauseAfter } from './timing.ts';

const REPEATS: Backoff = { firstMs: 2 * SECOND, mostMs: 30 * SECOND };
const BETWEEN_TRIALS_MS = 10 * MINUTE;
/** A probe rests for at least this many times as long as it ran. */
const REST_FACTOR = 3;
/** These only colour a finding, and some are lists. */
const ASKED_ONCE = [objectNames, tlsSecretNames, serverVersion, callerName, monitoringServices].map(({ id }) => id);

function partOf({ request }: ProbeWant, field: string): string | undefined {
  const value = isRecord(request) ? request[field] : undefined;
  return typeof value === 'string' ? value : undefined;
}

/** The probe makes pods or volumes of its own each time. */
function isTrial(want: ProbeWant): boolean {
  return want.probe.level === 'deep' && want.probe !== dialFromOwnPod && !partOf(want, 'pod');
}

/** Checks weigh the probes of one pod against each other, so those must be of the same moment. */
export function areWeighedTogether(one: ProbeWant, other: ProbeWant): boolean {
  const isSame = (field: string) => partOf(one, field) !== undefined && partOf(one, field) === partOf(other, field);
  // A reading of numbers, which has a budget of its own, differs every time.
  const isTest = ({ probe }: ProbeWant) => probe.level !== 'off' && probe.ownBudgetMs === undefined;
  return isTest(one) && isTest(other) && isSame('pod') && isSame('namespace');
}

/** How long a result serves, if nothing that it rests on changes. */
export function shelfLife(want: ProbeWant, earlierRuns: number, tookMs: number, hasResult: boolean): number {
  if (hasResult && ASKED_ONCE.includes(want.probe.id)) return Infinity;
  if (hasResult && want.probe.id === kindsInUse.id) return MINUTE;
  return isTrial(want) ? BETWEEN_TRIALS_MS : Math.max(pauseAfter(earlierRuns, REPEATS), REST_FACTOR * tookMs);
}

/** What a probe's result rests on: once this differs, the result is void. */
export function basisOf(want: ProbeWant, snapshot: Snapshot, { sweep }: Scope): unknown[] {
  const [namespace, pod, service] = ['namespace', 'pod', 'service'].map((field) => partOf(want, field));
  const basis: unknown[] = [];
  if (pod) {
    const held = snapshot.store(Pod.id).get(namespace, pod) as Pod | undefined;
    basis.push(held?.metadata.uid, held?.metadata.labels, held?.status);
  }
  if (service) {
    const labels = { 'kubernetes.io/service-name': service };
    basis.push(snapshot.store(Service.id).get(namespace, service));
    basis.push(snapshot.store(EndpointSlice.id).select({ namespace, labels }));
  }
  if (want.probe.level !== 'off' && partOf(want, 'host')) {
    // Outside a sweep, a snapshot holds little but what lies on the way.
    const query = { namespace: sweep ? namespace : undefined };
    basis.push(...[Service, EndpointSlice, NetworkPolicy, Ingress].map(({ id }) => snapshot.store(id).select(query)));
  }
  return basis;
}
