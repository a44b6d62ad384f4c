import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import { must, projectRoot, run } from '../lab/index.ts';
import { mcpClient } from '../support/mcp.ts';

// `npm run` hands its own settings down, which a user's shell would not have.
const env = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) => /^npm_(?!config_(registry|cache|userconfig)$)/.test(name))
    .map((name) => [name, undefined]),
);

const installsAndRuns = test.macro(async (t, source: (folder: string) => Promise<string[]>) => {
  const prefix = mkdtempSync(join(tmpdir(), 'doctor-install-'));
  t.teardown(() => rmSync(prefix, { recursive: true }));
  const install = ['npm', 'install', '--global', '--prefix', prefix, '--prefer-offline', ...(await source(prefix))];
  await must(install, { cwd: prefix, env, seconds: 300 });

  const options = { cwd: prefix, env: { PATH: `${prefix}/bin:${process.env.PATH}` } };
  const demo = join(prefix, 'lib/node_modules/kubectl-doctor/demo/shop.snapshot');
  const { status, stdout, stderr } = await run([`${prefix}/bin/kubectl-doctor`, '-f', demo, '-o', 'json'], options);
  t.is(stderr, '');
  t.is(status, 1);
  t.true(JSON.parse(stdout).findings.some(({ fixes }) => fixes[0]?.commands.length > 0));
  t.regex((await run([`${prefix}/bin/kubectl-doctor`, '-f', demo, '-o', 'html'], options)).stdout, /<svg/);
  const { call } = await mcpClient(t, [`${prefix}/bin/kubectl-doctor`, 'mcp'], options.env);
  t.like(await call('explain', { id: 'node-not-ready' }), { isError: false, data: { id: 'node-not-ready' } });
  t.regex(await must([`${prefix}/bin/kubectl_complete-doctor`, 'ingr'], options), /^ingress\b/m);
});

test('the npm tarball installs and diagnoses the demo', installsAndRuns, async (folder) => {
  const output = await must(['npm', 'pack', '--silent', '--pack-destination', folder], { cwd: projectRoot, env });
  return [join(folder, output.trim())];
});

// This installs the last commit, not the working tree.
test('a git URL installs and diagnoses the demo', installsAndRuns, async () => {
  const commit = await must(['git', 'rev-parse', 'HEAD'], { cwd: projectRoot });
  return ['--install-links', `git+${pathToFileURL(projectRoot)}#${commit.trim()}`];
});
