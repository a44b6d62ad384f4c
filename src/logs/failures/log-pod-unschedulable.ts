import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';
import { podIn, samePod, thePod } from './lib/workloads.ts';

const OBSTACLES: [sign: RegExp, obstacle: string, fix: string][] = [
  [
    /unbound|volume node affinity|persistentvolumeclaim/i,
    'its volume is not bound or cannot be reached',
    'Find why the claim is not bound',
  ],
  [
    /anti-affinity/,
    'pod anti-affinity rules out the nodes',
    'Add a node, run fewer replicas, or make the rule a preference',
  ],
  [/pod affinity/, 'its pod affinity is unmet', 'Run the pods that it must be near, or make the rule a preference'],
  [/topology spread/, 'its topology spread cannot be met', 'Add nodes where they lack, or relax the constraint'],
  [/Insufficient|Too many pods/, 'no node has room for it', 'Lower its requests, or add a node'],
  [/free ports/, 'its host port is taken', 'Drop the hostPort, or add a node'],
  [/node affinity|node selector/, 'no node matches its selector or affinity', 'Label a node, or correct the selector'],
  [/taint/, 'the nodes have taints that it does not tolerate', 'Add a toleration, or fix the nodes'],
];

export const podUnschedulable: KnownFailure = {
  id: 'log-pod-unschedulable',
  title: 'The scheduler finds no node for a pod',
  explanation:
    'Each node is ruled out for a reason that the quoted line counts. A pod that is later assigned to a node is no fault.',
  signs: [['nodes are available', re`\b0/\d+ nodes are available`], ['pod has unbound']],
  refine: (_, text) => ({ pod: podIn(text), obstacle: OBSTACLES.find(([sign]) => sign.test(text))?.[1] }),
  identity: ['pod'],
  recovery: [['successfully assigned'], ['successfully bound pod']],
  recovers: samePod,
  advise: ({ pod, obstacle }) => ({
    summary: `${thePod(pod)} fits on no node${obstacle ? `: ${obstacle}` : ''}`,
    fixes: [byHand(OBSTACLES.find(([, known]) => known === obstacle)?.[2] ?? 'Remove one of the quoted obstacles')],
    ...about('Pod', pod),
  }),
};
