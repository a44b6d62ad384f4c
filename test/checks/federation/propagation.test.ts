import test from 'ava';
import { ago } from '../../support/diagnose.ts';
import { compare, ingress, service, withOdd } from './fleet.ts';

const condition = (type, status, reason?, message?, age = 3600) => ({
  type,
  status,
  reason,
  message,
  lastTransitionTime: ago(age),
});
const READY = condition('Ready', 'True');
const cluster = (name, ...conditions) => ({ kind: 'Cluster', metadata: { name }, status: { conditions } });
const members = [cluster('east', READY), cluster('west', READY)];

function binding(aggregatedStatus, conditions = [condition('FullyApplied', 'False')], spec = {}) {
  return {
    kind: 'ResourceBinding',
    metadata: { name: 'web-service' },
    spec: {
      resource: { kind: 'Service', namespace: 'shop', name: 'web' },
      clusters: [{ name: 'east' }, { name: 'west' }],
      ...spec,
    },
    status: { conditions, aggregatedStatus },
  };
}
const applied = (clusterName) => ({ clusterName, applied: true });
const refused = [applied('east'), { clusterName: 'west', appliedMessage: 'resource already exists in the cluster' }];

const kubeFedCluster = (name, ...conditions) => ({
  kind: 'KubeFedCluster',
  metadata: { name, namespace: 'kube-federation-system' },
  status: { conditions },
});
const federated = (reason, clusters, kind = 'FederatedService') => ({
  kind,
  metadata: { name: 'web' },
  status: { conditions: [condition('Propagation', reason ? 'False' : 'True', reason)], clusters },
});

test('an absent object is a note without a fix, however many lack it', (t) => {
  const { found, notes, findings } = compare({ east: service(), west: [], south: [] });
  t.deepEqual([found, notes], [[], ['federation-object-missing west Service/web']]);
  t.deepEqual(findings[0].fixes, []);
  t.deepEqual(withOdd(service(), [], { baseline: 'south' }).found, []);
});

test("it is a warning where the baseline has it, and the copy leaves out the baseline's addresses", (t) => {
  const model = service({ type: 'NodePort', clusterIP: '10.0.0.1', ports: [{ port: 80, nodePort: 30001 }] });
  const { found, commands, patched } = withOdd(model, [], { baseline: 'east' });
  t.deepEqual(found, ['federation-object-missing south Service/web']);
  t.is(commands[0], 'kubectl --context south create namespace shop');
  t.deepEqual(patched.spec, { type: 'NodePort', ports: [{ port: 80 }] });
});

test('what the baseline has only just got may still be on its way', (t) => {
  const fresh = service({}, {}, { creationTimestamp: ago(5) });
  t.like(withOdd(fresh, [], { baseline: 'east' }).findings[0], { severity: 'info', inProgress: true });
});

test('drift in one cluster and absence from another are one warning', (t) => {
  const clusters = { east: ingress({}, { a: '1' }), west: ingress({}, { a: '2' }), south: service() };
  const { found, commands } = compare(clusters, { baseline: 'east' });
  t.deepEqual(found, ['federation-drift west Ingress/web']);
  t.deepEqual(
    commands.map((command) => command.split(' ').slice(2, 6).join(' ')),
    ['west -n shop annotate', 'south -n shop create', 'south -n shop patch'],
  );
});

test('many objects that are missing alike are one note', (t) => {
  const many = [...'abcdefg'].map((name) => service({}, {}, { name }));
  const { notes, findings } = withOdd(many, []);
  t.deepEqual(notes, ['federation-object-missing south Namespace/shop']);
  t.is(findings[0].affects.length, 7);
});

test("each cluster's own Services are left out", (t) => {
  const own = (targetPort) => [
    service({ ports: [{ port: 443, targetPort }] }, {}, { namespace: 'default', name: 'kubernetes' }),
    service({}, {}, { namespace: 'kube-system', name: `dns-${targetPort}` }),
    service({}, {}, { name: `cm-${targetPort}`, labels: { 'acme.cert-manager.io/http01-solver': 'true' } }),
  ];
  const { findings, leftOut } = withOdd(own(443), own(6443), { allNamespaces: true });
  t.deepEqual([findings, leftOut.length], [[], 5]);
});

test('a selector takes every copy of what it matches anywhere', (t) => {
  const [usual, odd] = [service({}, { a: '1' }, { labels: { app: 'web' } }), service()];
  const found = (app) => withOdd(usual, odd, { selector: { matchLabels: { app } } }).found;
  t.deepEqual([found('web'), found('other')], [['federation-drift south Service/web'], []]);
});

test('nothing is missing from a context, or a kind, that could not be read', (t) => {
  const dead = withOdd(service(), 'connection refused', { baseline: 'east' });
  t.like(dead, { findings: [], blind: true, skipped: [{ what: 'Context south', reason: 'connection refused' }] });
  t.deepEqual(dead.findings, []);
  t.false(withOdd(service(), 'connection refused', { named: false }).blind);
  const forbidden = (kind, context) => context === 'south' && kind !== 'Service';
  const partly = withOdd([ingress(), service()], service(), { baseline: 'east', forbidden });
  t.deepEqual([partly.findings, partly.skipped.map(({ what }) => what)], [[], ['Ingresses in shop on south']]);
});

test('one readable context is too few, unless it is a hub', (t) => {
  t.throws(() => compare({ east: service(), west: 'timed out' }), { message: /Only east could be read/ });
  t.throws(() => compare({ east: service(), west: service() }, { forbidden: (_, context) => context === 'west' }));
  t.deepEqual(compare({ hub: members }).findings, []);
});

test('a name that no cluster has is reported with the near one, unless a cluster is unread', (t) => {
  const target = { name: 'wbe' };
  t.is(withOdd(service(), [], { target }).missing.nearest, 'web');
  t.like(withOdd(service(), 'timed out', { target, named: false }), { missing: undefined, blind: true });
});

const FIRST = { 'ingress.federation.kubernetes.io/first-cluster': 'east' };
const first = (annotations?, metadata?) => ({
  ...ingress({}, { ...FIRST, ...annotations }, metadata),
  status: { loadBalancer: { ingress: [{ ip: '192.0.2.7' }] } },
});

test('Federation v1 waits for a static IP', (t) => {
  const { found, notes, findings, fix } = compare({ east: first(), west: [], south: [] }, { baseline: 'east' });
  t.deepEqual([found, notes], [['federation-waits-for-static-ip east Ingress/web'], []]);
  t.like(findings[0], { confidence: 'confirmed', affects: [{ context: 'west' }, { context: 'south' }] });
  t.regex(fix.steps.join('\n'), /--addresses 192\.0\.2\.7\n.*global-static-ip-name=shop-web/);
});

test('it does not once the IP is named or the Ingress has spread, nor in its first minutes', (t) => {
  t.deepEqual(compare({ east: first({ 'kubernetes.io/ingress.global-static-ip-name': 'ip' }), west: [] }).found, []);
  t.deepEqual(withOdd(first(), []).found, []);
  t.deepEqual(compare({ east: first({}, { creationTimestamp: ago(60) }), west: [] }).found, []);
});

test("Karmada: a member's refusal is the one finding, though the members differ", (t) => {
  const hub = [...members, service(), binding(refused)];
  const { found, notes, findings, fix } = compare({ hub, east: service(), west: service({ type: 'NodePort' }) });
  t.deepEqual([found, notes], [['federation-propagation-failed hub Service/web'], []]);
  t.regex(findings[0].evidence[0].text, /^west: .*already exists/);
  t.regex(fix.steps[0], /conflictResolution/);
});

test('Karmada: no cluster fits', (t) => {
  const unplaced = binding([], [condition('Scheduled', 'False', 'NoClusterFit', '0/2 clusters')], { clusters: [] });
  t.is(
    compare({ hub: [...members, unplaced] }).findings[0].summary,
    'Karmada has not propagated it to any cluster (NoClusterFit)',
  );
});

test('Karmada: a member that is not ready takes in what waits for it', (t) => {
  const down = cluster('west', condition('Ready', 'False', 'ClusterNotReachable'));
  const { found, findings } = compare({ hub: [members[0], down, binding(refused)] });
  t.deepEqual(found, ['federation-member-not-ready hub Cluster/west']);
  t.like(findings[0].affects, [{ kind: 'Service', name: 'web' }]);
});

test('Karmada: applied, suspended or just begun is no fault, and a template is not compared', (t) => {
  const template = service({ type: 'NodePort' });
  for (const healthy of [
    binding([applied('east'), applied('west'), { clusterName: 'gone' }], [condition('FullyApplied', 'True')]),
    binding([], undefined, { suspension: { dispatching: true } }),
    binding([applied('east')], undefined, { suspension: { dispatchingOnClusters: { clusterNames: ['west'] } } }),
    binding([applied('east')], [condition('FullyApplied', 'False', '', '', 5)]),
  ]) {
    t.deepEqual(compare({ hub: [...members, template, healthy], east: service(), west: service() }).found, []);
  }
});

test('KubeFed: failures by member and as a whole, and a member that is offline', (t) => {
  const found = (...objects) => compare({ hub: [kubeFedCluster('east', READY), ...objects] }).found;
  t.deepEqual(found(federated('CheckClusters', [{ name: 'east', status: 'CreationFailed' }])), [
    'federation-propagation-failed hub FederatedService/web',
  ]);
  t.deepEqual(found(federated('NamespaceNotFederated', [], 'FederatedDeployment')), [
    'federation-propagation-failed hub FederatedDeployment/web',
  ]);
  const offline = kubeFedCluster('west', condition('Offline', 'True', 'ClusterNotReachable'));
  t.deepEqual(found(offline, federated('CheckClusters', [{ name: 'west', status: 'ClusterNotReady' }])), [
    'federation-member-not-ready hub KubeFedCluster/west',
  ]);
  t.deepEqual(found(federated(undefined, [{ name: 'east' }])), []);
  t.deepEqual(found(federated('CheckClusters', [{ name: 'east', status: 'WaitingForRemoval' }])), []);
});

test("a hub is still examined by a user who can't list its members, and the gap is named", (t) => {
  const { found, skipped } = compare({ hub: binding(refused) }, { forbidden: (kind) => /Cluster$/.test(kind) });
  t.deepEqual(found, ['federation-propagation-failed hub Service/web']);
  t.deepEqual(skipped, [
    {
      code: 'forbidden',
      what: 'Clusters on hub',
      reason: 'forbidden: needs list on clusters.cluster.karmada.io',
      needs: 'list on clusters.cluster.karmada.io',
    },
  ]);
});

test('members whose hub was not read say so', (t) => {
  const managed = service({}, {}, { labels: { 'kubefed.io/managed': 'true' } });
  t.like(withOdd(managed, managed).skipped, [{ what: 'Propagation by KubeFed' }]);
});
