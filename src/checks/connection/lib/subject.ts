import {
  availabilityOf,
  callsOf,
  type Dependency,
  doctor,
  type Fault,
  refOf,
  speedOf,
  type Subject,
  type View,
} from '../../../engine/index.ts';
import { ON_NODE, onTheWay } from '../../../facts/calls/waits.ts';
import { canDial, HOW_TO_DIAL } from '../../../facts/network/client.ts';
import {
  attempt,
  clientName,
  ConnectionKind,
  loadConnection,
  type TcpConnection,
} from '../../../facts/network/connection.ts';
import { CLUSTER_DNS } from '../../../facts/network/dns.ts';
import { nodeRef } from '../../../facts/nodes/health.ts';
import { nodesInBudget } from '../../../facts/numbers/budget.ts';
import { connectionPath } from '../../../facts/paths/connection.ts';
import { Service } from '../../../k8s/kinds/index.ts';
import { isAddress } from '../../../k8s/network/addresses.ts';
import { isNodePort } from '../../../k8s/network/ports.ts';
import { isReady } from '../../../k8s/pods.ts';
import { dialFromOwnPod, dialFromPod } from '../../../k8s/probes/network.ts';
import { UserError } from '../../../text/index.ts';

/** Nothing in the cluster describes an outside host, so without a connection there is nothing to say of it. */
function requireAttempt(view: View, connection: TcpConnection): void {
  const { destination, vacancy, node, port } = connection;
  const isDescribed = destination.is !== 'outside' || vacancy || (node && isNodePort(port) && view.canRead(Service));
  if (isDescribed || attempt(view, connection).whole) return;
  const cause = node
    ? `${connection.host} is node ${node}, and ${port} is no node port that can be seen here`
    : `${connection.host} is no Service or pod that can be seen here`;
  if (!canDial(view)) throw new UserError(`${cause}, so it must be tested from a pod`, `To do that, ${HOW_TO_DIAL}.`);
  const reasons = view.gaps
    .filter(({ probe }) => probe === dialFromPod.id || probe === dialFromOwnPod.id)
    .map(({ reason }) => reason);
  throw new UserError(
    `${cause}, and ${clientName(view, connection)} could not dial it`,
    `Why: ${reasons.join('; ') || 'no probe was run'}.`,
  );
}

export const connections: Subject<TcpConnection> = {
  area: 'Connections',
  kinds: [ConnectionKind],
  abstract: true,
  all: () => [],
  load(view, target) {
    const connection = loadConnection(view, target);
    if (connection) requireAttempt(view, connection);
    return connection;
  },
  path: connectionPath,
  dependencies(_view, { destination, service, host }) {
    const named = destination.is === 'service' ? [destination.service] : [];
    const unready = destination.is === 'pod' && !isReady(destination.pod) ? [destination.pod] : [];
    const objects = [...named, ...(service ? [service] : []), ...unready];
    return [...objects.map(refOf), ...(isAddress(host) ? [] : [CLUSTER_DNS])].map(availabilityOf);
  },
  verify: ({ namespace, name }) => doctor(namespace, 'tcp', name),
};

/** A sweep dials every Service, so one fault of the network or of DNS would fail many connections. */
export function lostOnTheWay(view: View, { service }: TcpConnection): Dependency[] {
  if (!view.scope.sweep) return [];
  const nodes = [...nodesInBudget(view, view.scope).read].slice(0, 4).map(nodeRef);
  const accepts = ({ key }: Fault) => key === ON_NODE.network;
  return [
    speedOf(CLUSTER_DNS),
    ...nodes.map((node) => ({ ...callsOf(node), accepts })),
    ...onTheWay(view, [], service ? [service] : []),
  ];
}
