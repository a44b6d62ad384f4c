import { execFileSync } from 'node:child_process';
import test from 'ava';
import axe from 'axe-core';
import { renderers } from '../../src/report/index.ts';
import { root } from '../support/cli.ts';
import { ago } from '../support/diagnose.ts';
import { finding, manyFindings, report, style } from '../support/reports.ts';
import { launch, openPage } from './page.ts';

const browser = await launch();
test.after.always(() => browser.close());

async function open(t, shown, options = {}) {
  const opened = await openPage(
    browser,
    typeof shown === 'string' ? shown : await renderers.html(shown, style),
    options,
  );
  t.teardown(() => opened.page.close());
  return opened;
}

function everything(text = 'web') {
  const { object } = finding(text);
  const fields = [{ path: text, from: text, to: `${text}2` }];
  const changes = [900, 730].map((seconds) => ({
    time: ago(seconds),
    object,
    type: 'edited',
    summary: text,
    manager: text,
    fields,
  }));
  const fixes = [{ summary: text, risk: 'disruptive', commands: [['kubectl', text]], steps: [text], caution: text }];
  const points = [90, 60, 30].map((seconds, at) => ({ time: ago(seconds), value: 100 * (at + 1) }));
  const measured = { name: text, unit: 'count', value: 300, source: text, comparedWith: { kind: 'limit', value: 400 } };
  const measurements = [{ ...measured, points }, measured];
  const table = { columns: ['', 'east', 'west', text], rows: [[text, 'on', 'on', text]] };
  return report(
    [
      finding(text, { changes, fixes, measurements }),
      finding('cart', { severity: 'warning', namespace: `${text}-two`, table }),
      finding('mail', { severity: 'info', affects: manyFindings(12).map((each) => each.object) }),
    ],
    {
      title: text,
      path: [{ label: text, status: 'failed', text }],
      skipped: [{ code: 'failed', what: text, reason: text }],
      appendices: [{ title: text, lines: [text] }],
    },
  );
}
const shownCount = (page) => page.locator('article:not([hidden])').count();

test.serial('the command writes a page that loads nothing, and reads whole with scripts off', async (t) => {
  const args = ['-f', `${root}/demo/shop.snapshot`, '--fail-on', 'never', '-o'];
  const run = (format) =>
    execFileSync(process.execPath, [`${root}/bin/kubectl-doctor.js`, ...args, format], { encoding: 'utf8' });
  const { page, problems } = await open(t, run('html'), { javaScriptEnabled: false });
  const { findings } = JSON.parse(run('json'));
  t.is(await page.locator('article').count(), findings.length);
  const text = await page.locator('main').textContent();
  t.true(findings.every(({ summary, evidence }) => text.includes(summary) && text.includes(evidence[0].text)));
  t.is(await page.locator('button:visible, input:visible').count(), 0);
  t.deepEqual(problems, []);
});

test.serial('hostile text stays text', async (t) => {
  const hostile = `"'></title></svg></script><img src=x onerror=alert(1)><script>alert(2)</script>&lt;`;
  const { page, problems } = await open(t, everything(hostile));
  t.is(await page.locator('h1').textContent(), hostile);
  t.is(await page.locator('img').count(), 0);
  t.is(await page.locator('script').count(), 1);
  t.deepEqual(problems, []);
});

test.serial('the policy stops a script that does get in', async (t) => {
  const html = await renderers.html(everything(), style);
  const { page, problems } = await open(t, html.replace('<main>', '<main><script>document.title = "ran"</script>'));
  t.not(await page.title(), 'ran');
  t.regex(problems.join(), /Content Security Policy/);
});

test.serial('it draws the chain from the visitor, the changes, and the odd cell', async (t) => {
  const { page } = await open(t, everything());
  const first = page.locator('article').first();
  t.is(
    await first.locator('.chain title').textContent(),
    'A visitor reaches Ingress shop/web routes to Service shop/web (the cause)',
  );
  t.regex(await first.locator('.chain .cause').textContent(), /Service: cause/);
  t.is(await first.locator('.axis circle').count(), 2);
  t.deepEqual(await page.locator('td.odd code').allTextContents(), ['web']);
});

test.serial('it filters by text, severity and namespace', async (t) => {
  const { page } = await open(t, everything());
  await page.keyboard.press('/');
  await page.keyboard.type('MAIL');
  t.is(await page.locator('output').textContent(), '1 of 3 shown');
  await page.getByLabel('Text').fill('');
  await page.getByLabel('Namespace').selectOption('shop');
  t.is(await shownCount(page), 2);
  await page.getByLabel('Severity').selectOption('error');
  t.is(await shownCount(page), 1);
  t.is(await page.locator('#index li:not([hidden])').count(), 1);
});

test.serial('the keyboard reaches a finding, and copies its fix', async (t) => {
  const { page } = await open(t, everything("it's"), { permissions: ['clipboard-read', 'clipboard-write'] });
  await page.locator('#index a').first().press('Enter');
  t.is(await page.locator('article:target').count(), 1);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.getByText('Copied').waitFor();
  t.is(await page.evaluate(() => navigator.clipboard.readText()), `kubectl 'it'\\''s'`);
});

for (const [colorScheme, width] of [
  ['light', 1200],
  ['dark', 360],
]) {
  test.serial(`it passes axe, and fits: ${colorScheme}, ${width} pixels wide`, async (t) => {
    const { page } = await open(t, everything('a-long-name-'.repeat(5)), {
      colorScheme,
      viewport: { width, height: 4000 },
    });
    const { violations } = await page.evaluate(`${axe.source}; axe.run()`);
    t.deepEqual(
      violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      [],
    );
    t.true((await page.evaluate('document.documentElement.scrollWidth')) <= width);
  });
}

test.serial('print leaves out the controls, and keeps the findings', async (t) => {
  const { page } = await open(t, everything());
  await page.emulateMedia({ media: 'print' });
  t.is(await page.locator('button:visible, input:visible').count(), 0);
  t.is(await page.locator('article:visible').count(), 3);
});

test.serial('2,000 findings make less than 5 MB', async (t) => {
  const html = await renderers.html(report(manyFindings(2000)), style);
  t.true(Buffer.byteLength(html) < 5_000_000);
  t.is(await shownCount((await open(t, html)).page), 2000);
});

test('a series is plotted as a line that climbs toward its limit, and a lone value as a bar', async (t) => {
  const { page } = await open(t, everything());
  const [line, limit] = await Promise.all(
    ['polyline', '.other'].map((part) => page.locator(`.plot ${part}`).first().boundingBox()),
  );
  t.true(line.y > limit.y && line.height > 20 && line.width > 200);
  t.is(await page.locator('.plot rect').count(), 1);
});
