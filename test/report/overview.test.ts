import test from 'ava';
import { renderers } from '../../src/report/index.ts';
import { finding, manyFindings, report, style } from '../support/reports.ts';

const lines = (findings, more = {}) => renderers.text(report(findings), { ...style, ...more }).split('\n');
const inFull = (text) => text.filter((line) => line.startsWith('  Verify')).length;

test('a few findings need no overview', (t) => {
  t.false(lines(manyFindings(3)).some((line) => line.includes('by impact')));
});

test('more get a line each first, with their age, and are all shown while they fit', (t) => {
  const text = lines(manyFindings(6));
  t.regex(text[2], /^6 findings, by impact/);
  for (const [at, line] of text.slice(3, 9).entries())
    t.regex(line, new RegExp(`^  ✖ 12m +Service shop/app-${at}: .{20,70}$`));
  t.is(inFull(text), 6);
});

test('a flood stays under 200 lines, hides no other kind of fault, and says how to see the rest', (t) => {
  const findings = [...manyFindings(2000), finding('rare', { id: 'service-target-port-closed' })];
  const text = lines(findings);
  t.true(text.length < 200);
  t.is(inFull(text), 3);
  t.true(text.some((line) => line.includes('Service shop/rare')));
  t.true(text.includes('    and 1990 more of service-selector-matches-nothing'));
  t.true(text.some((line) => line.includes('1998 more findings not shown in full: add --full')));
  t.is(inFull(lines(findings, { full: true })), 2001);
  t.is(renderers.junit(report(findings), style).match(/<failure /g).length, 2001);
});

test('a fix of thousands of commands is cut short too', (t) => {
  const commands = manyFindings(2000).map(({ verify }) => verify);
  const text = lines([finding('all', { fixes: [{ summary: 'Change each', risk: 'safe', commands }] })]);
  t.true(text.length < 200);
  t.true(text.some((line) => line.endsWith('# and 1988 more lines: add --full')));
});
