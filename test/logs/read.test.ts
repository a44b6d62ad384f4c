import { gzipSync } from 'node:zlib';
import test from 'ava';
import fc from 'fast-check';
import { describeRef } from '../../src/engine/index.ts';
import { sequences } from '../../src/logs/explanations.ts';
import { CueFinder } from '../../src/signatures/cue-finder.ts';
import { LINE_LIMIT, UserError } from '../../src/text/index.ts';
import { nearMisses } from './near-misses.ts';
import { samples } from './samples.ts';
import { diagnose, evidenceOf, lines, times } from './support.ts';

const log = ['démarrage ✓', 'Service "shop/web" does not have any active Endpoint', 'TASK [Restore] ***'];
const text = lines(log);
const each = (decorate: (line: string, index: number) => string) => lines(log.map(decorate));
const utf16 = (content: string) => Buffer.from(content, 'utf16le');

const forms: Record<string, string | Buffer> = {
  CRLF: text.replaceAll('\n', '\r\n'),
  CR: text.replaceAll('\n', '\r'),
  'a BOM': `\ufeff${text}`,
  'UTF-16LE': utf16(`\ufeff${text}`),
  'UTF-16BE': utf16(`\ufeff${text}`).swap16(),
  'UTF-16 without a BOM': utf16(text),
  'Latin-1': Buffer.from(text, 'latin1'),
  gzip: gzipSync(text),
  'gzip in two members': Buffer.concat([gzipSync(text.slice(0, 30)), gzipSync(text.slice(30))]),
  'gzipped UTF-16': gzipSync(utf16(`\ufeff${text}`)),
  'zeros from a rotation': '\0'.repeat(9000) + text,
  'no last line break': text.trimEnd(),
  colours: each((line) => line.replace(/\w+/g, '\x1b[1;31m$&\x1b[0m')),
  'colours that lost their escape': each((line) => `[0;32m${line}[0m`),
  'table bars': each((line) => `| ${line} | |`),
  'line numbers': each((line, index) => `  ${index + 1}\t${line}`),
  'a quoted mail': each((line) => `> ${line}`),
  'typographic quotes and spaces': text.replace('"shop/web"', '“shop/web”').replaceAll(' ', '\u00a0'),
  'HTML entities': text.replaceAll('"', '&quot;'),
  'timestamps and a prefix': each((line) => `[pod/a/b] 2025-03-04T10:00:00.123456789Z ${line}`),
  "a container runtime's file": each((line) => `2025-03-04T10:00:00.123456789Z stderr F ${line}`),
  "Docker's JSON": each((line) => JSON.stringify({ log: `${line}\n`, stream: 'stdout' })),
  'JSON lines': each((msg) => JSON.stringify({ level: 'info', msg })),
  logfmt: each((msg) => `level=info msg=${JSON.stringify(msg)}`),
};
for (const [form, content] of Object.entries(forms)) {
  test(`reads ${form}, whole or a byte at a time`, async (t) => {
    const bytes = Buffer.from(content);
    for (const pieces of [[bytes], [...bytes].map((byte) => Buffer.of(byte))]) {
      const { faults } = await diagnose(pieces);
      t.deepEqual(
        faults.map((fault) => `${evidenceOf(fault).slice(0, 6)} ${describeRef(fault.object)}: ${fault.summary}`),
        [
          'line 2 Service shop/web: It has no ready pods',
          'line 3 Log app.log: The last task, "Restore", has no result',
        ],
      );
    }
  });
}

test('a cut last line does not invent a name', async (t) => {
  const line = 'waiting for addresses to be provisioned for publish service edge/proxy';
  const { faults } = await diagnose(`${line}\n${line.slice(0, -2)}`);
  t.deepEqual(
    faults.map(({ object }) => object.name),
    ['proxy'],
  );
});

test('a cut gzip file is read as far as it goes, and says so', async (t) => {
  const { ids, skipped } = await diagnose(gzipSync(text).subarray(0, -6));
  t.is(ids.length, 2);
  t.regex(skipped[0].reason, /cut short/);
});

test('a line past the limit is named, and the next one is read', async (t) => {
  const { ids, skipped } = await diagnose(lines('a', 'x'.repeat(3 * LINE_LIMIT), 'exec format error'));
  t.deepEqual(ids, ['log-wrong-architecture']);
  t.deepEqual(skipped, [
    {
      code: 'limit',
      what: 'The end of line 2 of app.log',
      reason: 'only the first 65536 characters of a line are read',
    },
  ]);
});

test('binary data and archives are refused, with the way on', async (t) => {
  const binary = Buffer.from(times(2000, (index) => String.fromCharCode(index % 256)).join(''), 'latin1');
  await t.throwsAsync(diagnose(binary), { instanceOf: UserError, message: /binary data/ });
  const error = await t.throwsAsync(diagnose('PK\x03\x04'), { instanceOf: UserError, message: /zip file/ });
  t.regex(error.nextStep, /unzip -p/);
});

const known = [
  ...Object.values(samples).flatMap((logs) => logs.map(([sample]) => sample)),
  ...Object.values(nearMisses).flat(),
];
const cues = sequences.flatMap(({ signs }) => Object.values(signs).flatMap((list) => list.map(([cue]) => cue)));
const hostile = [
  '$(id)',
  '--all',
  '\x1b]0;x\x07',
  '"',
  '\\',
  '\r',
  '\r\n',
  '\n',
  '\n',
  ' ',
  'é',
  '[pod/a/b] ',
  '{"log":"',
];
const mangled = fc.tuple(fc.constantFrom(...known), fc.nat(200), fc.nat(20), fc.constantFrom('', ...hostile));
const fuzzedLog = fc
  .array(
    fc.oneof(
      fc.constantFrom(...known, ...cues, ...hostile),
      fc.string(),
      mangled.map(([line, at, dropped, added]) => `${line.slice(0, at)}${added}${line.slice(at + dropped)}\n`),
    ),
    { maxLength: 30, size: 'max' },
  )
  .map((parts) => parts.join(''));
const outcome = (input) =>
  diagnose(input).catch((error) => (error instanceof UserError ? error.message : Promise.reject(error)));

test('any bytes give a report or a clear error', async (t) => {
  const start = fc.constantFrom([], [0x1f, 0x8b, 8, 0], [0xff, 0xfe], [0xfe, 0xff]);
  await fc.assert(
    fc.asyncProperty(start, fc.uint8Array({ size: 'large' }), async (magic, bytes) => {
      t.truthy(await outcome(Buffer.from([...magic, ...bytes])));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('no log puts shell syntax or a flag of its own into a command', async (t) => {
  const flags =
    /^(?:-[nAp]|--(?:from|fail-on|probe|raw|(?:as|verb|resource|subresource|role|clusterrole|serviceaccount|api-group)=.*))$/;
  await fc.assert(
    fc.asyncProperty(fuzzedLog, async (content) => {
      const result = await outcome(content);
      for (const { verify = [], fixes, summary } of typeof result === 'string' ? [] : result.findings) {
        t.false(summary.includes('undefined') && !content.includes('undefined'), summary);
        for (const word of [...verify, ...fixes.flatMap(({ commands }) => commands.flat())]) {
          t.notRegex(word, /^$|[\s$`;]/);
          if (word.startsWith('-')) t.regex(word, flags);
        }
      }
    }),
    { seed: 2, numRuns: 500 },
  );
});

test('where the input is split never changes the report', async (t) => {
  await fc.assert(
    fc.asyncProperty(fuzzedLog, fc.integer({ min: 1, max: 40 }), async (content, size) => {
      // The first bytes are always read together, so the splits must come after them.
      const bytes = Buffer.from(`${'.'.repeat(4096)}\n${content}`);
      const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
        bytes.subarray(index * size, (index + 1) * size),
      );
      t.deepEqual(await outcome(pieces), await outcome(bytes));
    }),
    { seed: 3, numRuns: 100 },
  );
});

test('the cue finder agrees with a plain search', (t) => {
  const word = (minLength: number) => fc.string({ unit: fc.constantFrom('a', 'b', 'B', ' '), minLength });
  fc.assert(
    fc.property(fc.array(word(4)), word(40), (phrases, haystack) => {
      const expected = phrases.flatMap((phrase, index) =>
        haystack.toLowerCase().includes(phrase.toLowerCase()) ? index : [],
      );
      t.deepEqual(new CueFinder(phrases).find(haystack) ?? [], expected);
    }),
    { seed: 4, numRuns: 500 },
  );
});
