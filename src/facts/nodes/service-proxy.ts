import { byHand, deletePods } from '../../actions/index.ts';
import { type ProposedFix, View } from '../../engine/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';

const PROXIES = ['kube-proxy', 'cilium'];

export function proxyOn(view: View, node: string): Pod | undefined {
  const pods = view.held(Pod, { namespace: 'kube-system', fields: { 'spec.nodeName': node } });
  const named = (name: string) =>
    pods.find(({ metadata: { labels } }) => (labels?.['k8s-app'] ?? labels?.component) === name);
  return PROXIES.map(named).find(Boolean);
}

export function restartProxy(proxy: Pod | undefined, node: string | undefined): ProposedFix {
  const where = node ?? "the client's node";
  const steps = [
    'Read its log for errors in syncing rules',
    "Look for a firewall rule on the node that drops the Service's address",
  ];
  if (!proxy) return byHand(`Restart kube-proxy, or what replaces it, on ${where}`, ...steps);
  const actions = [deletePods('kube-system', [proxy.metadata.name])];
  return { summary: `Restart the service proxy on ${where}`, risk: 'disruptive', actions, steps };
}
