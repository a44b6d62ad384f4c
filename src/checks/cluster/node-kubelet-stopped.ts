import { byHand } from '../../actions/index.ts';
import { availabilityOf, defineCheck, type Fault, fromProbe } from '../../engine/index.ts';
import { abandonedLease, isOverdue, leaseEvidence, leaseOf } from '../../facts/leases.ts';
import { askNode, NODE_LEASES, nodeRef } from '../../facts/nodes/health.ts';
import { outageOf } from '../../facts/nodes/state.ts';
import { stoppedUnit, unitFault } from '../../facts/nodes/units.ts';
import { nodesInBudget } from '../../facts/numbers/budget.ts';
import { hosts } from '../../facts/subjects/nodes.ts';
import { Node } from '../../k8s/kinds/index.ts';

const SILENCES = { hangs: 'gives no answer', refused: 'refuses connections', unreachable: 'cannot be reached' };

export const kubeletStopped = defineCheck({
  id: 'node-kubelet-stopped',
  title: "A node's kubelet has stopped",
  explanation: `Its Lease is no longer renewed. The control plane takes most of a minute to mark the node, or does not at all while the
    controller manager is down. Until then its pods stay Ready and get traffic, whatever has become of them. After that, node-not-ready tells of it, unless the input has its systemctl status.`,
  subject: hosts,
  aspect: 'availability',
  run(view, name) {
    const unit = stoppedUnit(view, 'kubelet', name);
    if (unit) {
      const dependsOn = [{ ...availabilityOf(nodeRef(name)), accepts: ({ key }: Fault) => key === 'runtime' }];
      return {
        ...unitFault(unit, 'Its kubelet has stopped, so no pod there is started or checked'),
        object: nodeRef(name),
        key: 'kubelet',
        dependsOn,
      };
    }
    const first = leaseOf(view, NODE_LEASES, name);
    if (!first || !isOverdue(first)) return undefined;
    const node = view.optional(() => view.get(Node, undefined, name) ?? null);
    if (node === null || (node && outageOf(node))) return undefined;
    // A control plane that reaches no kubelet says nothing of this one.
    const peer = [...nodesInBudget(view, view.scope).read].find((other) => other !== name);
    const [own, others] = view.each([name, peer], (each) => (each ? askNode(view, each, 'kubelet') : undefined));
    const silence =
      others === 'healthy' && (own === 'hangs' || own === 'refused' || own === 'unreachable')
        ? SILENCES[own]
        : undefined;
    const lease = silence ? first : abandonedLease(view, NODE_LEASES, name);
    if (!lease) return undefined;
    return {
      object: nodeRef(name),
      key: 'kubelet',
      severity: node?.spec?.unschedulable ? 'warning' : 'error',
      confidence: 'confirmed',
      summary: `Its kubelet has ${own === 'healthy' ? 'lost its connection to the API server' : 'stopped'}: it no longer renews its Lease, and starts and checks no pod`,
      evidence: [
        leaseEvidence(`${NODE_LEASES}/${name}`, lease),
        ...(silence ? [fromProbe(`its health port ${silence}, and that of ${peer ?? ''} answers`)] : []),
      ],
      since: lease.renewed,
      fixes: [
        byHand(
          `Restart the kubelet on ${name}, or the machine`,
          'On the machine: `systemctl status kubelet` and `journalctl -u kubelet`',
          'A drain would wait for ever, since only the kubelet can end its pods',
        ),
      ],
    };
  },
});
