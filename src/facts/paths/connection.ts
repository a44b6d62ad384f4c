import { groupBy, type Hop, isKind, qualifiedName, unique, type View } from '../../engine/index.ts';
import { Pod, type Service } from '../../k8s/kinds/index.ts';
import { hostPort, isAddress } from '../../k8s/network/addresses.ts';
import type { Clause } from '../../k8s/network/policies/clause.ts';
import { isReady } from '../../k8s/pods.ts';
import { count, listOf } from '../../text/index.ts';
import { canDial, clientNodes, type DialOutcome, HOW_TO_DIAL, OUTCOME_WORDS } from '../network/client.ts';
import {
  attempt,
  attempts,
  clientName,
  clusterIPOf,
  connectionRef,
  connectionsTo,
  didNotConnect,
  endsOf,
  entersFromOutside,
  hasFailure,
  loadConnection,
  nameFailed,
  type TcpConnection,
} from '../network/connection.ts';
import { dnsHop } from '../network/dns.ts';
import { listeningOn } from '../network/listening.ts';
import { blockedHop, unblockedHop } from '../network/policy-between.ts';
import { clausesOver, computedBlocks, flowsOf, isEnforced, ownPodIsStranger } from '../network/policy-flows.ts';
import { backendHops, listeningHop, readable, untested } from './service.ts';

function dialledHop(
  view: View,
  connection: TcpConnection,
  label: string,
  what: string,
  outcome: DialOutcome | undefined,
  where = '',
): Hop {
  if (!outcome && view.origin !== 'cluster') return untested(label, 'files are read');
  if (!outcome)
    return untested(
      label,
      canDial(view) ? `no connection could be tried from ${clientName(view, connection)}` : HOW_TO_DIAL,
    );
  if (didNotConnect(outcome) && ownPodIsStranger(view, connection))
    return untested(label, 'NetworkPolicies apply to the probe pod; add --from POD');
  return {
    label,
    status: didNotConnect(outcome) ? 'failed' : 'ok',
    text: `${what} ${OUTCOME_WORDS[outcome]} from ${clientName(view, connection)}${where}`,
  };
}

/** How many replicas of a `--from` workload were tried. The other hops are those of one that failed, if any did. */
function clientHops(view: View, connection: TcpConnection): Hop[] {
  const { from } = view.scope;
  const all = attempts(view, connection);
  const tried = all.filter(({ whole }) => whole);
  if (!from || isKind(from, Pod) || tried.length === 0) return [];
  const lost = tried.filter(hasFailure).flatMap(({ client }) => client?.spec?.nodeName ?? []);
  const nodes = clientNodes(view);
  const text = `tried ${count(tried.length, 'replica')} of ${from.name}, on ${tried.length} of its ${count(nodes, 'node')}`;
  if (lost.length > 0) return [{ label: 'From', status: 'failed', text: `${text}; it fails from ${listOf(lost, 5)}` }];
  return [{ label: 'From', status: tried.length < nodes ? 'untested' : 'ok', text }];
}

function nameHops(view: View, connection: TcpConnection): Hop[] {
  const { host, destination } = connection;
  if (isAddress(host)) return [];
  const { whole } = attempt(view, connection);
  if (whole === 'open' || whole === 'refused')
    return [{ label: 'DNS', status: 'ok', text: `${host} resolves from ${clientName(view, connection)}` }];
  if (nameFailed(view, connection)) return [dialledHop(view, connection, 'DNS', host, 'unresolved')];
  return [
    destination.is === 'missing'
      ? { label: 'DNS', status: 'failed', text: `nothing has the name ${host}` }
      : dnsHop(view),
  ];
}

function addressHops(view: View, connection: TcpConnection): Hop[] {
  const { whole, clusterIP } = attempt(view, connection);
  const { service, servicePort, destination, host, port, node, vacancy } = connection;
  const address = clusterIPOf(connection);
  if (vacancy && !whole) return [{ label: 'Address', status: 'failed', text: `no ${vacancy.of} has ${host}` }];
  const outer = (label: string) =>
    dialledHop(view, connection, node ? 'Node port' : label, hostPort(host, port), whole);
  if (address && !servicePort)
    return [{ label: 'Cluster IP', status: 'failed', text: `the Service has no TCP port ${port}` }];
  if (address && servicePort) {
    const inner = dialledHop(view, connection, 'Cluster IP', hostPort(address, servicePort.port), clusterIP);
    return entersFromOutside(connection) ? [outer('Address'), inner] : [inner];
  }
  const isOutside = destination.is === 'outside' || service?.spec?.type === 'ExternalName';
  return isOutside && whole !== 'unresolved' ? [outer('Host')] : [];
}

function policyHops(view: View, connection: TcpConnection): Hop[] {
  const label = 'Policy';
  const names = (clauses: readonly Clause[]) => listOf(unique(clauses.map(({ policy }) => policy.metadata.name)));
  const blocks = computedBlocks(view, connection);
  const enforced = blocks.filter((block) => isEnforced(view, block));
  if (enforced.length > 0) return [blockedHop(enforced)];
  if (blocks.length > 0)
    return [
      { label, status: 'ok', text: `${names(blocks.flatMap(({ by }) => by))} should forbid it, but is not enforced` },
    ];
  if (view.scope.from) {
    const flows = flowsOf(view, connection).map(({ flow }) => flow);
    return [unblockedHop(view, flows) ?? []].flat();
  }
  const limits = endsOf(view, connection)
    .flatMap(({ pod }) => clausesOver(view, pod, 'ingress'))
    .filter(({ action }) => action === 'deny');
  return limits.length > 0 ? [untested(label, `who may connect is limited by ${names(limits)}; add --from POD`)] : [];
}

function podAddressHops(view: View, connection: TcpConnection): Hop[] {
  const { ends } = attempt(view, connection);
  if (!ends.some(({ outcome }) => outcome)) return [];
  return [...groupBy(ends, ({ outcome }) => outcome)].map(([outcome, same]) =>
    dialledHop(
      view,
      connection,
      'Pod IP',
      String(same[0].port),
      outcome,
      ` on ${same.length} of ${count(ends.length, 'pod')}`,
    ),
  );
}

/** The hops that only a client can try, for each port of a Service. */
export function serviceClientHops(view: View, service: Service): Hop[] {
  const { name, namespace = '' } = service.metadata;
  const dialled = connectionsTo(view, service);
  const port = service.spec?.ports?.find(({ protocol = 'TCP' }) => protocol === 'TCP')?.port;
  const targets = dialled.length > 0 || !port ? dialled : [connectionRef(namespace, `${name}.${namespace}.svc`, port)];
  const hops = view.each(targets, (target) =>
    readable(view, 'Cluster IP', () => {
      const connection = loadConnection(view, target);
      return connection
        ? [clientHops, nameHops, addressHops, policyHops, podAddressHops].flatMap(
            (part) => view.optional(() => part(view, connection)) ?? [],
          )
        : [];
    }),
  );
  const lines = hops.length > 0 ? hops.flat() : [dnsHop(view)];
  return [...groupBy(lines, ({ label }) => label).values()].flatMap((same) =>
    [...groupBy(same, ({ text }) => text).values()].map(([first]) => first),
  );
}

function destinationHops(view: View, { destination, service, servicePort, port }: TcpConnection): Hop[] {
  if (service && (servicePort || service.spec?.type === 'ExternalName')) return backendHops(view, service);
  if (destination.is !== 'pod') return [];
  const { pod } = destination;
  return [
    {
      label: 'Pod',
      status: isReady(pod) ? 'ok' : 'warning',
      text: `${qualifiedName(pod.metadata)} is ${isReady(pod) ? 'ready' : 'not ready'}`,
    },
    listeningHop(view, port, [listeningOn(view, pod, port, { suspect: true })]),
  ];
}

export function connectionPath(view: View, connection: TcpConnection): Hop[] {
  const { service } = connection;
  const named: Hop[] = service ? [{ label: 'Service', status: 'ok', text: qualifiedName(service.metadata) }] : [];
  const shown = (label: string, part: typeof addressHops) => () => readable(view, label, () => part(view, connection));
  const parts = [
    clientHops,
    nameHops,
    () => named,
    shown(service ? 'Cluster IP' : 'Address', addressHops),
    policyHops,
    shown('Pod port', destinationHops),
    podAddressHops,
  ];
  return view.each(parts, (part) => view.optional(() => part(view, connection)) ?? []).flat();
}
