import { barePod, readyNode, refuse, WatchableApi } from '../../test/support/watchable-api.ts';
import { medians, time, type Row } from './measure.ts';

const NODES = 100;
const PODS_PER_NODE = 100;
const MOST_SECONDS = 2;

const range = (length: number) => Array.from({ length }, (_, at) => at);

function podOn(node: number, at: number) {
  const pod = barePod(`app${at}-${node}`);
  const ownerReferences = [
    { apiVersion: 'apps/v1', kind: 'DaemonSet', name: `app${at}`, uid: `app${at}`, controller: true },
  ];
  const containers = [{ ...pod.spec.containers[0], resources: { limits: { cpu: '1', memory: '1Gi' } } }];
  return { ...pod, metadata: { ...pod.metadata, ownerReferences }, spec: { nodeName: `node${node}`, containers } };
}

/** About the size of a real one, at 4 KB a pod. */
function summaryOf(node: string): string {
  const now = new Date().toISOString();
  const psi = { some: { total: 0, avg10: 0, avg60: 0, avg300: 0 }, full: { total: 0, avg10: 0, avg60: 0, avg300: 0 } };
  const disk = {
    time: now,
    availableBytes: 9e10,
    capacityBytes: 1e11,
    usedBytes: 1e6,
    inodesFree: 9e6,
    inodes: 1e7,
    inodesUsed: 20,
  };
  const usage = {
    cpu: { time: now, usageNanoCores: 2e7, psi },
    memory: { time: now, availableBytes: 9e9, workingSetBytes: 1e8, rssBytes: 9e7, psi },
    io: { time: now, psi },
  };
  const pods = range(PODS_PER_NODE).map((at) => ({
    podRef: { namespace: 'shop', name: `app${at}-${node.slice(4)}` },
    containers: [{ name: 'main', ...usage, rootfs: disk, logs: disk }],
    volume: ['kube-api-access-x', 'config', 'data'].map((name) => ({ name, ...disk })),
    'ephemeral-storage': disk,
    ...usage,
  }));
  return JSON.stringify({ node: { ...usage, fs: disk }, pods }, undefined, 1);
}

/** Sweeps a synthetic cluster whose kubelets answer, one whose kubelets hang, and one whose kubelets the user may not ask. */
export async function benchmarkNumbers(binary: string): Promise<Row[]> {
  const apis = await Promise.all(range(3).map(() => new WatchableApi().start()));
  const answers = [
    ({ url, name }, response) => response.end(url.pathname.endsWith('/summary') ? summaryOf(name) : 'ok'),
    () => true,
    (_, response) => refuse(response, 403),
  ];
  for (const [at, api] of apis.entries()) {
    api.intercept = (asked, response) =>
      asked.resource === 'nodes' && asked.verb === 'proxy' && answers[at](asked, response);
    for (const node of range(NODES))
      api.put(
        { ...readyNode, metadata: { name: `node${node}` } },
        ...range(PODS_PER_NODE).map((each) => podOn(node, each)),
      );
  }
  const [answering, hanging, forbidden] = apis.map(({ kubeconfig }) => ({
    command: [binary, '-A', '--kubeconfig', kubeconfig],
  }));
  try {
    const costs = await medians(3, { answering, hanging, forbidden });
    const row = (work: string, { seconds }): Row => {
      const more = seconds - costs.forbidden.seconds;
      return [work, `${more.toFixed(1)} s more`, `${MOST_SECONDS} s more`, more <= MOST_SECONDS];
    };
    return [
      row(`\`-A\`, 10,000 pods with kubelets' numbers, against none (${time(costs.forbidden)})`, costs.answering),
      row('the same where no kubelet answers', costs.hanging),
    ];
  } finally {
    for (const api of apis) api.stop();
  }
}
