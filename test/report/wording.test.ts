import test from 'ava';
import { forbidden } from '../../src/engine/index.ts';
import { skippedLines } from '../../src/report/wording.ts';

test('all that was forbidden takes one line, which names every permission', (t) => {
  const lines = skippedLines([
    forbidden('Nodes', 'list on nodes'),
    forbidden('Logs', 'get on pods/log'),
    { code: 'failed', what: 'Events in shop', reason: 'timed out' },
    forbidden('Namespaces', 'list on namespaces'),
  ]);
  t.deepEqual(lines, [
    'Nodes, Logs and Namespaces: forbidden: needs list on nodes and namespaces; get on pods/log',
    'Events in shop: timed out',
  ]);
});
