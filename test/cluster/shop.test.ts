import test from 'ava';
import { isFullRun, Stage, startDoctor } from '../lab/index.ts';
import { play } from '../lab/play.ts';
import { openMonitoring } from '../lab/shop/monitoring.ts';
import incidentsInNumbers from '../scenarios/software/shop-numbers.ts';
import { openShop } from '../lab/shop/open.ts';
import incidents from '../scenarios/software/shop.ts';

const inTurn = isFullRun ? test.serial : test.serial.skip;
let s: Stage;
let bank: Stage;
let monitoring: Stage;

if (isFullRun) {
  test.before(async () => {
    s = await Stage.open();
    bank = await openShop(s);
    monitoring = await openMonitoring(s);
  });
  test.after.always(() => s?.close());
}

inTurn('the healthy shop is quiet for ten minutes of --watch', async (t) => {
  t.timeout(15 * 60_000);
  const watch = startDoctor(`-n ${s.namespace} --watch`, { env: { KUBECONFIG: s.kubeconfig }, seconds: 600 });
  const { stdout, stderr } = await watch.ended;
  t.regex(stderr, /0 errors, 0 warnings so far/);
  t.notRegex(stdout, /✖|! /);
});

const all = { ...incidentsInNumbers(() => monitoring), ...incidents(() => bank) };
for (const [title, scenario] of Object.entries(all))
  inTurn(title, (t) => play(t, scenario, s).finally(() => scenario.undo?.(s)));
