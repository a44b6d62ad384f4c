import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { create, Header } from 'tar';
import { stringify } from 'yaml';
import { pod } from '../../checks/cluster/objects.ts';
import { service } from '../../support/network.ts';
import { cli, crashing, examine, folderOf, MANIFESTS, served } from './support.ts';

const [crashed] = served(
  pod('web', 'ready', { owner: null, status: { phase: 'Running', conditions: [], ...crashing } }),
);
const list = (kind, items) => ({ apiVersion: 'v1', kind: `${kind}List`, items });
const untyped = { ...crashed, apiVersion: undefined, kind: undefined };
const LOG = `${'starting\n'.repeat(20_000)}fatal: no such table, with password=hunter2hunter2\n`;

const bundles = {
  'troubleshoot.sh': {
    'cluster-resources/pods/shop.json': JSON.stringify(list('Pod', [crashed])),
    'cluster-resources/pods/logs/shop/web/main-previous.log': LOG,
    'cluster-resources/pods-errors.json': '["forbidden"]',
  },
  'an early troubleshoot.sh': {
    'cluster-resources/pods/shop.json': JSON.stringify([untyped]),
    'cluster-resources/pods/logs/shop/web/main.log': LOG,
  },
  'must-gather': {
    'image/namespaces/shop/core/pods.yaml': stringify(list('Pod', [crashed])),
    'image/namespaces/shop/pods/web/web.yaml': stringify(crashed),
    'image/namespaces/shop/pods/web/main/main/logs/previous.log': LOG.replace(
      /^(?=.)/gm,
      '2030-01-01T00:00:00.000000001Z ',
    ),
  },
  Insights: {
    'config/pod/shop/web.json': JSON.stringify(untyped),
    'config/pod/shop/logs/web/main_previous.log': LOG,
    'config/version.json': JSON.stringify({ metadata: { name: 'version', uid: '1' }, spec: {} }),
  },
};

const packers = {
  'a folder': folderOf,
  'a tar.gz': (files) => saved(create({ sync: true, gzip: true, cwd: folderOf(files) }, ['.']).read()),
  'a zip': (files) => saved(zipOf(files)),
};

function saved(bytes: Buffer) {
  return join(folderOf({ bundle: bytes }), 'bundle');
}

/** gzip's data and checksum are those of a zip's entry. */
function zipOf(files: Record<string, string>) {
  const u16 = (value) => Buffer.from(new Uint16Array([value]).buffer);
  const u32 = (value) => Buffer.from(new Uint32Array([value]).buffer);
  let [body, index] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [path, text] of Object.entries(files)) {
    const gzip = gzipSync(text);
    const [name, data] = [Buffer.from(path), gzip.subarray(10, -8)];
    const head = Buffer.concat([
      u16(20),
      u16(0),
      u16(8),
      u32(0),
      gzip.subarray(-8, -4),
      u32(data.length),
      gzip.subarray(-4),
      u16(name.length),
      u16(0),
    ]);
    index = Buffer.concat([index, u32(0x02014b50), u16(20), head, Buffer.alloc(10), u32(body.length), name]);
    body = Buffer.concat([body, u32(0x04034b50), head, name, data]);
  }
  const count = u16(Object.keys(files).length);
  return Buffer.concat([
    body,
    index,
    u32(0x06054b50),
    u32(0),
    count,
    count,
    u32(index.length),
    u32(body.length),
    u16(0),
  ]);
}

for (const [maker, files] of Object.entries(bundles)) {
  for (const [form, pack] of Object.entries(packers)) {
    test(`${maker} as ${form} is read with its logs, and an odd file is named`, async (t) => {
      const odd = { 'a/odd.yaml': 'address: ***HIDDEN***\n', 'a/binary.json': '\x01\x02\x03'.repeat(99_999) };
      const { found, findings, skipped } = await examine('', '-f', pack({ ...odd, ...files }));
      t.deepEqual(found, ['workload-crashing Pod/web']);
      t.deepEqual(findings[0].evidence.at(-1), { source: 'log', text: 'fatal: no such table, with password=***' });
      t.deepEqual(
        skipped.filter(({ code }) => code === 'failed').map(({ what }) => what.replace(/.*\//, '')),
        ['binary.json', 'odd.yaml'],
      );
    });
  }
}

test("a list is whole for its namespace, and one that can't be read is unknown", async (t) => {
  const services = JSON.stringify(list('Service', served(service('web'))));
  const withPods = (pods) =>
    examine(
      '',
      '--grace',
      '0s',
      '-f',
      folderOf({ 'cluster-resources/services/shop.json': services, 'cluster-resources/pods/shop.json': pods }),
      'svc',
      'web',
    );
  t.deepEqual((await withPods(JSON.stringify(list('Pod', [])))).found, [
    'service-selector-matches-nothing Service/web',
  ]);
  t.deepEqual((await withPods('{"kind": "PodList", "items": [')).found, []);
});

test('an archive that is cut short gives what came before the cut', async (t) => {
  const cwd = folderOf({
    ...bundles.Insights,
    'z.json': JSON.stringify(Array.from({ length: 20_000 }, (_, at) => Math.sin(at))),
  });
  for (const gzip of [true, false]) {
    const path = saved(create({ sync: true, gzip, cwd }, ['config', 'z.json']).read());
    writeFileSync(path, readFileSync(path).subarray(0, -50_000));
    const { found, skipped } = await examine('', '-f', path);
    t.deepEqual(found, ['workload-crashing Pod/web']);
    t.true(skipped.some(({ what }) => what.startsWith('The end of')));
  }
});

test('an archive past the limit is refused by what it declares', async (t) => {
  const header = Buffer.alloc(5120);
  new Header({ path: 'big.log', type: 'File', size: 30 * 2 ** 30, mode: 0o644, mtime: new Date(0) }).encode(header);
  const { status, stderr } = await cli(['-f', saved(header)]);
  t.is(status, 2);
  t.regex(stderr, /more than the limit of 20000 MB/);
});

test('a broken file among manifests is still refused', async (t) => {
  const { status, stderr } = await cli(['-f', folderOf({ 'a.yaml': MANIFESTS, 'b.yaml': 'kind: [' })]);
  t.is(status, 2);
  t.regex(stderr, /b\.yaml, line 1/);
});
