import { once } from 'node:events';
import { createServer } from 'node:http';
import test from 'ava';
import { commands, nameOf } from '../../src/cli/commands/index.ts';
import { cli, demo } from '../support/cli.ts';

async function refuses(t, args, message) {
  const { status, stdout, stderr } = await cli(args);
  t.deepEqual([status, stdout], [2, '']);
  t.regex(stderr, /^error: .+\n.+\n$/, 'a cause and a next step');
  t.regex(stderr, message);
}

for (const [args, message] of [
  [['svc'], /kubeconfig/i],
  [['svc', '--contxt', 'x'], /Unknown flag --contxt\nDid you mean --context/],
  [['svcc'], /Did you mean: kubectl doctor svc/],
  [['svc', 'a', 'b'], /Too many arguments: b/],
  [['svc', '-n'], /-n needs a value/],
  [['-o', 'xml'], /text, json, yaml, markdown, junit or html/],
  [['--grace', '5'], /with its unit/],
  [['-l', 'a b'], /not a label selector/],
  [['--ignore', 'service-target-port-close'], /Did you mean service-target-port-closed/],
  [['explain', 'nothing-like-it'], /kubectl doctor explain/],
  [['tcp'], /An argument is missing/],
  [['tcp', 'http://web:80'], /no scheme or path/],
  [['tcp', 'web', '70000'], /1 to 65535/],
  [['svc', 'wbe', '-f', demo], /no Service "wbe" in namespace shop on demo\nDid you mean web/],
  [['svc', 'web', '-A', '-f', demo], /Replace -A/],
  [['deplyment/web', '-f', demo], /Did you mean deployment/],
]) {
  test(`refuses: ${args.join(' ').replace(demo, 'FILE')}`, (t) => refuses(t, args, message));
}

async function serverThatSays(t, code) {
  const server = createServer((_request, response) => {
    response
      .writeHead(code, { 'content-type': 'application/json' })
      .end(JSON.stringify({ kind: 'Status', code, message: 'no' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close());
  return { server, flags: ['--server', `http://127.0.0.1:${server.address().port}`] };
}

test('a dead server and a refused login each get one message', async (t) => {
  await refuses(t, ['svc', ...(await serverThatSays(t, 401)).flags, '--token', 'old'], /login|token/i);
  const { server, flags } = await serverThatSays(t, 200);
  await once(server.close(), 'close');
  await refuses(t, ['svc', ...flags], /Cannot reach the API server/);
});

test('a main kind that may not be read is exit 3, with the permission that it needs', async (t) => {
  const { status, stdout } = await cli(['svc', '-o', 'json', ...(await serverThatSays(t, 403)).flags]);
  t.is(status, 3);
  const { inconclusive, skipped } = JSON.parse(stdout);
  t.true(inconclusive);
  t.deepEqual(
    skipped.find(({ what }) => what.startsWith('Services')),
    {
      code: 'forbidden',
      what: 'Services in default',
      reason: 'forbidden: needs list on services',
      needs: 'list on services',
    },
  );
});

test('help reads as kubectl doctor, with examples, and keeps the connection flags out of the way', async (t) => {
  const [brief, all] = await Promise.all([cli(['svc', '--help']), cli(['--help-all'])]);
  t.regex(brief.stdout, /^kubectl doctor svc[^]*Examples:\n {2}# Walk.*\n {2}kubectl doctor svc web/);
  t.notRegex(brief.stdout, /--client-key/);
  t.regex(all.stdout, /--client-key/);
  t.notRegex((await cli(['explain', '--help-all'])).stdout, /--client-key|--wait/);
});

test('no example wraps at 80 columns', async (t) => {
  for (const command of commands) {
    const { stdout } = await cli([...(nameOf(command) === '$0' ? [] : [nameOf(command)]), '--help'], { COLUMNS: '80' });
    for (const [words, purpose] of command.examples)
      t.true(stdout.includes(`  # ${purpose}\n  ${`kubectl doctor ${words}`.trim()}\n`), words);
  }
});

test('the help of a command leaves out the flags that it refuses', async (t) => {
  for (const [words, ...flag] of [
    ['logs app.log', '--watch'],
    ['logs app.log', '--filename', demo],
    ['mcp', '--from', 'web'],
    ['explain', '--wait', '1m'],
    [`helm -f ${demo}`, '--selector', 'a=b'],
    [`tcp web:80 -f ${demo}`, '--all-namespaces'],
  ]) {
    const args = words.split(' ');
    t.like(await cli([...args, ...flag]), { status: 2 });
    t.false((await cli([args[0], '--help'])).stdout.includes(`${flag[0]} `), `${words} ${flag[0]}`);
    t.true((await cli(['svc', '--help'])).stdout.includes(`${flag[0]} `));
  }
});

test('completion offers commands, flags and their values', async (t) => {
  const offers = async (...words) => (await cli(['__complete', ...words])).stdout;
  t.is(await offers('ingr'), 'ingress\n:4\n');
  t.is(await offers('svc', '--gr'), '--grace\n:4\n');
  t.is(await offers('svc', '--probe', 'd'), 'deep\n:4\n');
  t.is(await offers('svc', ''), ':4\n');
  t.is(await offers('-f', ''), ':0\n');
});
