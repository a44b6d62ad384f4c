import { maskCredentials } from '../text/index.ts';
import { compareText } from './collections.ts';
import { refKey } from './ref.ts';
import type { Finding, Report, Severity, Skipped } from './report.ts';

/** A finding on its way into a report. `place` orders those that weigh the same otherwise. */
type Draft = Finding & { place?: number };

export function severityRank(severity: Severity): number {
  return ['error', 'warning', 'info'].indexOf(severity);
}

/** Most important first: by severity, then by how much it takes down. Ties fall to names, so the order is stable. */
function compareFindings(a: Draft, b: Draft): number {
  return (
    severityRank(a.severity) - severityRank(b.severity) ||
    b.affects.length - a.affects.length ||
    (a.place ?? 0) - (b.place ?? 0) ||
    compareText(a.confidence, b.confidence) ||
    compareText(refKey(a.object), refKey(b.object)) ||
    compareText(a.id, b.id) ||
    compareText(a.summary, b.summary)
  );
}

function compareSkipped(a: Skipped, b: Skipped): number {
  return compareText(a.what, b.what) || compareText(a.reason, b.reason);
}

function finish(draft: Draft): Finding {
  const evidence = draft.evidence.map(({ source, text }) => ({ source, text: maskCredentials(text) }));
  const finding = { ...draft, summary: maskCredentials(draft.summary), evidence, chain: draft.chain ?? [draft.object] };
  delete finding.place;
  return finding;
}

/** Every report is made here, whatever found its faults: ranked, masked, and each finding with its chain. */
export function toReport(draft: Omit<Report, 'schemaVersion' | 'findings'> & { findings: readonly Draft[] }): Report {
  const findings = draft.findings.toSorted(compareFindings).map(finish);
  return { schemaVersion: 1, ...draft, findings, skipped: draft.skipped.toSorted(compareSkipped) };
}
