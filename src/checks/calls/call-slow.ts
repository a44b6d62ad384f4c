import { byHand, sourceOf, withRollout } from '../../actions/index.ts';
import {
  callsOf,
  defineCheck,
  type Fault,
  fromLog,
  fromMeasurement,
  fromObject,
  only,
  sameRef,
  type Severity,
  View,
} from '../../engine/index.ts';
import { behind, replicasCalledBy, upstreamsOf } from '../../facts/calls/called.ts';
import {
  measuredSlowness,
  SLOW_MS,
  type Slowness,
  slownessOf,
  timedRequestsOf,
  waitedForBy,
  waitsForCallee,
} from '../../facts/calls/slowness.ts';
import { callers } from '../../facts/calls/subject.ts';
import { callersOfPod } from '../../facts/calls/troubled-callers.ts';
import { badNodeUnder, ownThrottling, SLOW, whatSlows } from '../../facts/calls/waits.ts';
import { CLUSTER_DNS } from '../../facts/network/dns.ts';
import { median } from '../../facts/numbers/compare.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { nodesOf } from '../../k8s/pods.ts';
import { ownerOf, workloadAt } from '../../k8s/workload.ts';
import { GRAVE_SHARE } from '../../logs/requests/failures.ts';
import { formatAmount, listOf, MINUTE, SECOND, timestampOf } from '../../text/index.ts';
import { CALL_GRACE_MS } from './lib/failing-call.ts';
import { rolloutAt, sinceRevision } from './lib/onset.ts';
import { replaceOdd, REQUESTS } from './lib/replicas.ts';
import { packetLossOf, whereTimeGoes } from './lib/time-spent.ts';

const seconds = (ms: number) => formatAmount(ms / SECOND, 'seconds');

/** Ten times as long as before, and longer than most callers wait, is an outage, unless few requests meet it. */
function severityOf({ against, ms, usualMs = 0, share = 1 }: Slowness): Severity {
  if (against === 'none' || ms < SLOW_MS) return 'info';
  return ms >= 2 * SLOW_MS && ms >= 10 * usualMs && share >= GRAVE_SHARE ? 'error' : 'warning';
}

function describeSlowness({ against, ms, usualMs = 0, route, odd }: Slowness, revision: string): string {
  const takes = `${route ? `${route} takes` : 'requests take'} ${seconds(ms)}`;
  if (against === 'none') return `It is slow${revision}: ${takes}`;
  if (!odd) return `It has become slow${revision}: ${takes}, and took ${seconds(usualMs)} before`;
  const who = odd.isOfRevision
    ? 'One of its revisions is'
    : `Only ${listOf(odd.failing.map(({ metadata }) => metadata.name))} ${odd.failing.length > 1 ? 'are' : 'is'}`;
  return `${who} slow: ${takes} there, and ${seconds(usualMs)} on the other replicas`;
}

/** A server that all its callers have begun to wait for, though its own log shows no reason. */
function commonCallee(view: View, pod: Pod, { began = 0 }: Slowness): Pod[] | undefined {
  const isWaitedForByAll = ([server]: readonly Pod[]) => {
    const timed = (server ? callersOfPod(view, server) : []).filter(
      ({ replicas }) => timedRequestsOf(view, replicas).length > 0,
    );
    const theirs = timed.map(({ replicas }) => slownessOf(view, replicas));
    return (
      theirs.length > 1 &&
      theirs.every(
        (each) =>
          each?.against === 'past' && Math.abs((each.began ?? 0) - began) < 30 * SECOND && !waitsForCallee(view, each),
      )
    );
  };
  return only(replicasCalledBy(view, pod).filter(isWaitedForByAll));
}

function onCommonCallee(view: View, replicas: readonly Pod[], fault: Fault): Fault {
  const [server] = replicas;
  if (!server) return fault;
  const object = ownerOf(view, server);
  const own = timedRequestsOf(view, replicas).map(({ ms = 0 }) => ms);
  const names = listOf(callersOfPod(view, server).map(({ ref }) => ref.name));
  const isQuick = own.length > 0;
  return {
    ...fault,
    object,
    confidence: 'likely',
    summary: `All its callers have become slow together${isQuick ? ', though it answers quickly: the time goes to the network on the way' : ''}`,
    evidence: [
      fromLog(
        isQuick
          ? `${object.name} logs ${seconds(median(own.slice(-20)))} for a request`
          : `${object.name} logs no request times`,
      ),
      fromObject(`${names} call it, and nothing else that is slow`),
      ...packetLossOf(view, server),
    ],
    fixes: [
      isQuick
        ? byHand(
            `Check the network of ${listOf(nodesOf(replicas))}, and how many connections wait for ${object.name} to accept them`,
          )
        : byHand(`Look for slow queries, locks or a full pool in ${object.name}`),
    ],
  };
}

/** A proxy logs the time of the server that it passed a request to. */
function onUpstream(view: View, proxy: Pod, slowness: Slowness, fault: Fault): Fault {
  const { replicas } = waitedForBy(view, slowness);
  const [server] = replicas[0] ?? [];
  const { services, owners } = upstreamsOf(view, proxy, slowness.requests ?? []);
  if (!server || services.length + owners.length !== 1) return fault;
  const object = ownerOf(view, server);
  const own = timedRequestsOf(view, replicas[0] ?? []).map(({ ms = 0 }) => ms);
  if (own.length > 0) {
    return {
      ...fault,
      summary: `Its calls to ${object.name} take ${seconds(slowness.ms)}, though ${object.name} answers in ${seconds(median(own.slice(-20)))}: the time goes to the network on the way`,
      evidence: packetLossOf(view, server),
      fixes: [
        byHand(
          `Check DNS, the network between ${listOf(nodesOf([proxy, server]))}, and how many connections wait for ${object.name} to accept them`,
        ),
      ],
    };
  }
  const further = replicas.slice(1).flatMap(([callee]) => (callee ? ownerOf(view, callee).name : []));
  return {
    ...fault,
    object,
    confidence: 'likely',
    summary: describeSlowness(slowness, ''),
    measurements: [{ ...measuredSlowness(object, slowness), source: `the log of ${fault.object.name}` }],
    evidence: further.length > 0 ? [fromLog(`nothing shows that what it calls is slow: ${listOf(further, 6)}`)] : [],
    fixes: [
      byHand(
        `Find what ${object.name} waits for or computes`,
        'A log of request times there and behind it would show which hop is slow',
      ),
    ],
  };
}

export const callSlow = defineCheck({
  id: 'call-slow',
  title: 'A workload has become slow, or one of its replicas is',
  explanation: `A third of its requests take over a second, and four times as long as they did before or do on its other replicas. The times
    come from its access log, from Prometheus or from its own metrics. A slow caller is a symptom of a slow callee, so the finding is on the
    last slow hop, and says whether that one computes or waits. What has always been slow is reported only where a caller gives up on it.`,
  subject: callers,
  aspect: 'speed',
  run(view, pods) {
    const slowness = slownessOf(view, pods);
    const pod = slowness?.pods[0];
    const workload = pod && workloadAt(view, ownerOf(view, pod));
    if (!slowness || !pod || !workload) return undefined;
    const { against, began, readFrom, odd } = slowness;
    const [severity, callees, waits] = [
      severityOf(slowness),
      waitedForBy(view, slowness).services,
      waitsForCallee(view, slowness),
    ];
    const isOddReplica = odd && !odd.isOfRevision;
    const rollout = rolloutAt(view, workload, began, against === 'none');
    const measurement = measuredSlowness(workload.ref, slowness);
    const spent = waits ? undefined : whereTimeGoes(view, workload, slowness);
    const since = began && against !== 'none' ? timestampOf(began) : undefined;
    const isWrong = ({ severity: theirs, untilNeeded }: Fault) => theirs !== 'info' || !untilNeeded?.isHidden;
    const fault: Fault = {
      object: sourceOf(workload),
      key: SLOW,
      severity,
      ...(severity === 'info' && { untilNeeded: { isHidden: against === 'none' } }),
      confidence: against === 'none' ? 'likely' : 'confirmed',
      summary: describeSlowness(slowness, sinceRevision(rollout)) + (spent ? `; ${spent.verdict}` : ''),
      measurements: [measurement, ...(spent?.measurements ?? [])],
      evidence: spent?.evidence ?? [],
      passOn: [fromMeasurement(measurement)],
      unless:
        began || slowness.points.length === 0
          ? undefined
          : 'these requests are old, since the log does not show when they were served',
      fixes: [
        ...replaceOdd(odd),
        ...(spent?.fixes ?? [
          byHand(
            `Speed up ${listOf(
              callees.map(({ metadata }) => metadata.name),
              3,
              'or',
            )}, which it waits for`,
          ),
        ]),
      ],
      since,
      timing:
        began && against !== 'none'
          ? { failingFrom: began, quietFrom: readFrom ?? began, slackMs: 2 * MINUTE }
          : undefined,
      ...(severity !== 'info' && since && { grace: { since, ms: CALL_GRACE_MS } }),
      dependsOn: [
        ownThrottling(workload.ref),
        ...badNodeUnder(odd?.failing),
        ...(against === 'none'
          ? []
          : [{ ...callsOf(workload.ref), accepts: (cause: Fault) => cause.key !== REQUESTS && isWrong(cause) }]),
        ...(isOddReplica || against === 'none'
          ? []
          : behind(view, callees).map((each) => ({ ...each, accepts: isWrong }))),
        ...whatSlows(view, slowness.pods, callees).map((each) =>
          each.aspect === 'speed' && !waits && !sameRef(each.ref, CLUSTER_DNS)
            ? { ...each, accepts: ({ key }: Fault) => !isOddReplica && key !== SLOW }
            : each,
        ),
      ],
    };
    const isPassedOn = !waits && !isOddReplica && slowness.requests?.some(({ upstream }) => upstream);
    if (isPassedOn) return onUpstream(view, pod, slowness, fault);
    const shared = against === 'past' && !waits && !spent?.isComputing ? commonCallee(view, pod, slowness) : undefined;
    if (shared) return onCommonCallee(view, shared, fault);
    return rollout && !waits ? withRollout(view, workload, rollout.pods, fault) : fault;
  },
});
