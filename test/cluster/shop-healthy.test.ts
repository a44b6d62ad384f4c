import { startDoctor } from '../lab/index.ts';
import { inTurn, shopOfThisFile } from '../lab/shop/play.ts';

const shop = shopOfThisFile();

inTurn('the healthy shop is quiet for ten minutes of --watch', async (t) => {
  t.timeout(15 * 60_000);
  const { namespace, kubeconfig } = shop.stage;
  const watch = startDoctor(`-n ${namespace} --watch`, { env: { KUBECONFIG: kubeconfig }, seconds: 600 });
  const { stdout, stderr } = await watch.ended;
  t.regex(stderr, /0 errors, 0 warnings so far/);
  t.notRegex(stdout, /✖|! /);
});
