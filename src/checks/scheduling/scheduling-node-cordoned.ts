import { byHand, kubectl } from '../../fixes/index.ts';
import { listOf } from '../../text/index.ts';
import { nodeRefs, refusalCheck } from './lib/fault.ts';

export const nodeCordoned = refusalCheck({
  id: 'scheduling-node-cordoned',
  title: 'A cordoned node is the only place for a pod',
  explanation:
    'A cordoned node takes no new pods, and is often left so after a drain. A cordon alone is no fault: it is ' +
    'reported only where a waiting pod would fit that node and no other. All the workloads that wait for it are one ' +
    'finding. Uncordon it once its maintenance is over.',
  stages: ['cordon'],
  fromState(_view, refused) {
    const nodes = nodeRefs(refused, Math.min(refused.pods.length, 5));
    const names = nodes.map(({ name }) => name);
    const commands = [kubectl(undefined, 'uncordon', ...names)];
    return {
      object: nodes[0],
      summary: 'It is cordoned, and pods that would fit it have nowhere else to go',
      fixes: [{ summary: `Uncordon ${listOf(names)}, if no maintenance is under way`, risk: 'safe', commands }],
    };
  },
  fromMessage: () => ({
    summary: 'The nodes that might take the pod are cordoned',
    fixes: [byHand("Ask the cluster's administrator to uncordon a node, or to add one")],
  }),
});
