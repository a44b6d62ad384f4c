import { ageOf, formatDuration } from '../text/index.ts';
import type { Fault } from './check.ts';
import { fromObject } from './evidence.ts';

export type GracedFault = Fault & { inProgress?: boolean };

/** Turns a fault that may still be work in progress into a note. */
export function applyGrace(fault: Fault, now: number, graceMs: number | undefined): GracedFault {
  if (!fault.grace) return fault;
  const allowed = graceMs ?? fault.grace.ms;
  const age = ageOf(fault.grace.since, now);
  // A clock that runs behind the cluster's must not defeat --grace 0s.
  if (allowed === 0 || age >= allowed) return fault;
  const waiting = `began ${formatDuration(age)} ago and may still be in progress; a note until ${formatDuration(allowed)}`;
  return { ...fault, severity: 'info', inProgress: true, evidence: [...fault.evidence, fromObject(waiting)] };
}
