import { availabilityOf, defineCheck, fromObject, refOf } from '../../engine/index.ts';
import type { Fault, ProposedFix, View } from '../../engine/index.ts';
import { hasNoListener } from '../../facts/network/listening.ts';
import { policiesOver } from '../../facts/network/policy-flows.ts';
import { describeRule } from '../../facts/network/policy-wording.ts';
import { surveyPorts } from '../../facts/network/port-survey.ts';
import { services } from '../../facts/subjects/services.ts';
import { byHand, jsonPatch, pointer } from '../../fixes/index.ts';
import type { NetworkPolicy, Service, ServicePort } from '../../k8s/kinds/index.ts';
import { portsInQuestion, readyPods } from '../../k8s/network/backends.ts';
import { admitsPort, isolating, rulesOf } from '../../k8s/network/policy.ts';
import { podPortOf, protocolOf } from '../../k8s/network/ports.ts';

/** A rule that names the Service's port, where it should name the pod's. */
function correctPort(policy: NetworkPolicy, port: ServicePort, podPort: number): ProposedFix | undefined {
  const steps = rulesOf(policy, 'ingress').flatMap(({ ports }, rule) => {
    const isMistaken = ports.some((each) => each.port === port.port && protocolOf(each) === protocolOf(port));
    const path = pointer('spec', 'ingress', rule, 'ports', '-');
    return isMistaken ? [{ op: 'add' as const, path, value: { protocol: protocolOf(port), port: podPort } }] : [];
  });
  if (steps.length === 0) return undefined;
  const summary = `Admit the pod's port ${podPort} where the policy names the Service's port ${port.port}`;
  return { summary, risk: 'safe', commands: [jsonPatch(refOf(policy), ...steps)], change: `admit port ${podPort}` };
}

function judge(view: View, service: Service, port: ServicePort): Fault[] {
  const [pod] = readyPods(view, service);
  const podPort = pod && podPortOf(port, pod);
  if (!pod || podPort === undefined) return [];
  const policies = isolating(policiesOver(view, pod), pod, 'ingress');
  const flow = { to: { pod, addresses: [] }, port: podPort, protocol: protocolOf(port) };
  const rules = policies.flatMap((policy) => rulesOf(policy, 'ingress').map((rule) => ({ policy, rule })));
  if (!policies[0] || rules.some(({ rule }) => admitsPort(rule, flow))) return [];

  const mistaken = policies
    .map((policy) => ({ policy, fix: correctPort(policy, port, podPort) }))
    .find(({ fix }) => fix);
  const policy = mistaken?.policy ?? rules[0]?.policy ?? policies[0];
  const samples = surveyPorts(view, service).find((survey) => survey.port === port)?.samples ?? [];
  const gotThrough = samples.some(({ seen }) => seen === 'open');
  // Closing one port of several, or a whole namespace, is often meant.
  const isDoubtful = !mistaken && (gotThrough || (view.scope.sweep && rules.length > 0));
  const evidence = rules.slice(0, 3).map((each) => `${each.policy.metadata.name} admits ${describeRule(each.rule)}`);
  const fault: Fault = {
    object: refOf(policy),
    key: mistaken ? String(podPort) : undefined,
    severity: isDoubtful ? 'info' : 'warning',
    confidence: 'likely',
    summary: `No rule admits anyone to pod port ${podPort}, which Service ${service.metadata.name} sends traffic to`,
    evidence: (evidence.length > 0
      ? evidence
      : [`${policy.metadata.name} isolates ${pod.metadata.name}, and has no ingress rule`]
    ).map(fromObject),
    fixes: [
      mistaken?.fix ??
        byHand(`Admit its clients to port ${podPort}`, 'Run again with --from CLIENT for the exact rule'),
    ],
    // What knows a client has the exact rule; and the port may be closed only because the Service has the wrong one.
    general: !mistaken,
    dependsOn: !mistaken || samples.some(hasNoListener) ? [availabilityOf(refOf(service))] : [],
  };
  return [fault];
}

export const policyClosesPort = defineCheck({
  id: 'network-policy-closes-port',
  title: "NetworkPolicies admit nobody to a Service's pods",
  explanation: `The pods behind a Service are isolated, and no ingress rule admits any client to the target port. A rule
    that names the Service's port instead of the pod's is the usual slip.

    It is only a note where a probe got through, as the policy may not be enforced. With --from, the connection itself
    is judged instead.`,
  subject: services,
  aspect: 'availability',
  run: (view, service) =>
    view.scope.from ? [] : portsInQuestion(view, service).flatMap((port) => judge(view, service, port)),
});
