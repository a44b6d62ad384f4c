import { describeRef, type Report } from '../engine/index.ts';
import { count, printable } from '../text/index.ts';
import { escapeMarkup } from './html/markup.ts';
import { type Style, styleFor } from './style.ts';
import { findingLines } from './text.ts';
import { describeChange, describeFields } from './timeline.ts';

const attribute = (text: string) => escapeMarkup(printable(text));

function testCase(group: string, name: string, body = ''): string {
  return `    <testcase classname="${attribute(group)}" name="${attribute(name)}">${body}</testcase>`;
}

/** A case for each finding, which fails as `--fail-on` says, for each hop or area that passed, and for all that was not judged. */
export function renderJunit(report: Report, style: Style): string {
  const fails = report.findings.filter(({ severity }) => style.failing.includes(severity));
  const unjudged = [
    ...report.path
      .filter(({ status }) => status === 'untested')
      .map(({ label, text }) => ({ what: label, reason: text })),
    ...report.skipped,
    ...(report.ignored > 0 ? [{ what: count(report.ignored, 'finding'), reason: 'ignored' }] : []),
  ];
  const cases = [
    ...report.findings.map((finding) => {
      const detail = escapeMarkup(
        findingLines(finding, { ...styleFor(report, style), color: false, full: true }).join('\n'),
      );
      const body = style.failing.includes(finding.severity)
        ? `<failure type="${finding.severity}" message="${attribute(finding.summary)}">${detail}</failure>`
        : `<system-out>${detail}</system-out>`;
      return testCase(finding.id, describeRef(finding.object), body);
    }),
    ...(report.changes ?? []).map((change) => {
      const fields = describeFields(change).map(attribute).join('\n');
      return testCase(change.type, `${change.time} ${describeChange(change)}`, `<system-out>${fields}</system-out>`);
    }),
    ...report.path.filter(({ status }) => status === 'ok').map(({ label }) => testCase('passed', label)),
    ...unjudged.map(({ what, reason }) => testCase('skipped', what, `<skipped message="${attribute(reason)}"/>`)),
  ];
  // Some CI systems fail a report that has no case at all.
  if (cases.length === 0) cases.push(testCase('passed', report.title));
  const counts = `tests="${cases.length}" failures="${fails.length}" errors="0" skipped="${unjudged.length}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="kubectl doctor" ${counts}>`,
    `  <testsuite name="${attribute(report.title)}" ${counts}>`,
    ...cases,
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n');
}
