import test from 'ava';
import { MOST_BYTES, pageOf } from '../../src/mcp/page.ts';
import { summaryOf } from '../../src/mcp/summary.ts';

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));
const object = (name) => ({ context: 'prod', apiVersion: 'v1', kind: 'Service', namespace: 'shop', name });
const report = (rest) => ({
  schemaVersion: 1,
  title: 'Everything',
  path: [],
  findings: [],
  skipped: [],
  ignored: 0,
  ...rest,
});
const finding = (index, rest = {}) => ({
  id: 'service-selector-matches-nothing',
  severity: 'error',
  confidence: 'confirmed',
  object: object(`web-${index}`),
  summary: 'Its selector matches no pod',
  evidence: [{ source: 'object', text: 'é'.repeat(200) }],
  affects: [],
  fixes: [{ summary: 'Correct it', risk: 'safe', commands: [['kubectl', 'patch', `web-${index}`]] }],
  ...rest,
});

function allPages(t, whole) {
  const pages = [pageOf(whole)];
  while (pages.at(-1).cut.nextOffset) pages.push(pageOf(whole, pages.at(-1).cut.nextOffset));
  for (const page of pages) t.true(bytesOf(page) <= MOST_BYTES && summaryOf(whole, page).length < 10_000);
  return pages;
}

test('a short report is given as it is', (t) => {
  const whole = report({ findings: times(3, finding) });
  t.is(pageOf(whole), whole);
});

test('the pages of a long report hold each finding once, and say how to go on', (t) => {
  const whole = report({ findings: times(500, finding) });
  const pages = allPages(t, whole);
  t.deepEqual(
    pages.flatMap(({ findings }) => findings),
    whole.findings,
  );
  t.regex(
    summaryOf(whole, pages[0]),
    new RegExp(`^Everything: 500 errors[^]*offset ${pages[0].findings.length} for more`),
  );
  t.deepEqual(pageOf(whole, 900).findings, []);
});

test('a timeline is paged from its newest change', (t) => {
  const changes = times(900, (index) => ({
    time: `${index}`,
    object: object('web'),
    summary: 'was edited',
    fields: [],
  }));
  const pages = allPages(t, report({ changes }));
  t.deepEqual(
    pages.toReversed().flatMap((page) => page.changes),
    changes,
  );
});

test('one huge finding is shortened, and its fix is never given in part', (t) => {
  const commands = times(2000, (index) => ['kubectl', 'delete', `web-${index}`]);
  const huge = finding(0, { affects: times(2000, object), fixes: [{ summary: 'All', risk: 'safe', commands }] });
  const skipped = times(2000, (index) => ({ code: 'failed', what: `Pods in ${index}`, reason: 'x'.repeat(5000) }));
  const [page] = allPages(t, report({ findings: [huge], skipped }));
  t.deepEqual([page.findings[0].affects.length, page.findings[0].fixes[0].commands], [20, []]);
  t.regex(page.cut.howToGetTheRest, /Long lists were shortened/);
});
