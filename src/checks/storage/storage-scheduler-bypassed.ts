import { fromObject } from '../../engine/index.ts';
import { editSpec } from '../../fixes/index.ts';
import { ownerOf, workloadAt } from '../../k8s/workload.ts';
import type { Reason } from './lib/unbound.ts';

export const schedulerBypassed: Reason = {
  id: 'storage-scheduler-bypassed',
  title: 'A claim waits for the scheduler, which its pod bypasses',
  explanation:
    'A class with volumeBindingMode WaitForFirstConsumer binds when the scheduler picks a node. A pod with nodeName never passes ' +
    'the scheduler, so the two wait for each other. A node selector pins the pod just as well.',
  judge(view, { claim, className = '', awaitsPlacement, consumers }) {
    const pod = consumers.find(({ spec }) => spec?.nodeName);
    const workload = awaitsPlacement && pod ? workloadAt(view, ownerOf(view, pod)) : undefined;
    const node = workload?.template.spec?.nodeName;
    if (!workload || !node) return undefined;
    const pinned = { nodeName: null, nodeSelector: { 'kubernetes.io/hostname': node } };
    return {
      object: workload.ref,
      confidence: 'confirmed',
      summary: `Its nodeName bypasses the scheduler, so the claim ${claim.metadata.name} never binds`,
      evidence: [fromObject(`the class ${className} is WaitForFirstConsumer, and the pod sets nodeName: ${node}`)],
      fixes: [editSpec(workload, `Replace nodeName with a nodeSelector for ${node}`, pinned)],
    };
  },
};
