import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import test from 'ava';
import { buildSync } from 'esbuild';
import { root } from '../support/cli.ts';

const contents = `
  import { writeSync } from 'node:fs';
  import { interruptible } from './src/cli/interruptible.ts';
  const stop = new AbortController();
  process.on('SIGINT', () => stop.abort());
  const forever = () => { writeSync(2, 'busy'); for (;;); };
  interruptible(() => 7, stop.signal)
    .then((value) => (console.log(value), interruptible(forever, stop.signal)))
    .catch(() => console.log('cleaned up', stop.signal.aborted));`;

test('Ctrl-C ends work that never yields, and leaves the process time to clean up', async (t) => {
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: root },
    bundle: true,
    platform: 'node',
    write: false,
  });
  const child = spawn(process.execPath, ['-e', outputFiles[0].text]);
  t.teardown(() => child.kill('SIGKILL'));
  await once(child.stderr, 'data');
  child.kill('SIGINT');
  t.is(await text(child.stdout), '7\ncleaned up true\n');
});
