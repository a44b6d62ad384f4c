// A support bundle of 1 GB, which is mostly logs, as real ones are.
import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { create } from 'tar';
import { groupBy } from '../../src/engine/index.ts';
import type { Bench } from './cluster.ts';
import { MB, medians, memoryRow, scratch, type Row } from './measure.ts';
import { outageObjects } from './outage-dump.ts';

const APPS = 2000;

export async function benchmarkBundle({ binary }: Bench): Promise<Row[]> {
  const [folder, file] = ['bundle', 'bundle.tar.gz'].map((name) => join(scratch, name));
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(folder, 'cluster-resources', path)), { recursive: true });
    writeFileSync(join(folder, 'cluster-resources', path), text);
  };
  const byKind = groupBy(outageObjects('balancers', APPS), ({ kind }) => kind);
  for (const [kind, items] of byKind) {
    const [{ apiVersion, metadata }] = items;
    const path = `${kind.toLowerCase()}s${metadata.namespace ? '/shop' : ''}.json`;
    write(path, JSON.stringify({ apiVersion, kind: `${kind}List`, items }, undefined, 2));
  }
  const lineAt = (at: number) =>
    `2030-01-01T11:59:00Z level=info msg="served" path=/items/${at} status=200 took=${at % 97}ms\n`;
  const lines = Array.from({ length: 10_000 }, (_, at) => lineAt(at)).join('');
  const log = lines.slice(0, (1000 * MB) / APPS);
  for (const { metadata } of byKind.get('Pod') ?? []) write(`pods/logs/shop/${metadata.name}/main.log`, log);
  await create({ file, cwd: scratch, gzip: { level: 1 } }, ['bundle']);
  rmSync(folder, { recursive: true });

  const verify = (stdout: string) =>
    assert.deepEqual(
      JSON.parse(stdout).findings.map(({ id }) => id),
      ['load-balancer-not-implemented'],
    );
  const { own } = await medians(3, { own: { command: [binary, '-f', file, '-o', 'json'], verify } });
  rmSync(file);
  return [memoryRow('`-f BUNDLE`, 1 GB as tar.gz', own, 400)];
}
