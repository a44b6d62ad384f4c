import { byHand, inlineCommand, sourceOf } from '../../actions/index.ts';
import {
  availabilityOf,
  defineCheck,
  doctor,
  fromObject,
  fromProbe,
  refOf,
  typeAndName,
  type View,
} from '../../engine/index.ts';
import { describeSetting } from '../../facts/calls/addresses.ts';
import { selects } from '../../facts/calls/callee.ts';
import { suspectsOf } from '../../facts/calls/failing.ts';
import { badNodeUnder } from '../../facts/calls/waits.ts';
import { type DialOutcome, OUTCOME_WORDS } from '../../facts/network/client.ts';
import { isLoopbackHost } from '../../k8s/named-hosts.ts';
import { hostPort } from '../../k8s/network/addresses.ts';
import { endpointsOf } from '../../k8s/network/backends.ts';
import { podTarget } from '../../k8s/pods.ts';
import { dialFromPod } from '../../k8s/probes/network.ts';
import type { LineSignature } from '../../signatures/signature.ts';
import { connectionRefused, connectionTimedOut, hostUnreachable } from '../../signatures/topics/connections.ts';
import { dnsNotAnswering, nameNotResolved } from '../../signatures/topics/dns.ts';
import { badAnswer, notReached } from '../../signatures/topics/vague.ts';
import { count, listOf } from '../../text/index.ts';
import { type Call, calleeName, failingCall, serverOf, sinceRollout } from './lib/failing-call.ts';
import { replaceOdd } from './lib/replicas.ts';
import { severityByLog } from './lib/severity.ts';

const FEW_AMONG_MANY = 0.03;

const HOW = new Map<LineSignature | undefined, string>([
  [connectionRefused, 'are refused'],
  [connectionTimedOut, 'time out'],
  [hostUnreachable, 'find no route'],
  [nameNotResolved, 'fail, as the name does not resolve'],
  [dnsNotAnswering, 'fail, as DNS does not answer'],
  [badAnswer, 'get errors'],
]);

/** Only to where its settings or a Service lead: a log may name any address. */
function dialAgain(view: View, { pod, container, host, port, stage, address, service }: Call): DialOutcome | undefined {
  if (view.scope.probe !== 'deep' || stage === 'answer' || !host || !port || !(address ?? service)) return undefined;
  const outcome = view.observe(
    dialFromPod,
    { ...podTarget(pod), containers: [container.name], host, port },
    { suspect: true },
  )?.outcome;
  return outcome === 'no-tool' ? undefined : outcome;
}

export const callFailing = defineCheck({
  id: 'call-failing',
  title: 'The calls of a Ready pod keep failing',
  explanation: `The pod's log keeps saying that a server does not resolve, connect or answer. This is a symptom: it is folded into
    whatever is wrong with that Service, its pods, their own calls or the cluster's DNS, so a chain of failing services is
    one finding, on the last. By itself it is an error only where the pod depends on that server and the failures are a large
    part of its log. Calls that fail now and then, and those for telemetry, are notes. --probe deep tries the call from the pod.`,
  subject: failingCall,
  aspect: 'calls',
  run(view, call) {
    const { stage, service, workload, error, address, host, port, pod } = call;
    if (stage !== 'lookup' && stage !== 'connection' && stage !== 'answer') return undefined;
    const ready =
      service && service.spec?.type !== 'ExternalName'
        ? view.optional(() => endpointsOf(view, service).ready.length)
        : undefined;
    const dialled = dialAgain(view, call);
    const isProven = ready === 0 || (dialled !== undefined && dialled !== 'open');
    if (!isProven && call.isServing && error.share < FEW_AMONG_MANY) return undefined;
    const server = stage === 'answer' ? serverOf(view, call) : undefined;
    const name = host ? calleeName(call) : call.server ? calleeName(call) : 'other hosts';
    const isSlow = error.signature === badAnswer && error.names.slow !== undefined;
    const how = isSlow ? 'get no answer in time' : (HOW.get(error.signature) ?? 'fail');
    const said = error.signature === badAnswer && !isSlow ? `: ${error.words}` : '';
    const test =
      host && port && doctor(workload.ref.namespace, 'tcp', hostPort(host, port), '--from', pod.metadata.name);
    const fix = server
      ? byHand(
          error.names.slow
            ? `Relieve ${server.ref.name}: give it more replicas or CPU, or restart it if it hangs`
            : `Undo the last change to the code, the settings or the data of ${server.ref.name}`,
          `It ${error.names.slow ? 'takes the connections, and answers too late' : 'answers with the errors itself'}, and its recent log gives no reason`,
          `See what changed: ${inlineCommand(view, doctor(server.ref.namespace, 'changes', typeAndName(server.ref)))}`,
        )
      : byHand(
          service
            ? `Check ${service.metadata.name} for restarts and a full backlog, then the policies and the network on the way`
            : 'Check the address, the server, and any firewall on the way',
          ...(test ? [`Test each hop: ${inlineCommand(view, test)}`] : []),
        );
    const replacing = replaceOdd(call.odd);
    if (replacing.length > 0)
      return {
        object: sourceOf(workload),
        key: name,
        severity: severityByLog(call),
        confidence: 'likely',
        summary: `Calls to ${name} ${how}, but only from ${listOf(call.odd?.failing.map(({ metadata }) => metadata.name) ?? [])}`,
        evidence: [],
        fixes: [...replacing, ...(test ? [byHand(`Test each hop from it: ${inlineCommand(view, test)}`)] : [])],
        dependsOn: [...suspectsOf(view, call), ...badNodeUnder(call.odd?.failing)],
      };
    const isOnService = service && stage !== 'lookup';
    return sinceRollout(view, call, server ?? (service ? undefined : workload), {
      object: server ? sourceOf(server) : isOnService ? refOf(service) : sourceOf(workload),
      key: isOnService ? undefined : name,
      severity:
        dialled === 'open' && error.signature !== notReached
          ? 'info'
          : isProven && !selects(service, pod)
            ? 'error'
            : severityByLog(call),
      confidence: isProven ? 'confirmed' : 'likely',
      summary: `Calls from ${workload.ref.name} to ${name} ${how}${error.bursts ? ', in bursts' : ''}${said}`,
      ...(!service && host && { shared: { cause: `${name} ${how}` } }),
      evidence: [
        ...(address ? [fromObject(`${describeSetting(address.setting)} has ${address.host}`)] : []),
        ...(service && ready !== undefined
          ? [fromObject(`Service ${service.metadata.name} has ${count(ready, 'ready endpoint')}`)]
          : []),
        ...(dialled ? [fromProbe(`${name} ${OUTCOME_WORDS[dialled]} from ${pod.metadata.name}`)] : []),
      ],
      fixes: [fix],
      dependsOn: [...suspectsOf(view, call), ...(isLoopbackHost(host ?? '') ? [availabilityOf(workload.ref)] : [])],
    });
  },
});
