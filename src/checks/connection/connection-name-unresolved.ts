import { byHand, editSpec } from '../../actions/index.ts';
import {
  availabilityOf,
  defineCheck,
  type Fault,
  fromObject,
  fromProbe,
  refOf,
  type View,
} from '../../engine/index.ts';
import { dial, OUTCOME_WORDS } from '../../facts/network/client.ts';
import {
  attempt,
  clientName,
  clusterIPOf,
  nameFailed,
  nearEnd,
  type TcpConnection,
} from '../../facts/network/connection.ts';
import { CLUSTER_DNS, dnsService } from '../../facts/network/dns.ts';
import { computedBlocks, isIsolated, ownPodIsStranger } from '../../facts/network/policy-flows.ts';
import type { Pod } from '../../k8s/kinds/index.ts';
import { isAddress } from '../../k8s/network/addresses.ts';
import { clusterDomainOf } from '../../k8s/network/names.ts';
import { isHeadless } from '../../k8s/network/ports.ts';
import { workloadAt } from '../../k8s/workload.ts';
import { connections, lostOnTheWay } from './lib/subject.ts';

type Cause = Pick<Fault, 'object' | 'summary' | 'fixes' | 'dependsOn'> & { why?: string };

/** ClusterFirst means the node's resolver for a pod on the host's network. */
function bypassesClusterDns(view: View, client: Pod): Cause | undefined {
  const { dnsPolicy = 'ClusterFirst', hostNetwork, dnsConfig } = client.spec ?? {};
  const clusterServer = view.optional(() => dnsService(view))?.spec?.clusterIP;
  const namesIt = dnsPolicy === 'None' && dnsConfig?.nameservers?.[0] === clusterServer;
  if (dnsPolicy === 'ClusterFirstWithHostNet' || (dnsPolicy === 'ClusterFirst' && !hostNetwork) || namesIt)
    return undefined;
  const wanted = hostNetwork ? 'ClusterFirstWithHostNet' : 'ClusterFirst';
  const workload = view.optional(() => workloadAt(view, nearEnd(view)));
  const summary = `Set dnsPolicy to ${wanted}`;
  return {
    object: nearEnd(view),
    summary: "It doesn't use the cluster's DNS, so no Service's name resolves",
    why: `${client.metadata.name} has dnsPolicy ${dnsPolicy}${hostNetwork ? ' and hostNetwork' : ''}`,
    fixes: [workload ? editSpec(workload, summary, { dnsPolicy: wanted }) : byHand(summary)],
  };
}

/** Where the client could not dial, its dnsPolicy still tells. */
function* bypassUntried(view: View, connection: TcpConnection): Iterable<Fault> {
  const { client, whole } = attempt(view, connection);
  if (!client || connection.destination.is === 'outside' || whole) return;
  // Servers of its own may forward to the cluster's.
  const bypass = client.spec?.dnsPolicy !== 'None' && bypassesClusterDns(view, client);
  if (!bypass) return;
  const { why = '', ...cause } = bypass;
  yield { ...cause, severity: 'error', confidence: 'likely', evidence: [fromObject(why)] };
}

function unknownToDns(view: View, { host, service, destination }: TcpConnection): Cause {
  const own = service ?? (destination.is === 'pod' ? destination.via : undefined);
  const isAlias = own?.spec?.type === 'ExternalName';
  const name = isAlias ? (own.spec?.externalName ?? '') : host;
  const domain = own && !isAlias && clusterDomainOf(host);
  return {
    object: own ? refOf(own) : nearEnd(view),
    summary: `${name} does not resolve, though cluster DNS answers for other names`,
    fixes: [
      own && !isAlias
        ? byHand(
            domain
              ? `Check that the cluster's domain is ${domain}, or end the name at .svc`
              : "Check that its pods are ready, and the DNS pods' log",
          )
        : byHand(
            "Check the name's spelling",
            "If it is right, check the DNS pods' log and the upstream servers that they forward to",
          ),
    ],
    dependsOn: [
      availabilityOf(CLUSTER_DNS),
      // Only these have records that depend on their pods or their target.
      ...(own && (isAlias || isHeadless(own)) ? [availabilityOf(refOf(own))] : []),
      ...(destination.is === 'pod' ? [availabilityOf(refOf(destination.pod))] : []),
    ],
  };
}

function resolvesNothing(view: View, client: Pod | undefined, namespace: string): boolean {
  const control = dial(view, client, namespace, 'kubernetes.default.svc', 443);
  if (control !== 'timed-out') return control === 'unresolved';
  // The lookup may hang, or an egress policy may close the API server's address.
  return !client || view.optional(() => isIsolated(view, client, 'egress')) === false;
}

function noAnswerFromDns(view: View, connection: TcpConnection): Cause {
  const service = view.optional(() => dnsService(view));
  const steps = [
    "Read the DNS pods' log, and check that their Corefile has the kubernetes plugin",
    "Check that UDP port 53 passes from the client's node to the DNS pods",
  ];
  return {
    object: service ? refOf(service) : nearEnd(view),
    summary: `Cluster DNS resolves no name for ${clientName(view, connection)}`,
    why: 'kubernetes.default.svc, which every cluster has, fails too',
    fixes: [byHand('Fix cluster DNS', ...steps)],
    dependsOn: [CLUSTER_DNS, ...(service ? [refOf(service)] : [])].map(availabilityOf),
  };
}

export const nameUnresolved = defineCheck({
  id: 'connection-name-unresolved',
  title: 'The name does not resolve from the client',
  explanation: `The lookup failed in the client pod. A second lookup, of a name that every cluster has, tells a broken DNS
    from one bad name. A client whose dnsPolicy bypasses cluster DNS, as the default does with hostNetwork, is the cause
    itself. Where DNS is down, or a NetworkPolicy blocks it, that is reported instead.`,
  subject: connections,
  aspect: 'availability',
  *run(view, connection) {
    const { destination, namespace, host } = connection;
    if (destination.is === 'missing' || isAddress(host)) return;
    if (!nameFailed(view, connection)) {
      yield* bypassUntried(view, connection);
      return;
    }
    if (ownPodIsStranger(view, connection) || computedBlocks(view, connection).some(({ isLookup }) => isLookup)) return;
    const { client, clusterIP } = attempt(view, connection);
    const { why, ...cause } =
      (client && destination.is !== 'outside' ? bypassesClusterDns(view, client) : undefined) ??
      (resolvesNothing(view, client, namespace) ? noAnswerFromDns(view, connection) : unknownToDns(view, connection));
    const byAddress = clusterIP ? `; ${clusterIPOf(connection) ?? ''} is ${OUTCOME_WORDS[clusterIP]}` : '';
    const tried = fromProbe(`${host} does not resolve from ${clientName(view, connection)}${byAddress}`);
    yield {
      ...cause,
      severity: 'error',
      confidence: 'confirmed',
      evidence: [tried, ...(why ? [fromObject(why)] : [])],
      passOn: [tried],
      dependsOn: [...(cause.dependsOn ?? []), ...lostOnTheWay(view, connection)],
    };
  },
});
