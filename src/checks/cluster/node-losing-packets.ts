import { byHand } from '../../actions/index.ts';
import { defineCheck, type Measurement, View } from '../../engine/index.ts';
import { ON_NODE } from '../../facts/calls/waits.ts';
import { leaveNode, nodeRef } from '../../facts/nodes/health.ts';
import { aboutNode } from '../../facts/nodes/reserves.ts';
import { oddAmongPeers } from '../../facts/numbers/compare.ts';
import { queried } from '../../facts/numbers/stores.ts';
import { hosts } from '../../facts/subjects/nodes.ts';
import { formatAmount } from '../../text/index.ts';

const LEAST_SHARE = 0.03;
/** Nodes that send next to nothing are left out: one lost segment would be a large share. */
const QUERY =
  'max by (cluster,node,instance) (rate(node_netstat_Tcp_RetransSegs[5m]) / (rate(node_netstat_Tcp_OutSegs[5m]) > 10))';

/** The share of TCP segments that a node sends again, where that stands out from the other nodes'. */
export function retransmissionsOf(view: View, name: string): Measurement[] {
  const all = queried(view, QUERY);
  const isHigh = all?.series.some(({ points }) => (points[0]?.[1] ?? 0) >= LEAST_SHARE);
  const [own] = (isHigh && aboutNode(view, all, name)?.series) || [];
  const [value = 0, ...peers] = [own, ...(all?.series ?? []).filter((each) => each !== own)].map(
    (each) => each?.points[0]?.[1] ?? 0,
  );
  const comparedWith = oddAmongPeers(value, peers, LEAST_SHARE);
  return all && comparedWith
    ? [
        {
          name: `the share of TCP segments that ${name} sends again`,
          unit: 'share',
          value,
          source: all.source,
          comparedWith,
        },
      ]
    : [];
}

export const nodeLosingPackets = defineCheck({
  id: 'node-losing-packets',
  title: 'One node sends far more TCP segments again than the others',
  explanation: `Packets to or from it are lost, so calls wait for retransmissions. It is known from node-exporter, through Prometheus. It is a
    note until a call that begins or ends there is slow or times out.`,
  subject: hosts,
  aspect: 'calls',
  run(view, name) {
    const [measurement] = retransmissionsOf(view, name);
    if (!measurement) return undefined;
    const look = 'Check its network interface for errors and drops, its MTU, and the link that it is on';
    return {
      object: nodeRef(name),
      key: ON_NODE.packets,
      severity: 'info',
      untilNeeded: {},
      confidence: 'likely',
      summary: `It loses packets: ${formatAmount(measurement.value, 'share')} of its TCP segments are sent again, far more than on other nodes`,
      measurements: [measurement],
      evidence: [],
      fixes: [...leaveNode(view, name, [], look), byHand(look)],
    };
  },
});
