import { eventually, startDoctor } from '../lab/index.ts';
import { inTurn, playInTurn, shopOfThisFile } from '../lab/shop/play.ts';
import incidents from '../scenarios/software/shop.ts';

const shop = shopOfThisFile();
// Watching is mostly waiting, so a second shop is watched while the first has its incidents.
const healthy = shopOfThisFile();
let watch;

inTurn('a watch of the healthy shop begins', async (t) => {
  const { namespace, kubeconfig } = healthy.stage;
  watch = startDoctor(`-n ${namespace} --watch`, { env: { KUBECONFIG: kubeconfig }, seconds: 600 });
  await eventually(() => /Watching/.test(watch.output.stderr));
  t.regex(watch.output.stderr, /0 errors, 0 warnings so far/);
});

playInTurn(
  shop,
  incidents(() => shop.bank),
);

inTurn('the healthy shop was quiet for ten minutes of --watch', async (t) => {
  t.timeout(15 * 60_000);
  const { stdout } = await watch.ended;
  t.notRegex(stdout, /✖|! /);
});
