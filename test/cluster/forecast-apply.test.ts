import test from 'ava';
import fc from 'fast-check';
import pLimit from 'p-limit';
import { app, eventually, isFullRun, object, service, Stage } from '../lab/index.ts';
import { awaitOnlyCurrentRules } from '../lab/traffic.ts';

// A change is foreseen, and then really made. Only the cluster says whether it broke anything.

const CASES = isFullRun ? 70 : 10;
const cpu = (millis) => ({ requests: { cpu: `${millis}m` }, limits: { cpu: '1' } });

/** web calls api, by an address in its ConfigMap. */
function shop() {
  const from = (name) => ({ name, valueFrom: { configMapKeyRef: { name: 'settings', key: name } } });
  const theme = { name: 'THEME', valueFrom: { configMapKeyRef: { name: 'settings', key: 'THEME', optional: true } } };
  return {
    settings: object('v1', 'ConfigMap', 'settings', {
      data: { API: 'http://api:80/', MODE: 'a', THEME: 'b', UNUSED: 'c' },
    }),
    login: object('v1', 'Secret', 'login', { stringData: { word: 'not-a-secret' } }),
    quota: object('v1', 'ResourceQuota', 'cpu', { spec: { hard: { 'requests.cpu': '100m' } } }),
    service: service('api', {
      selector: { app: 'api', tier: 'back' },
      ports: [{ name: 'http', port: 80, targetPort: 'http' }],
    }),
    api: app('api', {
      replicas: 2,
      labels: { tier: 'back' },
      spec: { selector: { matchLabels: { app: 'api' } } },
      container: { resources: cpu(10), ports: [{ name: 'http', containerPort: 8080 }] },
    }),
    web: app('web', {
      run: 'exec sleep 1d',
      container: {
        resources: cpu(10),
        env: [
          from('API'),
          from('MODE'),
          theme,
          { name: 'WORD', valueFrom: { secretKeyRef: { name: 'login', key: 'word' } } },
        ],
      },
    }),
  };
}

const CALL =
  'to=${API#http://}; to=${to%/}; for i in 1 2 3; do timeout 2 nc ${to%:*} ${to#*:} -e true && exit; done; exit 1';
const podOf = (workload) => workload.spec.template.spec;
const mainOf = (workload) => podOf(workload).containers[0];
const oneOf = fc.constantFrom;
const edit = (values, change) => values.map((value) => ({ value, change }));

/** Each may be harmless or not, by its value and by the others. */
const EDITS = {
  'drop a key': edit(oneOf('MODE', 'THEME', 'UNUSED'), (all, key) => delete all.settings.data[key]),
  'set the address': edit(
    oneOf('api:80', 'api:8080', 'apy:80'),
    (all, to) => (all.settings.data.API = `http://${to}/`),
  ),
  "set the Service's ports": edit(oneOf([8080], [80, 8080]), (all, ports) => {
    all.service.spec.ports = ports.map((port) => ({ name: `p${port}`, port, targetPort: 'http' }));
  }),
  'set the target port': edit(oneOf(8080, 9090, 'web'), (all, port) => (all.service.spec.ports[0].targetPort = port)),
  'name the port': edit(oneOf('web'), (all, name) => (mainOf(all.api).ports[0].name = name)),
  'label the pods': edit(oneOf({ tier: 'api' }, { team: 'a' }), (all, labels) => {
    all.api.spec.template.metadata.labels = { ...all.api.spec.template.metadata.labels, ...labels };
  }),
  "set the Service's selector": edit(
    oneOf({ app: 'api' }, { app: 'api', tier: 'api' }),
    (all, to) => (all.service.spec.selector = to),
  ),
  "set the Deployment's selector": edit(
    oneOf({ app: 'api', tier: 'back' }),
    (all, to) => (all.api.spec.selector = { matchLabels: to }),
  ),
  'ask for CPU': edit(fc.integer({ min: 11, max: 60 }), (all, millis) => (mainOf(all.api).resources = cpu(millis))),
  'ask for memory': edit(oneOf('16Mi', '4Ti'), (all, memory) => (mainOf(all.api).resources.requests.memory = memory)),
  'state no amounts': edit(oneOf('api'), (all, name) => delete mainOf(all[name]).resources),
  'replace without a surge': edit(
    oneOf(1),
    (all, maxUnavailable) => (all.api.spec.strategy = { rollingUpdate: { maxSurge: 0, maxUnavailable } }),
  ),
  scale: edit(oneOf(0, 1, 3, 10), (all, replicas) => (all.api.spec.replicas = replicas)),
  'pick nodes': edit(oneOf('linux', 'plan9'), (all, os) => (podOf(all.api).nodeSelector = { 'kubernetes.io/os': os })),
  'keep apart': edit(oneOf('api', 'other'), (all, name) => {
    const term = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: name } } };
    podOf(all.api).affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
  }),
  mount: edit(
    oneOf(
      { hostPath: { path: '/tmp' } },
      { emptyDir: {} },
      { secret: { secretName: 'login' } },
      { secret: { secretName: 'tls' } },
      { persistentVolumeClaim: { claimName: 'data' } },
    ),
    (all, source) => {
      podOf(all.api).volumes = [{ name: 'extra', ...source }];
      mainOf(all.api).volumeMounts = [{ name: 'extra', mountPath: '/extra' }];
    },
  ),
  'run as': edit(oneOf('default', 'robot'), (all, name) => (podOf(all.api).serviceAccountName = name)),
  'add a capability': edit(
    oneOf('CHOWN', 'NET_ADMIN'),
    (all, name) => (mainOf(all.api).securityContext = { capabilities: { add: [name] } }),
  ),
  'set the quota': edit(oneOf('20m', '200m'), (all, amount) => (all.quota.spec.hard['requests.cpu'] = amount)),
  'release web': edit(oneOf('2'), (all, value) => mainOf(all.web).env.push({ name: 'RELEASE', value })),
};

const anEdit = oneOf(...Object.keys(EDITS)).chain((name) => EDITS[name].map((each) => ({ name, ...each })));
const listOf = (all) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items: Object.values(all) });

/** What keeps a pod from starting, once no pod is on its way in or out. */
async function obstacleIn(s: Stage) {
  const [pods, replicaSets, events, quota] = await Promise.all([
    s.list('pods'),
    s.list('replicasets'),
    s.list('events'),
    s.get('quota/cpu'),
  ]);
  const stuck = ({ metadata, status }) =>
    /Unschedulable|CreateContainerConfigError/.exec(JSON.stringify(status))?.[0] ??
    events.find(
      ({ reason, message, involvedObject }) =>
        involvedObject.uid === metadata.uid && reason === 'FailedMount' && /not found|non-existent/.test(message),
    )?.reason;
  const isReady = ({ status }) => status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
  const asked = pods.reduce((sum, { spec }) => sum + parseInt(spec.containers[0].resources.requests?.cpu ?? 0), 0);
  const isCounted = parseInt(quota.status.used['requests.cpu']) === asked;
  if (!isCounted || pods.some((pod) => pod.metadata.deletionTimestamp || !(isReady(pod) || stuck(pod))))
    return undefined;
  // A refusal may be from before the last old pod left, so the server is asked again.
  for (const { spec, status } of replicaSets.filter(
    (each) => each.status.conditions?.length && each.status.replicas < each.spec.replicas,
  )) {
    const input = JSON.stringify(object('v1', 'Pod', 'trial', { spec: spec.template.spec }));
    const isRefused = await s.kubectl('create --dry-run=server -f -', { input }).then(
      () => false,
      () => true,
    );
    if (isRefused) return status.conditions[0].message;
  }
  return pods.map(stuck).find(Boolean);
}

/** An obstacle counts once it has outlasted a change to its Deployments, which their controller has seen. */
async function outcomeOf(s: Stage) {
  const stateOf = async () =>
    JSON.stringify(
      (await s.list('replicasets')).map(({ spec, status }) => [spec.replicas, status.replicas, status.readyReplicas]),
    );
  const settled = async () => {
    if (await s.ready('deploy/api', 'deploy/web')) return { obstacle: undefined };
    const [before, obstacle] = [await stateOf(), await obstacleIn(s)];
    if (!obstacle) return undefined;
    for (const name of ['api', 'web']) {
      const { metadata } = await s.patch(`deploy/${name}`, { metadata: { annotations: { seen: String(Date.now()) } } });
      await eventually(async () => (await s.get(`deploy/${name}`)).status.observedGeneration >= metadata.generation);
    }
    return before === (await stateOf()) && obstacle === (await obstacleIn(s)) && { obstacle };
  };
  const { obstacle } = await eventually(settled);
  if (obstacle) return obstacle;
  await eventually(async () => (await s.list('pods')).every(({ metadata }) => !metadata.deletionTimestamp));
  await awaitOnlyCurrentRules(s, 'api');
  const [{ metadata }] = await s.pods('web');
  const { status } = await s.exec(metadata.name, CALL);
  return status === 0 ? undefined : 'the call fails';
}

async function tryOut(edits) {
  const s = await Stage.open();
  try {
    await s.patch(`namespace/${s.namespace}`, {
      metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'baseline' } },
    });
    const all = shop();
    await s.kubectl('apply -f -', { input: listOf([all.quota]) });
    await eventually(async () => (await s.get('quota/cpu')).status?.used);
    await s.kubectl('apply -f -', { input: listOf(all) });
    await s.rollout('deploy/api', 'deploy/web');
    for (const { change, value } of edits) change(all, value);
    const input = listOf(all);
    const { report, status } = await s.doctor('preflight --apply -', { input });

    const refusal = await s.kubectl('apply -f -', { input }).then(
      () => undefined,
      () => 'refused',
    );
    let reality = refusal ?? (await outcomeOf(s));
    if (!reality) {
      await s.kubectl('delete pods -l app=web');
      await eventually(async () => (await s.pods('web')).length > 0 || (await obstacleIn(s)));
      await eventually(
        async () =>
          (await s.shows('pods', /CreateContainerConfigError/)) ||
          (await obstacleIn(s)) ||
          s.ready(`pod/${(await s.pods('web'))[0].metadata.name}`),
      );
      reality = (await obstacleIn(s)) ?? (await outcomeOf(s));
    }
    const said = report.findings
      .filter(({ severity }) => severity !== 'info')
      .map(({ id, summary }) => `${id}: ${summary}`);
    return {
      change: edits.map(({ name, value }) => `${name} ${JSON.stringify(value)}`).join(', '),
      reality,
      said,
      status,
    };
  } finally {
    await s.close();
  }
}

test('what a forecast says of an apply is what happens', async (t) => {
  const distinct = fc.uniqueArray(anEdit, { minLength: 1, maxLength: 2, selector: ({ name }) => name });
  const possible = distinct.filter(
    (edits) => !['ask for memory', 'state no amounts'].every((name) => edits.some((each) => each.name === name)),
  );
  const generated = fc.sample(possible, { seed: Number(process.env.FORECAST_SEED ?? 1), numRuns: CASES });
  const limit = pLimit(4);
  const results = await Promise.all(
    generated.map((edits) => limit(() => tryOut(edits).finally(() => t.timeout(600_000)))),
  );
  const [broken, harmless] = [results.filter(({ reality }) => reality), results.filter(({ reality }) => !reality)];
  const missed = broken.filter(({ status }) => status !== 1);
  const falseAlarms = harmless.filter(({ said, status }) => said.length > 0 || status !== 0);
  t.log(
    `${broken.length - missed.length} of ${broken.length} foreseen; ${falseAlarms.length} false alarms in ${harmless.length}`,
    ...missed,
  );
  t.deepEqual(falseAlarms, []);
  t.true(missed.length <= broken.length / 10, JSON.stringify(missed));
  t.true(Math.min(broken.length, harmless.length) >= CASES / 5);
  const ids = ['forecast-pod-refused', 'forecast-quota-exceeded', 'forecast-pod-unplaced'];
  for (const id of isFullRun ? ids : []) t.regex(JSON.stringify(broken), new RegExp(id));
});
