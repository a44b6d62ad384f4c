import { compareStages, type Stage } from './placement.ts';
import { marksControlPlane, marksNodeState, type Taint } from './taints.ts';

/** One part of "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) were unschedulable." */
export interface StatedReason {
  nodes: number;
  text: string;
  /** None for words that are not known here. */
  stage?: Stage;
  resource?: string;
  taint?: Taint;
}

// The first match counts. These are the wordings of Kubernetes 1.16 and later.
const WORDINGS: [RegExp, Stage][] = [
  [/satisfy plugin\(s\) \[NodeAffinity\]|match the requested (node name|hostname)/, 'node-name'],
  [/^Insufficient |^Too many pods/, 'room'],
  [/match (Pod's )?node (affinity|selector)/, 'node-selector'],
  [/volume node affinity conflict|PersistentVolume's node affinity|no available volume zone/, 'volume'],
  [/ReadWriteOncePod/, 'claim-in-use'],
  [/were unschedulable/, 'cordon'],
  [/free ports/, 'host-port'],
  [/existing pods anti-affinity/, 'repelled'],
  [/match pod anti-affinity/, 'anti-affinity'],
  [/match pod affinity rules/, 'pod-affinity'],
  [/topology spread constraints \(missing required label\)/, 'spread-label'],
  [/topology spread constraints/, 'spread'],
  [/taint/, 'taint'],
];

function readReason(part: string): StatedReason {
  const [, nodes = '0', text = part] = /^(\d+) (.*)$/.exec(part) ?? [];
  const reason = { nodes: Number(nodes), text };
  const [, key, value] = /taint \{([^:}]+): ?([^}]*)\}/.exec(text) ?? [];
  if (key) {
    const taint = { key, value, effect: '' };
    const stage = marksControlPlane(taint) ? 'control-plane' : marksNodeState(taint) ? 'node-state' : 'taint';
    return { ...reason, taint, stage };
  }
  const resource = text.startsWith('Too many pods') ? 'pods' : /^Insufficient (\S+)/.exec(text)?.[1];
  return { ...reason, resource, stage: WORDINGS.find(([pattern]) => pattern.test(text))?.[1] };
}

// The scheduler gives each node's first refusal, and it tries cordons and taints before all else. So a node that it
// refused for a later reason came nearer to taking the pod.
const EARLY: readonly (Stage | undefined)[] = ['node-name', 'control-plane', 'taint', 'node-selector'];

/** The reasons in the scheduler's message, the likeliest cause first. */
export function statedReasons(message: string): StatedReason[] {
  const listed = /nodes are available: (.*?)(?:\.(?: |$)|$)/.exec(message)?.[1];
  const nearness = ({ stage }: StatedReason) => (EARLY.includes(stage) ? EARLY.indexOf(stage) : EARLY.length);
  return (listed?.split(/, (?=\d+ )/) ?? [])
    .map(readReason)
    .sort((a, b) => nearness(b) - nearness(a) || compareStages(b.stage ?? 'room', a.stage ?? 'room'));
}
