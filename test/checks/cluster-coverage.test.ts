import { readdirSync, readFileSync } from 'node:fs';
import test from 'ava';
import { parse } from 'yaml';
import { explanationsByArea } from '../../src/app/catalog.ts';
import { root } from '../support/cli.ts';

const LIST = 'test/scenarios/unstaged.yaml';
const listed = Object.values(parse(readFileSync(`${root}/${LIST}`, 'utf8'))).flat();

// A log's failures are recognised in text, with no cluster.
const ids = Object.entries(explanationsByArea)
  .flatMap(([area, explanations]) => (area === 'Logs' ? [] : explanations))
  .map(({ id }) => id);

const staged = new Set(
  ['test/scenarios', 'test/cluster']
    .flatMap((folder) => readdirSync(`${root}/${folder}`, { recursive: true }).map((file) => `${folder}/${file}`))
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) => readFileSync(`${root}/${file}`, 'utf8').match(/(?<=['"`])[a-z\d-]+/g) ?? []),
);

test(`a check with no cluster test is listed in ${LIST}`, (t) =>
  t.deepEqual(
    ids.filter((id) => !staged.has(id) && !listed.includes(id)),
    [],
  ));

test(`${LIST} lists nothing else`, (t) =>
  t.deepEqual(
    listed.filter((id) => staged.has(id) || !ids.includes(id)),
    [],
  ));
