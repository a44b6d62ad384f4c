import { defineCheck, describeRef, fromLog, fromObject } from '../../engine/index.ts';
import { editSpec, withRollout } from '../../fixes/index.ts';
import { isUnresolved, peersOf } from './lib/peers.ts';
import { failingContainers } from './lib/symptoms.ts';
import { faultOf, named } from './lib/trouble.ts';

export const withoutClusterDns = defineCheck({
  id: 'workload-without-cluster-dns',
  title: "A container looks up a Service with its node's DNS",
  explanation:
    "With dnsPolicy Default, or with hostNetwork and the usual ClusterFirst, a pod asks its node's resolver, which knows no Services. This is reported only where a container fails and its log shows that an existing Service's name did not resolve. Set dnsPolicy to ClusterFirst, or ClusterFirstWithHostNet.",
  subject: failingContainers,
  run(view, { workload, trouble }) {
    const { hostNetwork, dnsPolicy = 'ClusterFirst' } = trouble.pod.spec ?? {};
    const asksTheNode = dnsPolicy === 'Default' || (hostNetwork && dnsPolicy === 'ClusterFirst');
    if (!asksTheNode || trouble.problem === 'waiting' || !isUnresolved(view, trouble)) return undefined;
    const peer = peersOf(view, trouble).find(({ service }) => service);
    if (!peer) return undefined;
    const right = hostNetwork ? 'ClusterFirstWithHostNet' : 'ClusterFirst';
    return withRollout(view, workload, trouble.pods, {
      ...faultOf(workload, trouble),
      key: 'dnsPolicy',
      summary: `${named(trouble)} can't resolve ${peer.host}, because the pod uses its node's DNS`,
      evidence: [
        ...(peer.line ? [fromLog(peer.line)] : []),
        fromObject(`dnsPolicy is ${dnsPolicy}${hostNetwork ? ', with hostNetwork' : ''}`),
        fromObject(`${describeRef(peer.ref)} exists`),
      ],
      fixes: [editSpec(workload, `Set dnsPolicy to ${right}`, { dnsPolicy: right })],
    });
  },
});
