import { label } from '../../actions/index.ts';
import { availabilityOf, defineCheck, fromObject, fromProbe, ref, refOf, type View } from '../../engine/index.ts';
import { dial, OUTCOME_WORDS } from '../../facts/network/client.ts';
import { attempt, clientName, clusterIPOf, didNotConnect, type TcpConnection } from '../../facts/network/connection.ts';
import { isIsolated } from '../../facts/network/policy-flows.ts';
import { podNames } from '../../facts/network/port-survey.ts';
import { proxyOn, restartProxy } from '../../facts/nodes/service-proxy.ts';
import { Node, Pod, Service } from '../../k8s/kinds/index.ts';
import { hostPort } from '../../k8s/network/addresses.ts';
import { isReady, notReadySince } from '../../k8s/pods.ts';
import { earliest, latest, MINUTE } from '../../text/index.ts';
import { connections } from './lib/subject.ts';

/** Whether the API server's own cluster IP fails too. An egress policy would account for that. */
function othersFailToo(view: View, { namespace }: TcpConnection, client: Pod | undefined): boolean {
  const address = view.optional(() => view.get(Service, 'default', 'kubernetes'))?.spec?.clusterIP;
  if (!address || (client && view.optional(() => isIsolated(view, client, 'egress')) !== false)) return false;
  return didNotConnect(dial(view, client, namespace, address, 443));
}

export const clusterIpDead = defineCheck({
  id: 'connection-cluster-ip-dead',
  title: "The pods answer, but the Service's cluster IP doesn't",
  explanation: `From the same client, each pod that was tried answers at its own address, and the cluster IP fails. That
    address exists only as rules which kube-proxy, or a plugin that replaces it, writes on the client's node.
    Where the API server's cluster IP fails too, the finding is on that node. A Service that has only just
    got its first ready pod is a note, as the rules follow a moment later.`,
  subject: connections,
  aspect: 'availability',
  *run(view, connection) {
    const { service, servicePort, port } = connection;
    const { client, clusterIP, ends } = attempt(view, connection);
    if (
      !service ||
      !clusterIP ||
      !didNotConnect(clusterIP) ||
      ends.length === 0 ||
      ends.some(({ outcome }) => outcome !== 'open')
    )
      return;
    // Which node our own pod is on is not known, so this policy may be all that there is to it.
    if (!client && service.spec?.internalTrafficPolicy === 'Local') return;
    const node = client?.spec?.nodeName;
    const proxy = node ? proxyOn(view, node) : undefined;
    const isWholeNode = node !== undefined && othersFailToo(view, connection, client);
    const handedTo = service.metadata.labels?.['service.kubernetes.io/service-proxy-name'];
    const takeBack = label(refOf(service), { 'service.kubernetes.io/service-proxy-name': null });
    const firstReady = earliest(ends.map(({ pod }) => notReadySince(pod)));
    const mayBeSyncing = !isWholeNode && !handedTo;
    yield {
      object: isWholeNode ? ref(Node, undefined, node) : refOf(service),
      severity: 'error',
      confidence: 'confirmed',
      summary: isWholeNode
        ? 'Cluster IPs fail on this node while pods answer: kube-proxy does not work there'
        : `Its pods answer but its cluster IP doesn't: kube-proxy's rules for it are missing or overruled`,
      evidence: [
        fromProbe(
          `cluster IP ${hostPort(clusterIPOf(connection) ?? '', servicePort?.port ?? port)} ${OUTCOME_WORDS[clusterIP]} from ${clientName(view, connection)}${node ? ` on ${node}` : ''}`,
        ),
        fromProbe(`pod port ${ends[0]?.port ?? ''} open on ${podNames(ends)}`),
        ...(handedTo
          ? [
              fromObject(
                `its label service.kubernetes.io/service-proxy-name=${handedTo} tells kube-proxy to leave it alone`,
              ),
            ]
          : []),
      ],
      affects: [refOf(service)],
      fixes: [
        handedTo
          ? {
              summary: 'Hand it back to kube-proxy',
              risk: 'disruptive',
              actions: [takeBack],
              change: 'remove that label',
            }
          : restartProxy(proxy, node),
      ],
      grace: mayBeSyncing ? { since: latest([service.metadata.creationTimestamp, firstReady]), ms: MINUTE } : undefined,
      dependsOn: [refOf(service), ...(proxy && !isReady(proxy) ? [refOf(proxy)] : [])].map(availabilityOf),
    };
  },
});
