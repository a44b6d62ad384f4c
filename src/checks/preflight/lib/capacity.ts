import { fromObject, refOf, type View } from '../../../engine/index.ts';
import { byHand } from '../../../actions/index.ts';
import { Pod, ResourceQuota } from '../../../k8s/kinds/index.ts';
import { podRequests } from '../../../k8s/pod-resources.ts';
import { hasEnded } from '../../../k8s/pods.ts';
import { exact, formatQuantity, parseQuantity } from '../../../k8s/quantity.ts';
import { count } from '../../../text/index.ts';
import { wholeCluster } from '../../../facts/rights.ts';
import { failedLine, passed, untestedLine, type Line } from './line.ts';
import { mayAutoscale, usableNodes } from './nodes.ts';
import type { Requirements } from './requirements.ts';

type Resource = 'cpu' | 'memory';

/** By node that takes pods: what is allocatable, less what these pods request. */
function freeOnNodes(view: View, resource: Resource, pods: readonly Pod[]): number[] {
  const free = new Map(
    usableNodes(view).map(({ metadata, status }) => [metadata.name, parseQuantity(status?.allocatable?.[resource])]),
  );
  for (const pod of pods) {
    const node = pod.spec?.nodeName ?? '';
    const left = free.get(node);
    if (left !== undefined && !hasEnded(pod)) free.set(node, left - (podRequests(pod.spec)[resource] ?? 0));
  }
  return [...free.values()].map((amount) => Math.max(0, exact(amount)));
}

const sum = (amounts: readonly number[]) => exact(amounts.reduce((total, amount) => total + amount, 0));

function overQuota(view: View, namespace: string, resource: Resource, wanted: number): Line | undefined {
  const amount = (value: number) => formatQuantity(resource, value);
  // A quota with scopes counts only some pods.
  const quotas = view.held(ResourceQuota, { namespace }).filter(({ spec }) => !spec?.scopes && !spec?.scopeSelector);
  for (const quota of quotas) {
    for (const key of [`requests.${resource}`, resource, `limits.${resource}`]) {
      const hard = quota.spec?.hard?.[key];
      const used = parseQuantity(quota.status?.used?.[key]);
      const left = Math.max(0, exact(parseQuantity(hard) - used));
      if (hard === undefined || left >= wanted) continue;
      return failedLine(`quota ${quota.metadata.name} leaves ${amount(left)}, and ${amount(wanted)} is needed`, {
        object: refOf(quota),
        severity: 'error',
        confidence: 'confirmed',
        summary: `It has ${amount(left)} of ${key} left, and the install needs ${amount(wanted)}`,
        evidence: [fromObject(`${amount(used)} of ${hard} is in use`)],
        fixes: [byHand(`Have ${key} raised to ${amount(exact(used + wanted))} or more, or free some in ${namespace}`)],
      });
    }
  }
  return undefined;
}

export function capacityLine(view: View, requirements: Requirements, resource: Resource): Line {
  const { namespace, nodes = 1, [resource]: wanted } = requirements;
  const name = resource === 'cpu' ? 'CPU' : resource;
  const amount = (value: number) => formatQuantity(resource, value);
  const limited = wanted === undefined ? undefined : overQuota(view, namespace, resource, wanted);
  if (limited) return limited;
  const allocatable = freeOnNodes(view, resource, []);
  if (allocatable.length === 0) return untestedLine('not tested: no node takes pods');
  const total = amount(sum(allocatable));
  // Finding what is free means reading every pod.
  if (wanted === undefined) return passed(`${total} allocatable; --${resource} checks what is free`);
  const each = freeOnNodes(view, resource, view.list(Pod));
  const free = sum(each);
  const line = `${amount(free)} of ${total} free, and ${amount(wanted)} is needed`;
  if (free >= wanted) return passed(`${line}; at most ${amount(Math.max(...each))} on one node`);
  const grows = mayAutoscale(view);
  const fact = `Allocatable on ${count(each.length, 'usable node')}: ${total}; requested by pods: ${amount(exact(sum(allocatable) - free))}`;
  const short = failedLine(line, {
    object: wholeCluster(view),
    severity: grows ? 'warning' : 'error',
    confidence: grows ? 'likely' : 'confirmed',
    summary: `The install needs ${amount(wanted)} ${name}, and the nodes have ${amount(free)} free`,
    evidence: [fact, ...(grows ? ['An autoscaler may add more'] : [])].map(fromObject),
    fixes: [byHand(`Add nodes with ${amount(exact(wanted - free))} ${name}, or lower other pods' requests`)],
  });
  // The missing nodes are the finding.
  return each.length < nodes ? { state: short.state } : short;
}

export const HOW_CAPACITY_IS_JUDGED =
  "is compared with what the namespace's quotas leave, and with what no pod has requested on the nodes that take pods. That is a sum: one large pod may still fit no node. With an autoscaler in sight, a lack on the nodes is a warning.";
