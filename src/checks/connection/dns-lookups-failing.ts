import { byHand, inlineCommand } from '../../actions/index.ts';
import {
  availabilityOf,
  defineCheck,
  type Fault,
  fromLog,
  fromProbe,
  type Measurement,
  only,
  refOf,
  unique,
  uniqueBy,
  View,
} from '../../engine/index.ts';
import { addressesGivenTo } from '../../facts/calls/addresses.ts';
import { servicesCalledBy } from '../../facts/calls/called.ts';
import { callersInScope } from '../../facts/calls/callers.ts';
import { type FailingCall, failingCallsOf, isUnanswered } from '../../facts/calls/failing.ts';
import { lostCallsInScope, lostCallsOf, type OddWorkload, oddWorkloads } from '../../facts/calls/in-trouble.ts';
import { failingRequestsOf, requestsOf } from '../../facts/calls/served.ts';
import { slownessOf, timedRequestsOf } from '../../facts/calls/slowness.ts';
import { onTheWay, ownThrottling } from '../../facts/calls/waits.ts';
import { clientPods } from '../../facts/network/client.ts';
import { clusterDns } from '../../facts/network/dns.ts';
import { isIsolated } from '../../facts/network/policy-flows.ts';
import { sampleOf } from '../../facts/network/port-survey.ts';
import { nodeRef, sweepAgain } from '../../facts/nodes/health.ts';
import { median } from '../../facts/numbers/compare.ts';
import { ownMetricsOf, watchedInPod } from '../../facts/numbers/own-metrics.ts';
import { type Numbers, riseOf } from '../../facts/numbers/series.ts';
import { Pod, Service } from '../../k8s/kinds/index.ts';
import { METRIC, type Series } from '../../k8s/metrics.ts';
import { isLoopbackHost } from '../../k8s/named-hosts.ts';
import { isAddress } from '../../k8s/network/addresses.ts';
import { backendsOf, endpointsOf, readyPods } from '../../k8s/network/backends.ts';
import { applicationContainers } from '../../k8s/network/ports.ts';
import { nodesOf, podTarget } from '../../k8s/pods.ts';
import { timedLookups } from '../../k8s/probes/numbers.ts';
import { GRAVE_SHARE } from '../../logs/requests/failures.ts';
import { dnsNotAnswering } from '../../signatures/topics/dns.ts';
import { formatAmount, listOf, MINUTE, SECOND, uncapitalised } from '../../text/index.ts';

const LATE_MS = 2 * SECOND;
/** A resolver waits this long before it asks again. */
const RETRY_MS = 5 * SECOND;
const LEAST_SHARE = 0.1;

type Sign = Pick<Fault, 'confidence' | 'evidence' | 'measurements'> & { what: string };

/** The one node on which pods wait, where their twins elsewhere do not. Errors are too rare to show that. */
function nodeThatWaits(view: View, suspects: readonly Pod[]): string | undefined {
  const node = only(nodesOf(suspects));
  const isApart = ({ failing, well, how }: OddWorkload) =>
    how === 'is slow' && only(nodesOf(failing)) === node && !nodesOf(well).includes(node ?? '');
  return node && oddWorkloads(view, view.scope).some(isApart) ? node : undefined;
}

/** A lost query adds a whole number of retries to a request that is otherwise quick. */
function inRequestTimes(view: View): (Sign & { isGrave: boolean }) | undefined {
  const signs = callersInScope(view, view.scope).read.flatMap(({ ref, pod, replicas }) => {
    const recent = timedRequestsOf(view, replicas).filter(({ time = view.now }) => view.now - time < 2 * MINUTE);
    const sinceFirst = recent.slice(
      Math.max(
        0,
        recent.findIndex(({ ms = 0 }) => ms >= RETRY_MS),
      ),
    );

    const times = sinceFirst.map(({ ms = 0 }) => ms);
    const [late, quick] = [times.filter((ms) => ms >= LATE_MS), times.filter((ms) => ms < SECOND)];
    // Requests also queue behind those that wait, so it is enough that the times pile up there.
    const retried = late.filter((ms) => ms >= RETRY_MS && ms % RETRY_MS < 150 + 2 * median(quick));
    const goesOn = times.slice(-50).some((ms) => ms >= LATE_MS);
    const isTelling =
      goesOn && retried.length >= Math.max(5, 0.1 * late.length, 0.02 * times.length) && quick.length >= 3;
    // A call of its own may have a timeout of five seconds too.
    if (!isTelling || replicas.some((each) => lostCallsOf(view, each).some(({ stage }) => stage !== 'lookup')))
      return [];
    // One that looks no name up waits for something else, and so then do its callers.
    const looksUp = applicationContainers(pod).some((each) =>
      addressesGivenTo(view, ref.namespace, pod, each).some(({ host }) => !isAddress(host) && !isLoopbackHost(host)),
    );
    return {
      looksUp,
      share: retried.length / times.length,
      text: `${retried.length} of ${times.length} requests to ${ref.name} took just over 5s or 10s, which is how long a resolver waits`,
    };
  });
  const evidence = signs.slice(0, 2).map(({ text }) => fromLog(text));
  const isGrave = signs.some(({ share }) => share >= GRAVE_SHARE);
  return signs.length > 0 && signs.every(({ looksUp }) => looksUp)
    ? { what: 'Some lookups are lost, and sent again after 5s', confidence: 'likely', evidence, isGrave }
    : undefined;
}

/** Lookups time out in several pods, which do their work in between. */
function inErrors(view: View): Sign | undefined {
  // With no upstream server, a name that does not exist gives the same error.
  const isOfRealName = ({ error, service, host }: FailingCall) =>
    error.signature === dnsNotAnswering && (service !== undefined || host === undefined);
  const hasWorked = ({ pod, error }: FailingCall) =>
    requestsOf(view, pod).some(({ hasFailed, time = 0 }) => !hasFailed && time > (error.span?.first ?? Infinity));
  const distinct = uniqueBy(
    lostCallsInScope(view, view.scope).filter((call) => isOfRealName(call) && hasWorked(call)),
    ({ pod }) => pod,
  );
  if (distinct.length < 2 || distinct.some(({ pod }) => view.optional(() => isIsolated(view, pod, 'egress')) !== false))
    return undefined;
  return {
    what: 'Some lookups get no answer',
    confidence: 'likely',
    evidence: [fromLog(`lookups time out now and then in ${listOf(distinct.map(({ pod }) => pod.metadata.name))}`)],
  };
}

/** `false`: lookups were timed, and all is well. */
function inLookups(view: View, suspects: readonly Pod[]): Sign | false | undefined {
  const pods =
    view.scope.probe === 'deep' ? uniqueBy(suspects, ({ spec }) => spec?.nodeName).slice(0, 2) : clientPods(view);
  const runs = view.each(pods, (pod) => {
    const container = applicationContainers(pod)[0]?.name ?? '';
    const [service] = servicesCalledBy(view, pod);
    const host = service
      ? `${service.metadata.name}.${service.metadata.namespace ?? ''}.svc`
      : 'kubernetes.default.svc';
    const lookups =
      view.observe(timedLookups, { ...podTarget(pod), container, host }, { suspect: true })?.lookups ?? [];
    return {
      pod,
      all: lookups.length,
      late: lookups.filter(({ ms }) => ms >= LATE_MS),
      quick: lookups.filter(({ ms }) => ms < SECOND),
    };
  });
  // Where none is quick, DNS is out of that pod's reach, or the pod is starved: other checks tell of those.
  const [worst] = runs
    .filter(({ all, late, quick }) => late.length >= LEAST_SHARE * all && quick.length > 0)
    .sort((a, b) => b.late.length - a.late.length);
  if (!worst) return runs.some(({ all, late }) => all > 0 && late.length === 0) ? false : undefined;
  const times = worst.late.map(({ ms }) => ms / SECOND);
  const range = unique([Math.min(...times), Math.max(...times)].map((each) => formatAmount(each, 'seconds'))).join(
    ' to ',
  );
  const measurement: Measurement = {
    name: 'the share of lookups that are late or lost',
    unit: 'share',
    value: worst.late.length / worst.all,
    source: worst.pod.metadata.name,
  };
  return {
    what: `${worst.late.length} of ${worst.all} lookups take ${range}`,
    confidence: 'confirmed',
    evidence: [],
    measurements: [measurement],
  };
}

function inServerMetrics(view: View, service: Service): Sign | undefined {
  const failedShare = (numbers: Numbers | undefined, amount: (series: Series) => number | undefined) => {
    const sum = (all: readonly Series[]) => all.reduce((total, each) => total + (amount(each) ?? 0), 0);
    const answers = numbers?.series.filter(({ name }) => name === METRIC.dnsAnswers) ?? [];
    return sum(answers) >= 10 ? sum(answers.filter(({ labels }) => labels.rcode === 'SERVFAIL')) / sum(answers) : 0;
  };
  const signs = view.each(sampleOf(readyPods(view, service), 3), (pod): Sign[] => {
    const numbers =
      failedShare(ownMetricsOf(view, pod), ({ points }) => points[0]?.[1]) >= 0.01
        ? watchedInPod(view, pod, METRIC.dnsAnswers)
        : undefined;
    const value = failedShare(numbers, riseOf);
    if (!numbers || value < LEAST_SHARE) return [];
    const measurements: Measurement[] = [
      { name: 'the share of answers that are SERVFAIL', unit: 'share', value, source: numbers.source },
    ];
    return [
      {
        what: `${formatAmount(value, 'share')} of lookups fail at ${pod.metadata.name}`,
        confidence: 'confirmed',
        evidence: [],
        measurements,
      },
    ];
  });
  return signs.flat()[0];
}

export const dnsLookupsFailing = defineCheck({
  id: 'dns-lookups-failing',
  title: "The cluster's DNS loses or delays a share of lookups",
  explanation: `Its pods are Ready, and most lookups work. It shows in requests that take just over five or ten seconds among quick ones, in
    lookups that time out in several workloads, or in CoreDNS's own count of failures. With --probe deep or --from, twenty lookups are timed from
    a failing pod, which confirms or clears it. It is an error once a tenth of a workload's requests wait like that.`,
  subject: clusterDns,
  aspect: 'speed',
  run(view, service) {
    if (view.origin !== 'cluster' || endpointsOf(view, service).ready.length === 0) return undefined;
    const waiting = view.each(callersInScope(view, view.scope).read, ({ replicas }) => {
      const [failing, slow] = [failingRequestsOf(view, replicas), slownessOf(view, replicas)];
      return replicas.filter(
        (pod) =>
          failing !== undefined ||
          slow?.pods.some((each) => each === pod) ||
          failingCallsOf(view, pod).some((call) => isUnanswered(call) || call.stage === 'lookup'),
      );
    });
    const suspects = waiting.flat();
    const inTimes = inRequestTimes(view);
    const logged = inTimes ?? inErrors(view);
    if (!logged && suspects.length === 0) return undefined;
    const timed = inLookups(view, suspects);
    const failsLookups = suspects.some((pod) =>
      failingCallsOf(view, pod).some(({ error }) => error.signature === dnsNotAnswering),
    );
    const sign =
      timed || (failsLookups ? inServerMetrics(view, service) : undefined) || (timed === false ? undefined : logged);
    if (!sign) return undefined;
    const { what, evidence, confidence, measurements } = sign;
    const node = nodeThatWaits(view, suspects);
    const owners = backendsOf(view, service).map(({ owner }) => owner);
    const confirm =
      sign.confidence === 'likely'
        ? [`Confirm it by timing lookups: ${inlineCommand(view, [...sweepAgain(view), '--probe', 'deep'])}`]
        : [];
    return {
      confidence,
      measurements,
      object: node ? nodeRef(node) : refOf(service),
      // Errors that have a cause of their own say nothing of DNS.
      ...(sign === logged && !inTimes
        ? { severity: 'info', untilNeeded: { isHidden: true } }
        : { severity: inTimes?.isGrave ? 'error' : 'warning' }),
      summary: `Cluster DNS is unreliable${node ? ' for the pods on this node, and not for their twins elsewhere' : ''}: ${uncapitalised(what)}`,
      evidence: unique([...evidence, ...(logged?.evidence ?? [])]),
      passOn: [fromProbe(`cluster DNS is unreliable: ${uncapitalised(what)}`)],
      fixes: [
        byHand(
          'Find where queries are lost',
          `Look for UDP port 53 being dropped on ${node ?? 'the nodes'}, for a full table of tracked connections, and at the DNS pods' log and upstream servers`,
          ...confirm,
        ),
        byHand('Run NodeLocal DNSCache, which answers on each node and asks onward over TCP'),
      ],
      verify: sweepAgain(view),
      dependsOn: [
        ...owners.flatMap((owner) => [ownThrottling(owner), availabilityOf(owner)]),
        ...onTheWay(view, suspects, [service]),
      ],
    };
  },
});
