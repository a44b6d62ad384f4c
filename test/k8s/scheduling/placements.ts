import { createHash } from 'node:crypto';

// Generates pools of nodes with pods on them, and pods to place there. Nothing in one pool bears on another.

const HOST = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';
const GPU = 'example.com/gpu';
const APPS = ['a', 'b', 'c'];
const TAINTS = ['NoSchedule', 'NoExecute', 'PreferNoSchedule'].map((effect) => ({ key: 'team', value: 'x', effect }));
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

export const NAMESPACES = { one: { team: 'red' }, two: { team: 'blue' } };

export function dice(seed) {
  let rolls = 0;
  const roll = () => createHash('sha256').update(`${seed} ${rolls++}`).digest().readUInt32BE() / 2 ** 32;
  const pick = (...choices) => choices[Math.floor(roll() * choices.length)];
  const maybe = (chance, value) => (roll() < chance ? value : undefined);
  const some = (most, make) => Array.from({ length: 1 + Math.floor(roll() * most) }, (_, at) => make(at));
  return { pick, maybe, some };
}

const container = (name, fields = {}) => ({ name, image: 'example.com/app', ...fields });
const among = (key, ...values) => ({ key, operator: 'In', values });

export class Pool {
  readonly name;
  readonly nodes;
  readonly residents;
  /** Claims, volumes and classes, which must exist before the scheduler starts. */
  readonly storage = [];
  #dice;

  constructor(name, seed) {
    this.name = name;
    this.#dice = dice(`${seed} ${name}`);
    const { pick, maybe } = this.#dice;
    this.nodes = Array.from({ length: pick(1, 2, 2, 3, 3) }, (_, at) => this.#node(`${name}-${at}`));
    this.residents = Array.from({ length: pick(2, 3, 4, 5) }, (_, at) => {
      const pod = this.#pod(`${name}-resident-${at}`, pick('one', 'one', 'one', 'two'));
      pod.spec.nodeName = this.#nodeName();
      pod.spec.containers[0].resources = this.#resources();
      pod.spec.containers[0].ports = maybe(0.7, [this.#port()]);
      pod.spec.affinity = maybe(0.2, { podAntiAffinity: { [REQUIRED]: [this.#term()] } });
      if (at === 0) pod.spec.volumes = [{ name: 'held', persistentVolumeClaim: { claimName: `${name}-held` } }];
      return { pod, fate: pick('stays', 'stays', 'stays', 'stays', 'stays', 'ends', 'terminates') };
    });
    for (const claim of ['held', 'idle']) this.#boundClaim(`${name}-${claim}`, { accessModes: ['ReadWriteOncePod'] });
    for (const { metadata } of this.nodes) {
      const nodeSelectorTerms = [{ matchExpressions: [among(HOST, metadata.name)] }];
      this.#boundClaim(`on-${metadata.name}`, { nodeAffinity: { required: { nodeSelectorTerms } } });
    }
  }

  /** A pod that puts these features to the test, and is indifferent to the rest. */
  candidate(name, features) {
    const pod = this.#pod(name, 'one');
    pod.spec.nodeSelector = { pool: this.name };
    pod.spec.tolerations = [{ operator: 'Exists' }];
    pod.spec.affinity = {};
    for (const feature of features) this.#features[feature](pod.spec, name);
    // Held to one node, a pod shows the verdict on that node. A volume does this without changing what spread counts.
    const claimName = this.#dice.maybe(0.7, `on-${this.#nodeName()}`);
    if (claimName) pod.spec.volumes ??= [{ name: 'pin', persistentVolumeClaim: { claimName } }];
    return pod;
  }

  #features = {
    'node-name': (spec) => {
      const name = this.#dice.pick(this.#nodeName(), this.#nodeName(), 'gone');
      const nodeSelectorTerms = [{ matchFields: [among('metadata.name', name)] }];
      spec.affinity.nodeAffinity = { [REQUIRED]: { nodeSelectorTerms } };
    },
    'node-selector': (spec) => (spec.nodeSelector.disk = this.#dice.pick('ssd', 'hdd')),
    'node-affinity': (spec) => {
      const { some } = this.#dice;
      const nodeSelectorTerms = some(2, () => ({ matchExpressions: some(2, () => this.#requirement()) }));
      spec.affinity.nodeAffinity = { [REQUIRED]: { nodeSelectorTerms } };
    },
    taint: (spec) => {
      const { pick, maybe } = this.#dice;
      const how = pick({ operator: 'Exists' }, { value: 'x' }, { value: 'y' });
      spec.tolerations = [{ key: pick('team', 'team', 'other'), ...how, effect: maybe(0.6, pick(...TAINTS).effect) }];
    },
    cordon: (spec) => {
      const keys = ['team', this.#dice.pick('other', 'other', 'node.kubernetes.io/unschedulable')];
      spec.tolerations = keys.map((key) => ({ key, operator: 'Exists' }));
    },
    capacity: (spec) => {
      const { pick } = this.#dice;
      const limits = pick({ [GPU]: pick(1, 2) }, { 'ephemeral-storage': pick('1G', '11Gi') }, { memory: '3e9' });
      spec.containers[0].resources = { limits };
    },
    room: (spec) => {
      const { pick, maybe, some } = this.#dice;
      const sized = (name, fields?) => container(name, { resources: this.#resources(), ...fields });
      spec.containers = some(2, (at) => sized(`main-${at}`));
      spec.initContainers = maybe(
        0.6,
        some(2, (at) => sized(`init-${at}`, { restartPolicy: maybe(0.5, 'Always') })),
      );
      spec.runtimeClassName = maybe(0.3, 'heavy');
      if (pick(true, false, false, false)) {
        spec.initContainers = undefined;
        spec.containers = [container('main')];
        spec.resources = { requests: { cpu: pick('500m', '1', '1500m') } };
      }
    },
    'host-port': (spec) => {
      const ports = [this.#port()];
      const holder = this.#dice.pick('main', 'main', 'main', 'sidecar', 'init');
      if (holder === 'main') spec.containers[0].ports = ports;
      else
        spec.initContainers = [container(holder, { ports, ...(holder === 'sidecar' && { restartPolicy: 'Always' }) })];
    },
    'pod-affinity': (spec) => (spec.affinity.podAffinity = { [REQUIRED]: this.#dice.some(2, () => this.#term()) }),
    'anti-affinity': (spec) => (spec.affinity.podAntiAffinity = { [REQUIRED]: this.#dice.some(2, () => this.#term()) }),
    // The pod's labels are all that this takes.
    repelled: () => {},
    'spread-label': (spec) => (spec.topologySpreadConstraints = [this.#spread(ZONE), this.#spread('disk')]),
    spread: (spec) => {
      const { pick } = this.#dice;
      spec.topologySpreadConstraints = pick([HOST], [ZONE], [HOST, ZONE]).map((key) => this.#spread(key));
      this.#features[pick('taint', 'node-selector', 'repelled')](spec);
    },
    volume: (spec, name) => {
      const { pick } = this.#dice;
      const zones = pick(this.#zone(), this.#zone(), `${this.#zone()}__${this.#zone()}`);
      const labels = { [pick(ZONE, 'failure-domain.beta.kubernetes.io/zone')]: zones };
      this.#boundClaim(name, pick({ labels }, { nodeAffinity: this.#volumeAffinity() }));
      spec.volumes = [{ name: 'data', persistentVolumeClaim: { claimName: name } }];
    },
    'claim-in-use': (spec) => {
      const claimName = `${this.name}-${this.#dice.pick('held', 'idle')}`;
      spec.volumes = [{ name: 'data', persistentVolumeClaim: { claimName } }];
    },
    'late-volume': (spec, name) => {
      const isStatic = this.#dice.pick(true, false);
      this.storage.push({
        apiVersion: 'storage.k8s.io/v1',
        kind: 'StorageClass',
        metadata: { name },
        volumeBindingMode: 'WaitForFirstConsumer',
        provisioner: isStatic ? 'kubernetes.io/no-provisioner' : 'example.com/disk',
        allowedTopologies: isStatic ? undefined : [{ matchLabelExpressions: [{ key: ZONE, values: [this.#zone()] }] }],
      });
      if (isStatic) this.#volume(name, { storageClassName: name, nodeAffinity: this.#volumeAffinity() });
      this.#claim(name, { storageClassName: name });
      spec.volumes = [{ name: 'data', persistentVolumeClaim: { claimName: name } }];
    },
  };

  #nodeName = () => this.#dice.pick(...this.nodes).metadata.name;

  #zone() {
    return `${this.name}-${this.#dice.pick('east', 'west')}`;
  }

  #node(name) {
    const { pick, maybe } = this.#dice;
    const disk = maybe(0.7, pick('ssd', 'hdd'));
    const labels = { pool: this.name, [HOST]: name, [ZONE]: maybe(0.85, this.#zone()), disk, size: pick('2', '10') };
    const allocatable = {
      cpu: pick('2', '2500m'),
      memory: pick('2Gi', '4G'),
      pods: pick(2, 110, 110, 110, 110, 110),
      'ephemeral-storage': '10Gi',
      [GPU]: maybe(0.4, pick(1, 2)),
    };
    const spec = { taints: maybe(0.5, [pick(...TAINTS)]) ?? [], unschedulable: maybe(0.3, true) };
    return { apiVersion: 'v1', kind: 'Node', metadata: { name, labels }, spec, status: { allocatable } };
  }

  #pod(name, namespace) {
    const { pick } = this.#dice;
    const labels = { pool: this.name, app: pick(...APPS), version: pick('1', '2') };
    const spec: ReturnType<typeof JSON.parse> = { containers: [container('main')] };
    return { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace, labels }, spec };
  }

  #resources() {
    const { pick, maybe } = this.#dice;
    const amounts = {
      cpu: pick('100m', '0.25', '500m', '750m', '1'),
      memory: maybe(0.6, pick('512Mi', '0.5G', '1Gi')),
    };
    return { [pick('requests', 'requests', 'limits')]: amounts };
  }

  #port() {
    const { pick, maybe } = this.#dice;
    const hostIP = maybe(0.4, pick('0.0.0.0', '192.0.2.1', '192.0.2.2'));
    return { containerPort: 80, hostPort: pick(80, 80, 80, 443), protocol: pick('TCP', 'TCP', 'TCP', 'UDP'), hostIP };
  }

  #requirement() {
    const { pick } = this.#dice;
    return pick(
      { key: 'disk', operator: pick('In', 'NotIn'), values: pick(['ssd'], ['ssd', 'hdd']) },
      { key: pick('disk', ZONE), operator: pick('Exists', 'DoesNotExist') },
      { key: 'size', operator: pick('Gt', 'Lt'), values: [pick('2', '5', '10')] },
    );
  }

  #selection() {
    const { pick, maybe } = this.#dice;
    const matchExpressions = pick(
      [],
      [among('app', pick(...APPS))],
      [among('app', 'a', 'b')],
      [{ key: 'app', operator: 'NotIn', values: [pick(...APPS)] }],
    );
    const labelSelector = maybe(0.95, { matchLabels: { pool: this.name }, matchExpressions });
    return { labelSelector, matchLabelKeys: labelSelector && maybe(0.25, ['version']) };
  }

  #term() {
    const { pick, maybe } = this.#dice;
    const selection = this.#selection();
    const mayDiffer = selection.labelSelector && !selection.matchLabelKeys;
    return {
      ...selection,
      mismatchLabelKeys: mayDiffer ? maybe(0.15, ['version']) : undefined,
      topologyKey: pick(HOST, ZONE),
      namespaces: maybe(0.25, pick(['two'], ['one', 'two'])),
      namespaceSelector: maybe(0.3, pick({}, { matchLabels: NAMESPACES.one }, { matchLabels: NAMESPACES.two })),
    };
  }

  #spread(topologyKey) {
    const { pick, maybe } = this.#dice;
    const whenUnsatisfiable = maybe(0.9, 'DoNotSchedule') ?? 'ScheduleAnyway';
    return {
      ...(maybe(0.9, this.#selection()) ?? { labelSelector: {} }),
      topologyKey,
      whenUnsatisfiable,
      maxSkew: pick(1, 1, 1, 2),
      minDomains: whenUnsatisfiable === 'DoNotSchedule' ? maybe(0.4, pick(2, 3)) : undefined,
      nodeAffinityPolicy: maybe(0.4, pick('Honor', 'Ignore')),
      nodeTaintsPolicy: maybe(0.5, pick('Honor', 'Ignore')),
    };
  }

  #volumeAffinity() {
    const where = this.#dice.pick(among(ZONE, this.#zone()), among(HOST, `${this.name}-${this.#dice.pick(0, 1, 2)}`));
    return { required: { nodeSelectorTerms: [{ matchExpressions: [where] }] } };
  }

  #volume(name, { labels = {}, ...fields }) {
    const spec = { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], ...fields };
    const csi = { driver: 'disk.example.com', volumeHandle: name };
    const status = { phase: 'claimRef' in fields ? 'Bound' : 'Available' };
    this.storage.push({
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name, labels },
      spec: { ...spec, csi },
      status,
    });
  }

  #claim(name, { annotations = {}, status = undefined, ...fields }) {
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...fields };
    const metadata = { name, namespace: 'one', annotations };
    this.storage.push({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata, spec, status });
  }

  #boundClaim(name, { accessModes = ['ReadWriteOnce'], ...volume }) {
    this.#volume(name, { ...volume, accessModes, claimRef: { namespace: 'one', name } });
    const annotations = { 'pv.kubernetes.io/bind-completed': 'yes' };
    this.#claim(name, { accessModes, volumeName: name, annotations, status: { phase: 'Bound' } });
  }
}
