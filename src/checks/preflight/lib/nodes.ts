import type { View } from '../../../engine/index.ts';
import { goesBy, installed } from '../../../facts/installed.ts';
import { conditionOf, Node } from '../../../k8s/kinds/index.ts';
import { formatTaint, keepsPodsOut } from '../../../k8s/scheduling/taints.ts';

const AUTOSCALED_NODE = /^(karpenter\.sh|cloud\.google\.com\/gke-provisioning|eks\.amazonaws\.com\/compute-type)/;

export const barsOn = (node: Node) => (node.spec?.taints ?? []).filter(keepsPodsOut);

/** Why a pod with no tolerations can't go there. */
export function obstacleOn(node: Node): string | undefined {
  if (conditionOf(node, 'Ready')?.status !== 'True') return 'not ready';
  if (node.spec?.unschedulable) return 'cordoned';
  const [taint] = barsOn(node);
  return taint && `tainted ${formatTaint(taint)}`;
}

export function usableNodes(view: View): Node[] {
  return view.list(Node).filter((node) => !obstacleOn(node));
}

/** Then a lack of nodes may end by itself once pods wait. */
export function mayAutoscale(view: View): boolean {
  const isMarked = ({ metadata }: Node) => Object.keys(metadata.labels ?? {}).some((key) => AUTOSCALED_NODE.test(key));
  if (view.list(Node).some(isMarked)) return true;
  return Boolean(installed(view, (addOn) => goesBy(addOn, /cluster-autoscaler|karpenter/))?.length);
}
