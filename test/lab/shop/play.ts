import test from 'ava';
import { isFullRun, Stage, startCluster, type Cluster, type Scenarios } from '../index.ts';
import { play } from '../play.ts';
import { openMonitoring } from './monitoring.ts';
import { openShop } from './open.ts';

export const inTurn = isFullRun ? test.serial : test.serial.skip;

/** Opens a shop, with its bank and its monitoring, for the tests of one file. Its incidents break a cluster, so it has its own. */
export function shopOfThisFile() {
  const shop: Record<string, Stage> = {};
  if (isFullRun) {
    let cluster: Cluster;
    test.before(async () => {
      cluster = await startCluster({ nodes: 2 });
      shop.stage = await Stage.open(cluster);
      shop.bank = await openShop(shop.stage);
      shop.monitoring = await openMonitoring(shop.stage);
    });
    test.after.always(() => cluster?.stop());
  }
  return shop;
}

export function playInTurn(shop: Record<string, Stage>, incidents: Scenarios) {
  for (const [title, scenario] of Object.entries(incidents))
    inTurn(title, (t) => play(t, scenario, shop.stage).finally(() => scenario.undo?.(shop.stage)));
}
