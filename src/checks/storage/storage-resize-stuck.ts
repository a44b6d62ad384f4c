import { byHand, deletePods } from '../../actions/index.ts';
import { defineCheck, fromObject, type ProposedFix, refOf } from '../../engine/index.ts';
import { claims } from '../../facts/subjects/claims.ts';
import { consumersOf } from '../../k8s/claims.ts';
import { eventEvidence, eventsOf, firstSeen } from '../../k8s/events.ts';
import { conditionOf, type Pod } from '../../k8s/kinds/index.ts';
import { parseQuantity } from '../../k8s/quantity.ts';
import { controllerRefOf, ownersOf } from '../../k8s/workload.ts';
import { lastEditOf } from '../../k8s/writes.ts';
import { clip, earliest, MINUTE } from '../../text/index.ts';

function mountAgain(namespace: string | undefined, pods: readonly Pod[]): ProposedFix {
  const summary = 'Replace the pods that mount it: the file system grows when it is next mounted';
  if (!pods.every(controllerRefOf)) return byHand(summary);
  return {
    summary,
    risk: 'disruptive',
    actions: [
      deletePods(
        namespace,
        pods.map(({ metadata }) => metadata.name),
      ),
    ],
  };
}

export const expansionStuck = defineCheck({
  id: 'storage-resize-stuck',
  title: 'A volume does not grow to the size that its claim asks for',
  explanation:
    'The claim shows the new size, but the volume keeps the old one, and goes on filling up. The driver may refuse the size, no ' +
    'resizer may be running, or the file system may grow only when it is mounted again. It is a note for ten minutes, unless the ' +
    'driver calls it infeasible. A claim that no pod uses, and that waits only for a mount, is left alone.',
  subject: claims,
  aspect: 'upkeep',
  run(view, claim) {
    const [asked, has] = [claim.spec?.resources?.requests?.storage, claim.status?.capacity?.storage];
    if (claim.status?.phase !== 'Bound' || !asked || !has || parseQuantity(asked) <= parseQuantity(has))
      return undefined;
    const pods = consumersOf(view, claim);
    const pending = conditionOf(claim, 'FileSystemResizePending');
    if (pending && pods.length === 0) return undefined;
    const events = eventsOf(view, claim).filter(({ reason = '' }) => /Resiz|Expand/.test(reason));
    const conditions = claim.status.conditions?.filter(({ type }) => /Resiz(?:e|ing)/.test(type)) ?? [];
    const state = claim.status.allocatedResourceStatuses?.storage ?? '';
    const error = conditions.find(({ type }) => type.endsWith('Error'));
    const failure = events.find(({ reason = '' }) => reason.endsWith('Failed'));
    const isInfeasible = /Infeasible|Failed/.test(state);
    const since =
      earliest([...conditions.map((each) => each.lastTransitionTime), ...events.map(firstSeen)]) ??
      lastEditOf(claim, 'spec.resources')?.time;
    // Some drivers round a size down, so the sizes alone prove nothing.
    if (!since && !state) return undefined;

    const isRefused = isInfeasible || error !== undefined || failure !== undefined;
    const why = isRefused
      ? 'its driver fails to resize it'
      : pending
        ? 'its file system has not grown'
        : conditions.length > 0
          ? 'the resize does not end'
          : 'no resizer has taken it up';
    const refused = byHand(
      'Remove the limit that the driver names, or ask for less',
      `From Kubernetes 1.34 the request may be lowered again, to any size above ${has}`,
    );
    const unheard = byHand(
      "Check that the volume's CSI driver supports expansion, and that its csi-resizer container runs",
    );
    const shown = failure ?? events[0];
    return {
      object: refOf(claim),
      severity: 'warning',
      confidence: isRefused ? 'confirmed' : 'likely',
      summary: `It asks for ${asked} and still has ${has}: ${why}`,
      evidence: [
        ...conditions.map(({ type, message }) => fromObject(`${type}${message ? `: ${clip(message)}` : ''}`)),
        ...(state ? [fromObject(`the resize is ${state}`)] : []),
        ...(shown ? [eventEvidence(view, shown)] : []),
        fromObject(`requests.storage is ${asked}, and its capacity is ${has}`),
      ],
      fixes: [isRefused ? refused : pending ? mountAgain(claim.metadata.namespace, pods) : unheard],
      affects: ownersOf(view, pods),
      since,
      grace: isInfeasible ? undefined : { since, ms: 10 * MINUTE },
    };
  },
});
