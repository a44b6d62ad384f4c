import { byHand, inlineCommand, uncordon } from '../../actions/index.ts';
import {
  availabilityOf,
  type Command,
  type Dependency,
  doctor,
  isKind,
  type ProposedFix,
  ref,
  type Ref,
  View,
} from '../../engine/index.ts';
import { DaemonSet, Node, Pod } from '../../k8s/kinds/index.ts';
import { isActive, nodesOf } from '../../k8s/pods.ts';
import { type HealthOutcome, nodeHealth, type NodeQuestion } from '../../k8s/probes/components.ts';
import { controllerRefOf } from '../../k8s/workload.ts';
import { outageOf } from './state.ts';

export const NODE_LEASES = 'kube-node-lease';

export const askNode = (view: View, node: string, question: NodeQuestion): HealthOutcome | undefined =>
  view.origin === 'cluster' ? view.observe(nodeHealth, { node, question })?.outcome : undefined;

export const nodeRef = (name: string): Ref => ref(Node, undefined, name);

/** Moves all pods off a node. It has no command where they may have nowhere to go. */
export function leaveNode(view: View, name: string, ...steps: string[]): ProposedFix {
  const summary = `Move the pods off ${name}`;
  const takesPods = (node: Node) =>
    node.metadata.name !== name &&
    !outageOf(node) &&
    !node.spec?.unschedulable &&
    !node.spec?.taints?.some(({ effect }) => effect !== 'PreferNoSchedule');
  if (!view.held(Node).some(takesPods)) return byHand(`${summary}, once another node can take them`, ...steps);
  const losesEmptyDirs = view
    .held(Pod, { fields: { 'spec.nodeName': name } })
    .some(
      (pod) =>
        isActive(pod) &&
        !isKind(controllerRefOf(pod), DaemonSet) &&
        pod.spec?.volumes?.some(({ emptyDir }) => emptyDir),
    );
  return {
    summary,
    actions: [{ type: 'drain', target: nodeRef(name), losesEmptyDirs }],
    steps: [
      ...(losesEmptyDirs ? ['What its pods keep in an emptyDir is lost'] : []),
      ...steps,
      `Once it is repaired, let pods back: ${inlineCommand(view, uncordon([name]))}`,
    ],
  };
}

/** The question that shows a fault which only the pods in scope show. */
export const sweepAgain = ({ scope }: View): Command =>
  scope.namespace ? doctor(scope.namespace) : doctor(undefined, '-A');

/** A pod that does not start or end is a symptom of a kubelet or a runtime that has stopped. */
export const stoppedNodesUnder = (pods: readonly Pod[]): Dependency[] =>
  nodesOf(pods)
    .slice(0, 3)
    .map((name) => ({
      ...availabilityOf(nodeRef(name)),
      accepts: ({ key }) => key === 'kubelet' || key === 'runtime',
    }));
