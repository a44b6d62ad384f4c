import { gzipSync } from 'node:zlib';
import { helmRef } from '../../../src/checks/helm/lib/overview.ts';
import { ago, diagnose } from '../../support/diagnose.ts';

/** A Deployment with its ReplicaSet and one pod. With `waiting`, the pod's container waits for that reason. */
export function deployment(
  name,
  { namespace = 'shop', labels = { app: name }, container = {}, spec = {}, ...state } = {},
) {
  const { waiting, replicas = 1, createdAt = ago(3600) } = state;
  const main = { name: 'main', image: 'example.com/app:1', ...container };
  const template = { metadata: { labels }, spec: { containers: [main], ...spec } };
  const ready = waiting ? 0 : replicas;
  const metadata = (own, kind?, owner?) => ({
    name: own,
    namespace,
    labels,
    creationTimestamp: createdAt,
    ownerReferences: kind && [{ kind, name: owner, controller: true }],
  });
  const controller = {
    spec: { replicas, selector: { matchLabels: labels }, template },
    status: { replicas, updatedReplicas: replicas, readyReplicas: ready, availableReplicas: ready },
  };
  const pod = {
    kind: 'Pod',
    metadata: metadata(`${name}-1-a`, 'ReplicaSet', `${name}-1`),
    spec: { ...template.spec, nodeName: 'node1' },
    status: {
      phase: waiting ? 'Pending' : 'Running',
      podIP: '192.0.2.7',
      conditions: [{ type: 'Ready', status: waiting ? 'False' : 'True', lastTransitionTime: createdAt }],
      containerStatuses: [
        {
          name: main.name,
          ready: !waiting,
          restartCount: 0,
          state: waiting
            ? { waiting: { reason: waiting, message: 'not found' } }
            : { running: { startedAt: createdAt } },
        },
      ],
    },
  };
  return [
    { kind: 'Deployment', metadata: metadata(name), ...controller },
    { kind: 'ReplicaSet', metadata: metadata(`${name}-1`, 'Deployment', name), ...controller },
    ...(replicas > 0 ? [pod] : []),
  ];
}

export function tiller({ container = {}, ...options } = {}) {
  return deployment('tiller-deploy', {
    namespace: 'kube-system',
    labels: { app: 'helm', name: 'tiller' },
    spec: { serviceAccountName: 'tiller' },
    container: { name: 'tiller', image: 'example.com/tiller:v2.17.0', ...container },
    ...options,
  });
}

export const manifestOf = (kind, name, apiVersion = 'apps/v1') =>
  `---\n# Source: shop/templates/${name}.yaml\napiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n`;

/** One revision of the release "shop", as Helm 3 stores it. */
export function revision(version, status, { age = 900, description = '', kind = 'Secret', deleted, ...rest } = {}) {
  const info = { status, description, last_deployed: ago(age), deleted };
  const release = {
    name: 'shop',
    namespace: 'shop',
    version,
    info,
    chart: { metadata: { name: 'shop', version: '1.0.0' } },
  };
  const stored = gzipSync(JSON.stringify({ ...release, ...rest })).toString('base64');
  return {
    kind,
    metadata: {
      name: `sh.helm.release.v1.shop.v${version}`,
      labels: { owner: 'helm', name: 'shop', status, version: String(version) },
      creationTimestamp: ago(age),
    },
    data: { release: kind === 'Secret' ? btoa(stored) : stored },
  };
}

const varint = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...varint(Math.floor(n / 128))]);

/** A protobuf message, from its fields by number. */
function protobuf(fields) {
  const parts = Object.entries(fields).map(([number, value]) => {
    if (typeof value === 'number') return Buffer.from([Number(number) * 8, ...varint(value)]);
    const bytes = typeof value === 'string' ? Buffer.from(value) : protobuf(value);
    return Buffer.concat([Buffer.from([Number(number) * 8 + 2, ...varint(bytes.length)]), bytes]);
  });
  return Buffer.concat(parts);
}

/** One revision of the release "shop", as tiller stores it. */
export function tillerRevision(version, STATUS, { description = '', manifest = '', values = '', hook } = {}) {
  const info = { 3: { 1: Date.parse(ago(900)) / 1000 }, 5: description };
  const chart = { 1: { 1: 'shop', 4: '0.9.0' } };
  const fields = { 1: 'shop', 2: info, 3: chart, 4: { 1: values }, 5: manifest, ...(hook && { 6: hook }), 8: 'shop' };
  return {
    kind: 'ConfigMap',
    metadata: {
      name: `shop.v${version}`,
      namespace: 'kube-system',
      labels: { OWNER: 'TILLER', NAME: 'shop', STATUS, VERSION: String(version) },
      creationTimestamp: ago(900),
    },
    data: { release: gzipSync(protobuf(fields)).toString('base64') },
  };
}

export const working = {
  'held-forward': ({ holdMs }) => ({ outcome: 'held', elapsedMs: holdMs }),
  'tiller-version': () => ({ outcome: 'answered', version: '2.17.0' }),
  'pod-proxy': () => ({ outcome: 'open' }),
  'caller-may': () => ({ allowed: true }),
  'account-may': () => ({ allowed: true }),
  'caller-name': () => ({ username: 'dev@example.com' }),
  version: () => ({ gitVersion: 'v1.30.2-gke.100' }),
};

/** As `kubectl doctor helm -n shop`, where every probe passes unless told otherwise. */
export function askHelm(objects, { question = {}, probes = {}, ...options } = {}) {
  const target = helmRef({ namespace: 'shop', holdMs: 10_000, ...question });
  return diagnose(objects, { target, probes: { ...working, ...probes }, ...options });
}

export const firstFix = ({ findings }) => findings[0].fixes[0].commands.map((words) => words.join(' '));
export const said = ({ findings }) => JSON.stringify(findings);
export const line = ({ path }, label) => {
  const hop = path.find((each) => each.label === label);
  return hop && `${hop.status}: ${hop.text}`;
};
