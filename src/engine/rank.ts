import { compareText } from './collections.ts';
import { refKey } from './ref.ts';
import type { Finding, Severity, Skipped } from './report.ts';

export function severityRank(severity: Severity): number {
  return ['error', 'warning', 'info'].indexOf(severity);
}

/** Most important first: by severity, then by how much it takes down. Ties fall to names, so the order is stable. */
export function compareFindings(a: Finding, b: Finding): number {
  return (
    severityRank(a.severity) - severityRank(b.severity) ||
    b.affects.length - a.affects.length ||
    compareText(a.confidence, b.confidence) ||
    compareText(refKey(a.object), refKey(b.object)) ||
    compareText(a.id, b.id) ||
    compareText(a.summary, b.summary)
  );
}

export function compareSkipped(a: Skipped, b: Skipped): number {
  return compareText(a.what, b.what) || compareText(a.reason, b.reason);
}
