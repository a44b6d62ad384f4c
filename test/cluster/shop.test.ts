import { playInTurn, shopOfThisFile } from '../lab/shop/play.ts';
import incidents from '../scenarios/software/shop.ts';

const shop = shopOfThisFile();

playInTurn(
  shop,
  incidents(() => shop.bank),
);
