import { fromObject, refOf, type Check, type Fault, type View } from '../../../engine/index.ts';
import { firstThatHolds, type ReasonFor, type Verdict } from '../../../engine/reasons.ts';
import { GRACE_MS, isWaiting, waitingSince, waitOf, type Wait } from '../../../facts/load-balancer/wait.ts';
import { services } from '../../../facts/subjects/services.ts';
import { listOf } from '../../../text/index.ts';
import { waitersOn } from './waiters.ts';

export type Reason = ReasonFor<Wait>;

function faultOf(view: View, { service }: Wait, verdict: Verdict): Fault {
  const waiters = waitersOn(view, service);
  const externalIPs = service.spec?.externalIPs ?? [];
  // Those who route externalIPs themselves have an address, and kubectl shows it in place of <pending>.
  const hasOwnAddress = externalIPs.length > 0 && waiters.length === 0;
  const waiting = waiters.flatMap(({ evidence }) => evidence);
  return {
    object: refOf(service),
    ...verdict,
    severity: hasOwnAddress ? 'info' : 'error',
    evidence: [
      ...verdict.evidence,
      ...waiting,
      ...(hasOwnAddress
        ? [fromObject(`it does not need one to answer on its externalIPs, ${listOf(externalIPs)}`)]
        : []),
    ],
    fixes: [...verdict.fixes, ...waiters.flatMap(({ fixes }) => fixes)],
    affects: [...(verdict.affects ?? []), ...waiters.map(({ workload }) => workload)],
    passOn: [...(verdict.passOn ?? []), ...waiting],
    grace: { since: waitingSince(view, service), ms: GRACE_MS },
  };
}

/** An address is pending for one reason: the first of these that holds. */
export function addressChecks(reasons: readonly Reason[]): readonly Check[] {
  return firstThatHolds(reasons, {
    subject: services,
    aspect: 'address',
    caseOf: (view, service) => (isWaiting(service) ? waitOf(view, service) : undefined),
    faultOf,
  }).checks;
}
