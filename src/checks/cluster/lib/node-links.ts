import { groupBy, memoized, refKey, sameRef, type Scope, unique, uniqueBy, View } from '../../../engine/index.ts';
import { servicesCalledBy } from '../../../facts/calls/called.ts';
import { callersInScope } from '../../../facts/calls/callers.ts';
import { isUnanswered } from '../../../facts/calls/failing.ts';
import { lostCallsInScope, showsTrouble } from '../../../facts/calls/in-trouble.ts';
import { requestsOf } from '../../../facts/calls/served.ts';
import { canDial, clientPods, dial, OUTCOME_WORDS } from '../../../facts/network/client.ts';
import { dnsService } from '../../../facts/network/dns.ts';
import { isIsolated } from '../../../facts/network/policy-flows.ts';
import { Pod } from '../../../k8s/kinds/index.ts';
import { meshAround } from '../../../k8s/mesh.ts';
import { readyPods } from '../../../k8s/network/backends.ts';
import type { Direction } from '../../../k8s/network/policy.ts';
import { podPortOf, protocolOf } from '../../../k8s/network/ports.ts';
import { nodesOf, podAddresses } from '../../../k8s/pods.ts';
import { listOf } from '../../../text/index.ts';

// Whether pods on one node reach pods on another: by dialling where the probe level allows, and else by their logs.

export interface NodeLink {
  from: string;
  /** Several, where a log does not say which endpoint of a Service was tried. */
  to: string[];
  works: boolean;
  text: string;
}

const MOST_NODES = 4;
const nodeOf = ({ spec }: Pod) => spec?.nodeName ?? '';
const onePerNode = (pods: readonly Pod[]) => uniqueBy(pods, nodeOf).slice(0, MOST_NODES);

/** A policy may drop packets on purpose. */
const isOpenTo = (view: View, pods: readonly Pod[], direction: Direction) =>
  pods.every((pod) => !pod.spec?.hostNetwork && view.optional(() => isIsolated(view, pod, direction)) === false);

const unansweredCalls = (view: View) =>
  lostCallsInScope(view, view.scope).filter((call) => isUnanswered(call) && isOpenTo(view, [call.pod], 'egress'));

/** From a failing caller on each node, to a pod on each node of the Services that it calls. */
export const dialledLinks = memoized((view, { probe }: Scope): NodeLink[] => {
  const calls = canDial(view) ? unansweredCalls(view) : [];
  const replicas = callersInScope(view, view.scope)
    .read.filter(({ ref }) => calls.some(({ caller }) => sameRef(caller, ref)))
    .flatMap((each) => each.replicas);
  const clients =
    calls.length === 0
      ? []
      : probe === 'deep'
        ? onePerNode([...calls.map(({ pod }) => pod), ...replicas])
        : clientPods(view);
  const services = unique(
    clients.length > 0
      ? [...calls.flatMap(({ service }) => service ?? []), ...replicas.flatMap((pod) => servicesCalledBy(view, pod))]
      : [],
  );
  const ends = services.flatMap((service) => {
    const port = service.spec?.ports?.find((each) => protocolOf(each) === 'TCP');
    return (view.optional(() => readyPods(view, service)) ?? []).flatMap((pod) => {
      const [address, number] = [podAddresses(pod)[0], port && podPortOf(port, pod)];
      return address && number && !meshAround(pod) && isOpenTo(view, [pod], 'ingress')
        ? [{ pod, address, number }]
        : [];
    });
  });
  // Two on each node, so that one server that is down is not taken for its node.
  const targets = [...groupBy(ends, ({ pod }) => nodeOf(pod)).values()]
    .slice(0, MOST_NODES)
    .flatMap((own) => own.slice(0, 2));
  const pairs = clients.flatMap((client) =>
    targets.filter(({ pod }) => pod !== client).map((target) => ({ client, ...target })),
  );
  const links = view.each(pairs, ({ client, pod, address, number }): NodeLink[] => {
    const outcome = dial(view, client, client.metadata.namespace ?? '', address, number);
    const text = `${pod.metadata.name} on ${nodeOf(pod)} ${OUTCOME_WORDS[outcome ?? 'open']} from ${client.metadata.name} on ${nodeOf(client)}`;
    return outcome
      ? [{ from: nodeOf(client), to: [nodeOf(pod)], works: outcome === 'open' || outcome === 'refused', text }]
      : [];
  });
  return links.flat();
});

/** Only connections that were never made count: a slow answer has got through. */
export const loggedLinks = memoized((view, scope: Scope): NodeLink[] => {
  const lost = unansweredCalls(view).flatMap(({ pod, caller, service, error, stage }) => {
    const callee = stage === 'lookup' ? view.optional(() => dnsService(view)) : service;
    const servers = (callee && error.names.slow === undefined && view.optional(() => readyPods(view, callee))) || [];
    const text = `${caller.name} on ${nodeOf(pod)} cannot reach ${callee?.metadata.name ?? ''} on ${listOf(nodesOf(servers))}`;
    return servers.length > 0 && isOpenTo(view, servers, 'ingress')
      ? [{ from: nodeOf(pod), to: nodesOf(servers), works: false, text, caller, callee }]
      : [];
  });
  const isWide =
    unique(lost.map(({ caller }) => refKey(caller))).length > 1 && unique(lost.map(({ callee }) => callee)).length > 1;
  if (!isWide) return [];
  const serving = callersInScope(view, scope).read.flatMap(({ replicas }) =>
    replicas.filter((pod) => requestsOf(view, pod).length >= 5 && !showsTrouble(view, [pod])),
  );
  const working = serving.flatMap((pod) =>
    servicesCalledBy(view, pod).map((service) => ({
      from: nodeOf(pod),
      to: nodesOf(view.optional(() => readyPods(view, service)) ?? []),
      works: true,
      text: '',
    })),
  );
  return [...uniqueBy(lost, ({ text }) => text), ...working];
});

/** The nodes that every lost link crosses into or out of, and no link that works crosses in that direction. */
export function cutOffBy(links: readonly NodeLink[]): string[] {
  const lost = links.filter(({ works }) => !works);
  const directionOf = (node: string, { from, to }: NodeLink) =>
    from === node ? to.some((each) => each !== node) && 'out' : to.includes(node) && 'in';
  return unique(lost.flatMap(({ from, to }) => [from, ...to])).filter((node) => {
    const broken = lost.map((link) => directionOf(node, link));
    return (
      lost.length > 1 &&
      broken.every(Boolean) &&
      !links.some((link) => link.works && broken.includes(directionOf(node, link)))
    );
  });
}
