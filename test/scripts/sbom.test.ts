import { readFileSync } from 'node:fs';
import test from 'ava';
import { root } from '../support/cli.ts';

const read = (file) => readFileSync(`${root}/${file}`, 'utf8');
const { components } = JSON.parse(read('dist/sbom.cdx.json'));
const listed = components.map(({ name, version }) => `${name} ${version}`);

test('the SBOM lists what is bundled, and none of the tools that build it', (t) => {
  const { devDependencies } = JSON.parse(read('package.json'));
  const isListed = (name) => listed.includes(`${name} ${devDependencies[name]}`);
  t.deepEqual(['yargs', 'ora', 'ws', 'esbuild', 'ava', 'typescript'].filter(isListed), ['yargs', 'ora', 'ws']);
  t.true(components.every(({ purl }) => purl.startsWith('pkg:npm/')));
});

test('each library in the SBOM has its license notice', (t) => {
  const notices = read('dist/THIRD-PARTY-LICENSES');
  t.deepEqual(
    listed.filter((title) => !notices.includes(`${title}\n===`)),
    [],
  );
});
