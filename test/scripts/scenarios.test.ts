import { readdirSync } from 'node:fs';
import test from 'ava';
import { refuseUnknownKeys } from '../lab/scenario.ts';

test('every scenario has known keys alone', async (t) => {
  const folder = new URL('../scenarios/', import.meta.url);
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.ts'))) {
    const { default: scenarios = {} } = await import(new URL(file, folder).href);
    for (const name of Object.keys(scenarios)) t.notThrows(() => refuseUnknownKeys(name, scenarios[name]));
  }
});

test('a misspelt key is named', (t) => {
  t.throws(() => refuseUnknownKeys('typo', { run: 'svc', find: [] }), { message: /unknown key: find$/ });
});
