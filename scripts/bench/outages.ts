// A run in which everything is broken, against the same with nothing broken.
import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { startCluster } from '../../test/lab/index.ts';
import { on, type Bench } from './cluster.ts';
import { medians, scratch, type Cost, type Job, type Row } from './measure.ts';
import { FAULTS, outageObjects, type Fault } from './outage-dump.ts';
import { create } from './populate.ts';

const LIVE_APPS = 2000;

const finds = (expected: number) => (stdout: string) => {
  const { findings, skipped } = JSON.parse(stdout);
  assert.equal(findings.filter(({ severity }) => severity !== 'info').length, expected);
  assert.ok(!skipped.some(({ code }) => code === 'crashed'));
};

const baseline = (work: string, { processor, megabytes }: Cost): Row => [
  work,
  `${processor.toFixed(1)} s of processor time, ${Math.round(megabytes)} MB`,
];

function against(work: string, own: Cost, healthy: Cost): Row {
  const [time, memory] = [own.processor / healthy.processor, own.megabytes / healthy.megabytes];
  return [work, `${time.toFixed(2)} and ${memory.toFixed(2)} times`, '2 and 1.5 times', time <= 2 && memory <= 1.5];
}

async function fromFiles(binary: string, apps: number): Promise<Row[]> {
  const fileOf = (fault: Fault) => join(scratch, `${fault}.json`);
  const jobFor = (fault: Fault): [Fault, Job] => {
    writeFileSync(fileOf(fault), JSON.stringify({ apiVersion: 'v1', kind: 'List', items: outageObjects(fault, apps) }));
    const verify = finds(fault === 'selectors' ? apps : Number(fault !== 'healthy'));
    return [fault, { command: [binary, '-f', fileOf(fault), '-n', 'shop', '-o', 'json'], verify }];
  };
  const all = ['healthy', ...FAULTS] as const;
  const costs = await medians(apps > 2000 ? 1 : 3, Object.fromEntries(all.map(jobFor)));
  for (const fault of all) rmSync(fileOf(fault));
  return [
    baseline(`\`-f DUMP\`, ${apps.toLocaleString('en')} healthy applications`, costs.healthy),
    ...FAULTS.map((fault) => against(`all hit by \`${fault}\``, costs[fault], costs.healthy)),
  ];
}

/** One namespace for each state, on a control plane of their own. */
async function live(binary: string): Promise<Row[]> {
  const cluster = await startCluster({ controllers: false, context: 'outages' });
  const limit = pLimit(16);
  async function stage(namespace: string, fault: Fault, vary = (object) => object) {
    await create(cluster.api, '/api/v1/namespaces', { metadata: { name: namespace } });
    await create(cluster.api, `/api/v1/namespaces/${namespace}/serviceaccounts`, { metadata: { name: 'default' } });
    const objects = outageObjects(fault, LIVE_APPS).flatMap(vary);
    await limit.map(objects, async ({ status, ...object }) => {
      const { apiVersion, kind, metadata } = object;
      if (!metadata.namespace && fault !== 'healthy') return;
      const group = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
      const path = `${group}${metadata.namespace ? `/namespaces/${namespace}` : ''}/${kind.toLowerCase().replace(/s$/, 'se')}s`;
      if (metadata.namespace) metadata.namespace = namespace;
      if (kind === 'Service') delete object.spec.clusterIP;
      if (kind === 'PersistentVolumeClaim') object.spec.accessModes = ['ReadWriteOnce'];
      const made = await create(cluster.api, path, object, status);
      // Drops the not-ready taint that admission adds.
      if (kind === 'Node') await cluster.api.request('PUT', `${path}/${metadata.name}`, { ...made, spec: {} });
    });
    return {
      command: on(cluster, binary, `-n ${namespace} --probe off --grace 0s -o json`),
      verify: finds(Number(fault !== 'healthy')),
    };
  }
  const tooLarge = (object) => {
    const pod = object.spec?.template?.spec ?? object.spec;
    if (pod?.containers)
      Object.assign(pod, { volumes: undefined }).containers[0].resources = { requests: { cpu: '99' } };
    return object.kind === 'PersistentVolumeClaim' ? [] : object;
  };
  try {
    const { healthy, claims, large } = await medians(3, {
      healthy: await stage('healthy', 'healthy'),
      claims: await stage('claims', 'claims'),
      large: await stage('large', 'claims', tooLarge),
    });
    return [
      baseline(`\`--probe off\` on a cluster, ${LIVE_APPS.toLocaleString('en')} healthy applications`, healthy),
      against('all hit by `claims`', claims, healthy),
      against('all too large for any node', large, healthy),
    ];
  } finally {
    await cluster.stop();
  }
}

export async function benchmarkOutages({ binary }: Bench): Promise<Row[]> {
  return [...(await fromFiles(binary, 2000)), ...(await fromFiles(binary, 10_000)), ...(await live(binary))];
}
