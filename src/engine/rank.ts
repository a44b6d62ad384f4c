import { MASK, maskCredentials } from '../text/index.ts';
import { compareText } from './collections.ts';
import { refKey } from './ref.ts';
import type { Finding, Fix, RecordedChange, Report, Severity, Skipped } from './report.ts';
import { maskerFor, type Snapshot } from './snapshot.ts';

/** A finding on its way into a report. `place` orders those that weigh the same otherwise. */
type Draft = Finding & { place?: number };

export function severityRank(severity: Severity): number {
  return ['error', 'warning', 'info'].indexOf(severity);
}

/** Most important first: by severity, by whether users reach it, then by how much it takes down. Ties fall to names, so the order is stable. */
export function compareFindings(a: Draft, b: Draft): number {
  return (
    severityRank(a.severity) - severityRank(b.severity) ||
    Number(b.reachedFromOutside ?? false) - Number(a.reachedFromOutside ?? false) ||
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

/** Run as printed, it would write the mask in place of the value. */
function withoutMaskedCommands(fix: Fix): Fix {
  if (!fix.commands.some((command) => command.some((word) => word.includes(MASK)))) return fix;
  const why = 'No command is given, since it would have to repeat a value that was masked';
  return { ...fix, commands: [], steps: [...(fix.steps ?? []), why] };
}

function maskChange(change: RecordedChange, mask: (text: string) => string): RecordedChange {
  const fields = change.fields.map((field) => ({
    ...field,
    ...(field.from && { from: mask(field.from) }),
    ...(field.to && { to: mask(field.to) }),
  }));
  return { ...change, summary: mask(change.summary), fields };
}

function finish(draft: Draft, mask: (text: string) => string): Finding {
  const finding = {
    ...draft,
    summary: mask(draft.summary),
    evidence: draft.evidence.map(({ source, text }) => ({ source, text: mask(text) })),
    fixes: draft.fixes.map(withoutMaskedCommands),
    ...(draft.changes && { changes: draft.changes.map((change) => maskChange(change, mask)) }),
    chain: draft.chain ?? [draft.object],
  };
  delete finding.place;
  return finding;
}

/** Every report is made here, whatever found its faults: ranked, masked, and each finding with its chain. */
export function toReport(
  draft: Omit<Report, 'schemaVersion' | 'findings'> & { findings: readonly Draft[] },
  readFrom: readonly Snapshot[] = [],
): Report {
  const hide = maskerFor(readFrom);
  const findings = draft.findings
    .toSorted(compareFindings)
    .map((each) => finish(each, (text) => hide(maskCredentials(text))));
  return {
    schemaVersion: 1,
    ...draft,
    path: draft.path.map((hop) => ({ ...hop, text: hide(hop.text) })),
    findings,
    ...(draft.changes && { changes: draft.changes.map((change) => maskChange(change, hide)) }),
    skipped: draft.skipped.toSorted(compareSkipped),
    ...(draft.appendices && {
      appendices: draft.appendices.map(({ title, lines }) => ({ title, lines: lines.map(hide) })),
    }),
  };
}
