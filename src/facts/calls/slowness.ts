import { groupBy, type Measurement, memoized, type Ref, type Scope, unique, View } from '../../engine/index.ts';
import { Pod, Service } from '../../k8s/kinds/index.ts';
import { type Point, REQUEST_TIMES } from '../../k8s/metrics.ts';
import { servicesSelecting } from '../../k8s/network/backends.ts';
import { describePods, isReady } from '../../k8s/pods.ts';
import { workloadAt } from '../../k8s/workload.ts';
import { failingAmong, inOrderOfTime, type ServedRequest } from '../../logs/requests/failures.ts';
import { MINUTE, SECOND } from '../../text/index.ts';
import { median, standsOut, usualIn } from '../numbers/compare.ts';
import { ownMetricsOf, watchedInPod } from '../numbers/own-metrics.ts';
import { meanOf, type Numbers, plotted } from '../numbers/series.ts';
import { matching, queried } from '../numbers/stores.ts';
import { replicasBehind, servicesCalledBy, upstreamsOf } from './called.ts';
import { selects } from './callee.ts';
import { callersInScope, recentLogsOf } from './callers.ts';
import { failingCallsOf, isUnanswered } from './failing.ts';
import { oddAmong, type OddReplicas } from './odd-replicas.ts';
import { failingRequestsOf, logsReadAt } from './served.ts';

// How long a workload takes to answer, against its own past and its peers.

export interface Slowness {
  /** What it is slow against. `none`: it takes long, and may always have. */
  against: 'past' | 'peers' | 'none';
  ms: number;
  usualMs?: number;
  /** Where only one route is slow. */
  route?: string;
  /** The replicas that are slow. */
  pods: Pod[];
  odd?: OddReplicas;
  /** Those that took long, where they are known one by one. */
  requests?: ServedRequest[];
  /** The share of all requests that have been slow since. */
  share?: number;
  began?: number;
  /** The first request that was read. */
  readFrom?: number;
  source: string;
  /** In seconds. */
  points: Point[];
}

/** People notice this. Below it, only a steep rise is worth a note. */
export const SLOW_MS = SECOND;
const NOTICEABLE_MS = 250;
const LEAST_SHARE = 0.3;
const FEWEST = 5;
/** A pause for garbage collection, or a busy moment on the node, is over sooner. */
const SHORTEST_MS = 8 * SECOND;
const RECENT_MS = 2 * MINUTE;

const msOf = ({ ms = 0 }: ServedRequest) => ms;
const routeKey = ({ route, status }: ServedRequest) => `${route} ${Math.floor(status / 100)}`;
const slowShare = (marked: readonly ServedRequest[]) =>
  marked.filter(({ hasFailed }) => hasFailed).length / marked.length;

type Verdict = Omit<Slowness, 'source' | 'points'>;

/** A slow request counts as a failed one, so that one rule says when that began, where, and whether it is over. */
function slowerThanUsual(
  view: View,
  pods: readonly Pod[],
  requests: readonly ServedRequest[],
  leastMs: number,
): Verdict | undefined {
  const usual = new Map([...groupBy(requests, routeKey)].map(([key, own]) => [key, usualIn(own.map(msOf))]));
  const usualFor = (request: ServedRequest) => usual.get(routeKey(request)) ?? Infinity;
  const marked = requests.map((each) => ({ ...each, hasFailed: standsOut(msOf(each), usualFor(each), leastMs) }));
  const found = failingAmong(marked, logsReadAt(view, pods), LEAST_SHARE);
  const [first, last] = [found?.failed[0], found?.failed.at(-1)];
  if (!found || !first || !last || found.isOver || (last.time ?? Infinity) - (first.time ?? 0) < SHORTEST_MS)
    return undefined;
  const [earlier, since] = [marked.slice(0, marked.indexOf(first)), marked.slice(marked.indexOf(first))];
  const shareOn = (pod: Pod) => slowShare(since.filter((each) => each.pod === pod.metadata.name));
  const slowPods = pods.filter((pod) => shareOn(pod) >= 0.1);
  const odd = oddAmong(view, pods, (pod) => slowPods.includes(pod), first.time);
  const routes = new Set(found.failed.map(routeKey));
  const before = earlier.filter((each) => routes.has(routeKey(each)));
  const wasBetter = before.length >= FEWEST && slowShare(before) < found.failed.length / found.among.length / 5;
  const isOdd = odd?.failing.every((pod) => shareOn(pod) >= LEAST_SHARE) && odd.well.every((pod) => shareOn(pod) < 0.1);
  if (!wasBetter && !isOdd) return undefined;
  return {
    against: isOdd ? 'peers' : 'past',
    ms: median(found.failed.slice(-4 * FEWEST).map(msOf)),
    usualMs: median(found.failed.map(usualFor)),
    route: routes.size === 1 && usual.size > 1 ? first.route : undefined,
    pods: slowPods.length > 0 ? slowPods : [...pods],
    odd: isOdd ? odd : undefined,
    requests: found.failed,
    share: found.share,
    began: first.time,
    readFrom: wasBetter ? before[0]?.time : undefined,
  };
}

/** The slowest route that has a fair part of the recent requests. */
function longAnyway(view: View, pods: readonly Pod[], requests: readonly ServedRequest[]): Verdict | undefined {
  const recent = requests.filter(({ time = view.now }) => view.now - time < RECENT_MS).slice(-20 * FEWEST);
  const routes = [...groupBy(recent, routeKey).values()].filter(
    ({ length }) => length >= Math.max(3, recent.length / 5),
  );
  const [slowest] = routes
    .map((own) => ({ route: own[0].route, ms: median(own.slice(-FEWEST).map(msOf)) }))
    .sort((a, b) => b.ms - a.ms);
  if (!slowest || slowest.ms < SLOW_MS) return undefined;
  return {
    against: 'none',
    ms: slowest.ms,
    route: routes.length > 1 ? slowest.route : undefined,
    pods: [...pods],
    began: requests[0]?.time,
  };
}

function slownessIn(
  view: View,
  pods: readonly Pod[],
  requests: readonly ServedRequest[],
  source: string,
): Slowness | undefined {
  if (!requests.some((each) => msOf(each) >= NOTICEABLE_MS)) return undefined;
  const steep = () => {
    const found = slowerThanUsual(view, pods, requests, NOTICEABLE_MS);
    return found && found.ms >= 10 * (found.usualMs ?? 0) && found.ms < SLOW_MS ? found : undefined;
  };
  const verdict = slowerThanUsual(view, pods, requests, SLOW_MS) ?? longAnyway(view, pods, requests) ?? steep();
  const shown = requests.filter(
    ({ route, pod }) =>
      route === (verdict?.route ?? route) && verdict?.pods.some(({ metadata }) => metadata.name === pod),
  );
  return (
    verdict && {
      ...verdict,
      source,
      points: shown.flatMap(({ time, ms = 0 }): Point[] => (time ? [[time, ms / SECOND]] : [])),
    }
  );
}

function meanTimeQuery(labels: string): string {
  const mean = (family: string, more = '') =>
    ['sum', 'count'].map((part) => `sum by (cluster,pod) (rate(${family}_${part}{${labels}${more}}[1m]))`).join(' / ');
  return [
    ...REQUEST_TIMES.map((family) => mean(family)),
    `${mean('istio_request_duration_milliseconds', ',reporter="destination"')} / 1000`,
  ].join(' or ');
}

/** Each of a store's samples is a mean, and stands for a request. The past is asked for only where the present is slow. */
function slownessInStore(view: View, pods: readonly Pod[]): Slowness | undefined {
  const namespace = pods[0]?.metadata.namespace;
  const own = (numbers: Numbers | undefined) =>
    (numbers?.series ?? []).filter(({ labels }) => pods.some(({ metadata }) => metadata.name === labels.pod));
  const query = meanTimeQuery(matching({ namespace }));
  if (!own(queried(view, query)).some(({ points }) => (points[0]?.[1] ?? 0) * SECOND >= NOTICEABLE_MS))
    return undefined;
  const requests = own(queried(view, query, 20)).flatMap(({ labels: { pod = '' }, points }) =>
    points.map(([time, seconds], place) => ({
      route: '',
      status: 200,
      hasFailed: false,
      pod,
      place,
      time,
      ms: seconds * SECOND,
    })),
  );
  return slownessIn(view, pods, requests.sort(inOrderOfTime), 'Prometheus');
}

/** A pod's histogram has the mean since it started, and a second reading gives the mean now. */
function slownessInMetrics(view: View, pods: readonly Pod[]): Slowness | undefined {
  const [pod] = pods;
  const own = pod && ownMetricsOf(view, pod);
  const family = REQUEST_TIMES.find((each) => (meanOf(own, each)?.overall ?? 0) * SECOND >= NOTICEABLE_MS / 5);
  if (!pod || !own || !family || !((meanOf(own, family)?.overall ?? 0) * SECOND >= SLOW_MS || isWaitedFor(view, pod)))
    return undefined;
  const { overall = 0, lately = 0 } = meanOf(watchedInPod(view, pod, `${family}_count`), family) ?? {};
  const [ms, usualMs] = [lately * SECOND, overall * SECOND];
  if (ms < SLOW_MS) return undefined;
  return {
    ...(standsOut(ms, usualMs, SLOW_MS) ? { against: 'past', usualMs } : { against: 'none' }),
    ms,
    pods: [pod],
    source: own.source,
    points: [],
  };
}

/** A request that failed took as long as its caller's patience, and a WebSocket as long as its visitor stayed. */
const isTimed = ({ ms, hasFailed, status }: ServedRequest) => ms !== undefined && !hasFailed && status !== 101;

/** A proxy and the program beside it both log a request, and the outer one takes longer. A client has only its calls. */
const timedIn = memoized((view, pod: Pod): ServedRequest[] => {
  const logs = recentLogsOf(view, pod).flatMap(({ log }) => log ?? []);
  const served = logs.map(({ requests }) => requests.filter(isTimed)).filter(({ length }) => length > 0);
  const lately = (requests: readonly ServedRequest[]) => median(requests.slice(-FEWEST).map(msOf));
  return served.sort((a, b) => lately(b) - lately(a))[0] ?? logs.flatMap(({ calls }) => calls.filter(isTimed));
});

export const timedRequestsOf = (view: View, pods: readonly Pod[]): ServedRequest[] =>
  view
    .each(pods.filter(isReady), (pod) => timedIn(view, pod))
    .flat()
    .sort(inOrderOfTime);

const loggedSlowness = memoized((view, pods: readonly Pod[]) =>
  slownessIn(view, pods, timedRequestsOf(view, pods), 'its log'),
);

const servicesWaitedFor = memoized((view, scope: Scope) => {
  const waiting = view.each(callersInScope(view, scope).read, ({ pod, replicas }) =>
    (failingRequestsOf(view, replicas) ?? loggedSlowness(view, replicas)) ||
    failingCallsOf(view, pod).some(isUnanswered)
      ? servicesCalledBy(view, pod)
      : [],
  );
  return unique(waiting.flat());
});

/** Whether a caller in scope fails, gets no answer, or logs that it has become slow. */
const isWaitedFor = (view: View, server: Pod): boolean =>
  servicesWaitedFor(view, view.scope).some((service) => selects(service, server));

export const slownessOf = memoized((view, pods: readonly Pod[]): Slowness | undefined => {
  if (timedRequestsOf(view, pods).length > 0) return loggedSlowness(view, pods);
  // A sweep of all namespaces would ask a store about each.
  if (!pods[0] || view.origin !== 'cluster' || (view.scope.namespace === undefined && !isWaitedFor(view, pods[0])))
    return undefined;
  return slownessInStore(view, pods) ?? slownessInMetrics(view, pods);
});

export function measuredSlowness(
  workload: Ref,
  { against, ms, usualMs, route, odd, source, points }: Slowness,
): Measurement {
  const who = odd && !odd.isOfRevision ? describePods(odd.failing) : workload.name;
  return {
    name: `the time that ${who} takes for ${route || 'a request'}`,
    unit: 'seconds',
    value: ms / SECOND,
    source,
    ...(against !== 'none' && { comparedWith: { kind: against, value: (usualMs ?? 0) / SECOND } }),
    ...plotted(points),
  };
}

/** Whether the time that a callee takes accounts for most of what its caller has lost. */
export const accountsFor = (callee: Slowness | undefined, caller: Slowness): boolean =>
  !!callee && (callee.against !== 'none' || callee.ms >= (caller.ms - (caller.usualMs ?? 0)) / 2);

const MOST_HOPS = 4;

/** What a slow workload may wait for: what it calls or passes requests to, and what those call in turn where they log no times. */
export const waitedForBy = memoized(
  (
    view,
    { pods: [pod], requests = [] }: Pick<Slowness, 'pods' | 'requests'>,
  ): { services: Service[]; replicas: Pod[][] } => {
    if (!pod) return { services: [], replicas: [] };
    const upstreams = upstreamsOf(view, pod, requests);
    const behindProxy = upstreams.owners.flatMap(
      (owner) => view.optional(() => workloadAt(view, owner))?.pods.slice(0, 1) ?? [],
    );
    const passedTo = [
      ...upstreams.services,
      ...behindProxy.flatMap(({ metadata }) => servicesSelecting(view, metadata.namespace, metadata.labels)),
    ];
    const services = new Set(passedTo.length > 0 ? passedTo : servicesCalledBy(view, pod));
    const replicas: Pod[][] = [];
    for (let [hop, next] = [0, [...services]]; hop < MOST_HOPS && next.length > 0; hop++) {
      const called = replicasBehind(view, next).filter((each) => !each.includes(pod));
      const further = view.each(called, (each) =>
        each[0] && timedRequestsOf(view, each).length === 0 && !slownessOf(view, each)
          ? servicesCalledBy(view, each[0])
          : [],
      );
      replicas.push(...called);
      next = unique(further.flat()).filter((service) => !services.has(service) && !selects(service, pod));
      for (const service of next) services.add(service);
    }
    return { services: [...services], replicas };
  },
);

/** Whether a slow workload only waits for another. */
export function waitsForCallee(view: View, slowness: Slowness): boolean {
  if (slowness.odd && !slowness.odd.isOfRevision) return false;
  return view
    .each(waitedForBy(view, slowness).replicas, (callee) => accountsFor(slownessOf(view, callee), slowness))
    .some(Boolean);
}
