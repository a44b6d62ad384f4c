// Times a diagnosis from a real snapshot, and from ten renamed copies of it in one file.
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { on, podsIn, type Bench } from './cluster.ts';
import { findsExactly, type App } from './findings.ts';
import { cost, measure, medians, memoryRow, ratioRow, scratch, type Row } from './measure.ts';
import type { Layout } from './populate.ts';

const COPIES = 10;
/** Kubernetes' own limit is 150,000 pods. */
const MOST_COPIES = 15;
const PLACEHOLDER = 'unplaced';

/** A snapshot holds only what its diagnosis read. While one pod is Pending, that is all that Pending pods call for. */
async function takeSnapshot({ binary, cluster }: Bench): Promise<string[]> {
  const [file, pods] = [join(scratch, 'real.snapshot'), '/api/v1/namespaces/default/pods'];
  const containers = [{ name: 'main', image: 'lab.test/busybox:1', resources: { requests: { cpu: '99' } } }];
  await cluster.api.request('POST', pods, { metadata: { name: PLACEHOLDER }, spec: { containers } });
  try {
    await cluster.api.request('PATCH', `${pods}/${PLACEHOLDER}/status`, { status: unschedulable() });
    await measure({ command: on(cluster, binary, `snapshot ${file} -A --probe off`) });
  } finally {
    await cluster.api.request('DELETE', `${pods}/${PLACEHOLDER}`);
  }
  const lines = readFileSync(file, 'utf8').trimEnd().split('\n');
  return lines.slice(0, -1).filter((line) => !line.includes(`"${PLACEHOLDER}"`));
}

function unschedulable() {
  const refusal = { type: 'PodScheduled', status: 'False', reason: 'Unschedulable' };
  return { phase: 'Pending', conditions: [{ ...refusal, lastTransitionTime: '2025-01-01T00:00:00Z' }] };
}

/** Gives every app, namespace, node, address and uid of a copy a value of its own. */
function renamed(line: string, copy: number, { apps, namespaces, nodes }: Layout): string {
  const counts = { app: apps, team: namespaces, node: nodes };
  return line
    .replace(/\b(app|team|node)-(\d+)/g, (_, word, index) => `${word}-${Number(index) + copy * counts[word]}`)
    .replace(/"10\.(96|100)\./g, (_, net) => `"10.${Number(net) + copy * 10}.`)
    .replace(/"uid":"./g, `"uid":"${copy.toString(16)}`);
}

const isStarved = (index: number) => index % 10 === 3;

/** Leaves all pods of every tenth app Pending: half ask for more CPU than a node has, half for a missing label. */
function starved(line: string): string {
  const index = Number(/"name":"app-(\d+)/.exec(line)?.[1]);
  if (!isStarved(index)) return line;
  const entry = JSON.parse(line);
  const { object } = entry;
  const askTooMuch = (spec) => {
    if (index % 20 === 3) spec.containers[0].resources.requests.cpu = `${17_000 + index}m`;
    else spec.nodeSelector = { pool: `pool-${index}` };
  };
  if (object?.kind === 'Pod') {
    askTooMuch(object.spec);
    delete object.spec.nodeName;
    object.status = unschedulable();
  } else if (object?.spec?.template) {
    askTooMuch(object.spec.template.spec);
    object.status = { ...object.status, readyReplicas: undefined, availableReplicas: undefined };
  } else if (object?.kind === 'EndpointSlice') object.endpoints = [];
  return JSON.stringify(entry);
}

function multiplied({ binary, layout }: Bench, [header, ...lines]: string[], copies: number, pending: boolean) {
  const file = join(scratch, `${copies}-${pending ? 'pending' : 'running'}.snapshot`);
  const [broken, waiting]: App[][] = [[], []];
  let end = 0;
  writeFileSync(file, `${header}\n`);
  for (let copy = 0; copy < copies; copy++) {
    const own = lines.filter((line) => copy === 0 || /"(?:team|node)-\d/.test(line));
    const entries = own.map((line) => renamed(line, copy, layout)).map((line) => (pending ? starved(line) : line));
    appendFileSync(file, `${entries.join('\n')}\n`);
    end += entries.length;
    const inCopy = (app: App): App => JSON.parse(renamed(JSON.stringify(app), copy, layout));
    broken.push(...layout.broken.map(inCopy));
    if (pending) waiting.push(...[...Array(layout.apps).keys()].filter(isStarved).map(layout.appAt).map(inCopy));
  }
  appendFileSync(file, `${JSON.stringify({ end })}\n`);
  const command = [binary, '-A', '--probe', 'off', '-o', 'json', '-f', file];
  return { file, command, verify: findsExactly(broken, waiting) };
}

export async function benchmarkSnapshots(bench: Bench): Promise<Row[]> {
  const { apps } = bench.layout;
  const lines = await takeSnapshot(bench);
  const rows: Row[] = [];
  for (const pending of [false, true]) {
    const jobs = { one: multiplied(bench, lines, 1, pending), ten: multiplied(bench, lines, COPIES, pending) };
    const { one, ten } = await medians(3, jobs);
    for (const { file } of Object.values(jobs)) rmSync(file);
    rows.push(
      memoryRow(`\`-f SNAPSHOT\`, ${podsIn(apps * COPIES)}${pending ? ', a tenth Pending' : ''}`, ten, 1000),
      ratioRow(`against the same at ${podsIn(apps)} (${cost(one)})`, ten, one, 12),
    );
  }
  const largest = multiplied(bench, lines, MOST_COPIES, false);
  rows.push([`\`-f SNAPSHOT\`, ${podsIn(apps * MOST_COPIES)}, once`, cost(await measure(largest))]);
  rmSync(largest.file);
  return rows;
}
