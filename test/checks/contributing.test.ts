import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import ts from 'typescript';
import { catalog } from '../../src/app/catalog.ts';
import { root } from '../support/cli.ts';
import { ago, diagnose } from '../support/diagnose.ts';
import { deployment, service, withEndpoints } from '../support/network.ts';

const guide = readFileSync(`${root}/CONTRIBUTING.md`, 'utf8');
const [, place] = /`(src\/checks\/[\w/-]+)\/[\w-]+\.ts`/.exec(guide);
const [, example] = /```ts\n([^]*?)```/.exec(guide);

// Outside src, which other tests list meanwhile.
mkdirSync(`${root}/.cache`, { recursive: true });
const folder = mkdtempSync(`${root}/.cache/guide-`);
const file = join(folder, 'example.ts');
writeFileSync(file, example.replaceAll("from '.", `from '../../${place}/.`));
test.after.always(() => rmSync(folder, { recursive: true }));

test("the guide's example compiles", (t) => {
  const { config } = ts.readConfigFile(`${root}/tsconfig.json`, ts.sys.readFile);
  const program = ts.createProgram([file], ts.parseJsonConfigFileContent(config, ts.sys, root).options);
  const problems = program.getSemanticDiagnostics(program.getSourceFile(file));
  t.deepEqual(
    problems.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n')),
    [],
  );
});

test("the guide's example gives one finding for its fault, and none for another crash", async (t) => {
  const [added] = Object.values(await import(pathToFileURL(file).href));
  const checks = catalog.checks.flatMap((check) => (check.id === 'workload-crashing' ? [added, check] : check));
  const found = (message) => {
    const terminated = { exitCode: 1, reason: 'Error', message, startedAt: ago(20), finishedAt: ago(19) };
    const state = { waiting: { reason: 'CrashLoopBackOff' } };
    const containerStatuses = [{ name: 'main', ready: false, restartCount: 5, state, lastState: { terminated } }];
    const objects = withEndpoints(deployment('web', { ready: false, status: { containerStatuses } }), service('web'));
    return diagnose(objects, { catalog: { ...catalog, checks } }).found;
  };
  t.deepEqual(found('the licence has expired'), [`${added.id} Deployment/web`]);
  t.deepEqual(found('no such table'), ['workload-crashing Deployment/web']);
});
