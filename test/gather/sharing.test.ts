import test from 'ava';
import fc from 'fast-check';
import { sharingParts } from '../../src/gather/sharing.ts';

test('a replica reuses what equals the one before, and keeps what differs', (t) => {
  const share = sharingParts();
  const [first, second] = ['node1', 'node2'].map((nodeName) =>
    share({ spec: { nodeName, containers: [{ name: 'main', env: [{ name: 'A', value: '1' }] }] } }),
  );
  t.is(second.spec.containers, first.spec.containers);
  t.deepEqual([first.spec.nodeName, second.spec.nodeName], ['node1', 'node2']);
});

test('sharing changes no object of a series, not even the order of its keys', (t) => {
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, 'a'),
      fc.array(tie('json'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('a', 'b', '__proto__', 'constructor'), tie('json'), { maxKeys: 2 }),
    ),
  }));
  const property = fc.property(fc.array(json.map((value) => JSON.stringify(value))), (texts) => {
    const share = sharingParts();
    return JSON.stringify(texts.map((text) => share(JSON.parse(text)))) === `[${texts}]`;
  });
  t.notThrows(() => fc.assert(property, { seed: 1, numRuns: 2000 }));
});
