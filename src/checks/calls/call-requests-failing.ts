import { byHand, inlineCommand, kubectl, sourceOf, withRollout } from '../../actions/index.ts';
import {
  availabilityOf,
  callsOf,
  defineCheck,
  type Dependency,
  doctor,
  type Fault,
  fromLog,
  only,
  type ProposedFix,
  type Ref,
  speedOf,
  View,
} from '../../engine/index.ts';
import { behind, replicasCalledBy, servicesCalledBy, upstreamsOf } from '../../facts/calls/called.ts';
import { isTelemetry } from '../../facts/calls/callee.ts';
import { type FailingCall, failingCallsOf } from '../../facts/calls/failing.ts';
import { describeOdd, oddInFailing } from '../../facts/calls/odd-replicas.ts';
import { failingRequestsOf, requestsOf } from '../../facts/calls/served.ts';
import { SLOW_MS, waitedForBy } from '../../facts/calls/slowness.ts';
import { callers } from '../../facts/calls/subject.ts';
import { badNodeUnder, onTheWay, whatSlows } from '../../facts/calls/waits.ts';
import { meshOnTheWay } from '../../facts/mesh/routes.ts';
import { canDial } from '../../facts/network/client.ts';
import { CLUSTER_DNS } from '../../facts/network/dns.ts';
import { Pod, Service } from '../../k8s/kinds/index.ts';
import { applicationContainers } from '../../k8s/network/ports.ts';
import { ownerOf, workloadAt } from '../../k8s/workload.ts';
import { describeFailures, describeShare, type FailingRequests, GRAVE_SHARE } from '../../logs/requests/failures.ts';
import { listOf, MINUTE, timestampOf } from '../../text/index.ts';
import { CALL_GRACE_MS } from './lib/failing-call.ts';
import { failsWith, rolloutAt, sinceRevision } from './lib/onset.ts';
import { replaceOdd, REQUESTS } from './lib/replicas.ts';

/** One route that fails is an error from this share of all requests. */
const LEAST_GRAVE_PART = 0.02;
const PROXY = /ingress|traefik|envoy|haproxy|contour|kong|gateway/;

const MEANINGS: Partial<Record<number, string>> = {
  502: 'A 502 says that what it passes requests to refuses them or breaks off',
  503: 'A 503 says that it has nothing to pass requests to, or sheds them itself',
  504: 'A 504 says that what it passes requests to does not answer in time',
};

function adviceFor(view: View, pod: Pod, { failed }: FailingRequests, callees: readonly string[]): ProposedFix {
  const logs = inlineCommand(view, kubectl(pod.metadata.namespace, 'logs', pod.metadata.name, '--all-containers'));
  const meaning = MEANINGS[failed.at(-1)?.status ?? 0];
  if (meaning && callees.length > 0)
    return byHand(
      `Restore ${listOf(callees, 3, 'or')}, which it calls`,
      meaning,
      `Its whole log: ${logs}`,
      ...(canDial(view)
        ? []
        : [
            `If that looks well, test DNS and the network on the way: ${inlineCommand(view, doctor(pod.metadata.namespace, '--probe', 'deep'))}`,
          ]),
    );
  return byHand(
    'Undo the last change to its code, its settings or its data',
    meaning ?? 'It answers with the error itself, and logs no reason: a higher log level may show one',
    `See what changed: ${inlineCommand(view, doctor(pod.metadata.namespace, 'changes'))}`,
  );
}

/** Requests that were given up, or failed only after a wait, are a symptom of what is slow. */
function waitsBehind(
  view: View,
  { failed }: FailingRequests,
  own: Ref,
  pods: readonly Pod[],
  callees: readonly Service[],
  upstreams: readonly Ref[],
): Dependency[] {
  const gaveUp = failed.filter(
    ({ status, code = '', ms = 0 }) => status === 504 || status === 499 || /deadline/i.test(code) || ms >= SLOW_MS,
  );
  // Earlier failures may have had another cause, such as a server that had not started yet.
  const waitsNow = failed.slice(-2).every((request) => gaveUp.includes(request));
  if (gaveUp.length < failed.length / 3 && !waitsNow) return onTheWay(view, pods, callees);
  const further = waitedForBy(view, { pods: [...pods], requests: gaveUp }).services.filter(
    (each) => !callees.includes(each),
  );
  return [
    ...[own, ...upstreams].map(speedOf),
    ...behind(view, further),
    ...whatSlows(view, pods, [...callees, ...further]),
  ];
}

const isError = ({ severity }: Fault) => severity === 'error';
/** So many failures in a row would hardly be chance. */
const MOST_IN_A_ROW = 10;

/** A log with no times hides that a request waited. Lookups are lost at random: on any replica, and never for all requests. */
function mayLoseLookups({ failed, among }: FailingRequests, ownErrors: readonly FailingCall[]): boolean {
  return (
    failed.every(({ ms }) => ms === undefined) &&
    (failed.length < among.length || failed.length <= MOST_IN_A_ROW) &&
    ownErrors.every(({ stage }) => stage === 'lookup')
  );
}

export const requestsFailing = defineCheck({
  id: 'call-requests-failing',
  title: "A share of a Ready workload's requests fail",
  explanation: `Its access log shows a status of 500 or more, or a gRPC code that blames the server, for a tenth of the requests, or
for a third of those to one route, replica or upstream. From a twentieth it is a warning, and a few among many are not reported.
Probes and scrapes do not count. It is a symptom of any error that began with it, and of a fault in what the workload calls.`,
  subject: callers,
  aspect: 'calls',
  run(view, pods) {
    const failing = failingRequestsOf(view, pods);
    const pod = pods.find(({ metadata }) => metadata.name === failing?.failed.at(-1)?.pod);
    const workload = pod && workloadAt(view, ownerOf(view, pod));
    if (!failing || !pod || !workload) return undefined;
    const { failed, among, only: part, share, isFromStart } = failing;
    const began = failed[0]?.time;
    const odd = oddInFailing(view, pods, failing);
    const upstreams = upstreamsOf(view, pod, failing.failed);
    const callees =
      upstreams.services.length + upstreams.owners.length > 0 ? upstreams.services : servicesCalledBy(view, pod);
    const names = [...callees.map(({ metadata }) => metadata.name), ...upstreams.owners.map(({ name }) => name)];
    const rollout = rolloutAt(view, workload, began, isFromStart);
    const said = fromLog(`${workload.ref.name}: ${describeFailures(failing)}`);
    const since = began && !isFromStart ? timestampOf(began) : undefined;
    // The checks of routes say why a controller has nowhere to send a request.
    const isLost =
      names.length === 0 &&
      failed.every(({ status }) => status === 503) &&
      applicationContainers(pod).some(({ image = '' }) => PROXY.test(image));
    const isGrave = part
      ? share >= LEAST_GRAVE_PART
      : failed.length / among.length >= GRAVE_SHARE || failing.bursts > 0;
    const ownErrors = view
      .each(pods, (each) => failingCallsOf(view, each))
      .flat()
      .filter((call) => !call.error.isMild && !isTelemetry(call) && failsWith([call], failing));
    const hasOwnError = ownErrors.length > 0;
    const calleeFails = replicasCalledBy(view, pod).some((callee) => failingRequestsOf(view, callee));
    const fault: Fault = {
      object: only(upstreams.owners) ?? sourceOf(workload),
      key: REQUESTS,
      severity: isLost ? 'info' : isGrave ? 'error' : 'warning',
      confidence: 'confirmed',
      summary: `It fails ${describeShare(failing)}${sinceRevision(rollout)}`,
      evidence: [said, ...(odd ? [fromLog(describeOdd(odd))] : [])],
      // The last workload that fails tells the share most plainly.
      passOn: calleeFails && !hasOwnError ? [] : [said],
      unless: began ? undefined : 'these requests are old, since the log does not show when they were served',
      fixes: [...replaceOdd(odd), adviceFor(view, pod, failing, names)],
      since,
      timing:
        began === undefined
          ? undefined
          : {
              failingFrom: began,
              quietFrom: isFromStart ? began : (requestsOf(view, pod)[0]?.time ?? began),
              slackMs: 2 * MINUTE,
            },
      grace: { since: since ?? pod.status?.startTime, ms: CALL_GRACE_MS },
      dependsOn: [
        { ...callsOf(workload.ref), accepts: ({ key }) => key !== REQUESTS, isProven: hasOwnError },
        ...badNodeUnder(odd?.failing),
        ...(callees.length > 0 && mayLoseLookups(failing, ownErrors)
          ? [{ ...speedOf(CLUSTER_DNS), accepts: isError }]
          : []),
        ...(hasOwnError
          ? []
          : waitsBehind(view, failing, workload.ref, odd?.failing ?? pods, callees, upstreams.owners)),
        ...(hasOwnError || (odd && !odd.isOfRevision && !calleeFails)
          ? []
          : [
              ...behind(view, callees),
              ...callees.flatMap((callee) => meshOnTheWay(view, pod, callee)),
              // A lookup that hangs is logged late, or never.
              ...(callees.length > 0 ? [{ ...availabilityOf(CLUSTER_DNS), accepts: isError }] : []),
              ...upstreams.owners.flatMap((owner) => [availabilityOf(owner), callsOf(owner)]),
            ]),
      ],
    };
    return rollout ? withRollout(view, workload, rollout.pods, fault) : fault;
  },
});
