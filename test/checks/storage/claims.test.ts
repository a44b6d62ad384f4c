import test from 'ava';
import { ago, diagnose } from '../../support/diagnose.ts';
import { commandsOf, event, node, outsideShop, pod, textOf, workload } from '../cluster/objects.ts';

function claim(storageClassName, spec = {}, metadata = {}, phase = 'Pending') {
  const asks = {
    storageClassName,
    accessModes: ['ReadWriteOnce'],
    resources: { requests: { storage: '1Gi' } },
    ...spec,
  };
  return { kind: 'PersistentVolumeClaim', metadata: { name: 'data', ...metadata }, spec: asks, status: { phase } };
}

function volume(storageClassName, spec = {}, phase = 'Available') {
  const offers = { storageClassName, accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' }, ...spec };
  return { kind: 'PersistentVolume', metadata: { name: 'disk' }, spec: offers, status: { phase } };
}

const storageClass = (name, fields = {}) => ({
  kind: 'StorageClass',
  metadata: { name },
  provisioner: 'example.com/nfs',
  ...fields,
});
const late = { volumeBindingMode: 'WaitForFirstConsumer' };
const byHand = { provisioner: 'kubernetes.io/no-provisioner' };
const mounts = (claimName = 'data') => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });
const web = (spec = mounts()) => [node(), workload('web', { pod: spec }), pod('web-1', 'unscheduled', { spec })];
const onClaim = (id) => [`${id} PersistentVolumeClaim/data`];
const said = (reason, message, options = {}) => event('PersistentVolumeClaim/data', reason, message, options);

function provisioner(name, replicas) {
  const containers = [{ name: 'main', env: [{ name: 'PROVISIONER_NAME', value: name }] }];
  const metadata = { namespace: 'storage' };
  return [
    workload('nfs', { replicas, ready: replicas, metadata, pod: { containers } }),
    replicas ? pod('nfs-1', 'ready', { metadata }) : [],
  ];
}

test('a bound claim costs no read but of the pods that mount it', (t) => {
  const { found, wants } = diagnose([claim('fast', {}, {}, 'Bound')], { target: 'pvc/data' });
  t.deepEqual(found, []);
  t.deepEqual([...new Set(wants.flatMap(({ kind }) => kind?.kind ?? []))], ['PersistentVolumeClaim', 'Pod']);
});

test('a misspelt class takes its workload down: storage-pod-waits-for-claim folds into it', (t) => {
  const report = diagnose([claim('fsat'), storageClass('fast'), web()]);
  t.deepEqual(report.found, onClaim('storage-class-missing'));
  t.regex(textOf(report), /Use the class fast/);
  t.deepEqual(
    report.findings[0].affects.map(({ name }) => name),
    ['web'],
  );
});

test('claims that one class holds up are one finding', (t) => {
  const claims = (name) => [claim(name), claim(name, {}, { name: 'logs' })];
  t.deepEqual(diagnose(claims('gone')).found, ['storage-class-missing StorageClass/gone']);
  t.deepEqual(diagnose([claims('nfs'), storageClass('nfs')]).found, ['storage-not-provisioned StorageClass/nfs']);
  t.deepEqual(diagnose([claims(undefined), storageClass('nfs')]).found, ['storage-no-default-class StorageClass/nfs']);
});

test('a class name that only pairs a claim with a volume is no fault', (t) => {
  t.deepEqual(diagnose([claim('manual'), volume('manual')]).found, []);
  t.deepEqual(diagnose([claim(undefined), volume(undefined)]).found, []);
});

test('the one class is made the default; among several, none is picked', (t) => {
  const one = diagnose([claim(undefined), storageClass('fast')]);
  t.deepEqual(one.found, onClaim('storage-no-default-class'));
  t.regex(commandsOf(one)[0], /^annotate storageclass fast .*is-default-class=true$/);
  t.deepEqual(commandsOf(diagnose([claim(undefined), storageClass('fast'), storageClass('slow')])), []);
});

test('a new claim has a minute', (t) => {
  const { found, notes } = diagnose([claim('nfs', {}, { creationTimestamp: ago(20) }), storageClass('nfs')]);
  t.deepEqual([found, notes], [[], onClaim('storage-not-provisioned')]);
});

test('a provisioner that is scaled down, misnamed or failing', (t) => {
  const waiting = [claim('nfs'), storageClass('nfs')];
  t.deepEqual(diagnose([waiting, provisioner('example.com/nfs', 0)]).found, [
    'storage-provisioner-down Deployment/nfs',
  ]);
  t.regex(
    textOf(diagnose([waiting, provisioner('cluster.local/nfs', 1)])),
    /again with the provisioner cluster.local\/nfs/,
  );
  const log = () => ({ lines: ["E0101 provision: selfLink was empty, can't make reference"] });
  t.regex(
    textOf(diagnose([waiting, provisioner('example.com/nfs', 1)], { probes: { log } })),
    /too old for Kubernetes 1.20/,
  );
});

test("the provisioner's error is explained or quoted, and past after a success", (t) => {
  const after = (message, ...more) =>
    diagnose([claim('nfs'), storageClass('nfs'), said('ProvisioningFailed', message), more]);
  t.deepEqual(after('is not authorized to perform: ec2:CreateVolume').found, onClaim('storage-provisioning-failed'));
  t.regex(textOf(after('is not authorized to perform: ec2:CreateVolume')), /Allow ec2:CreateVolume/);
  t.regex(after('rpc error: code = Internal desc = odd').findings[0].summary, /reports "odd"$/);
  t.notRegex(textOf(after('odd', said('ProvisioningSucceeded', '', { seconds: 1, type: 'Normal' }))), /odd/);
});

for (const [spec, difference, hasCommand] of [
  [
    { capacity: { storage: '1G' }, nfs: { server: 'nfs.example.com' } },
    /capacity of 1G, but the claim asks for 1Gi/,
    true,
  ],
  [{ capacity: { storage: '1G' }, csi: { driver: 'example.com' } }, /capacity of 1G/, false],
  [{ accessModes: ['ReadOnlyMany'] }, /access mode ReadOnlyMany/, false],
  [{ volumeMode: 'Block' }, /volumeMode Block/, false],
  [{ storageClassName: 'other' }, /the class other, but the claim asks for the class local/, true],
]) {
  test(`a volume made by hand differs: ${JSON.stringify(spec)}`, (t) => {
    const report = diagnose([claim('local'), storageClass('local', byHand), volume('local', spec)]);
    t.deepEqual(report.found, onClaim('storage-no-matching-volume'));
    t.regex(report.findings[0].summary, difference);
    t.is(commandsOf(report).length > 0, hasCommand);
  });
}

test('the volume that a claim names is missing, or taken', (t) => {
  const named = claim('', { volumeName: 'disk' });
  t.regex(textOf(diagnose([named])), /volume disk, which does not exist/);
  t.regex(
    textOf(diagnose([named, volume('', { claimRef: { namespace: 'a', name: 'b' } }, 'Bound')])),
    /belongs to the claim a\/b/,
  );
});

test("handing over another claim's released volume is destructive", (t) => {
  const released = (name) => diagnose([claim(''), volume('', { claimRef: { namespace: 'shop', name } }, 'Released')]);
  t.deepEqual(released('data').found, ['storage-volume-released PersistentVolume/disk']);
  t.deepEqual(
    ['data', 'old'].map((name) => released(name).findings[0].fixes[0].risk),
    ['safe', 'destructive'],
  );
});

test('a claim that waits for a consumer is healthy', (t) => {
  t.deepEqual(diagnose([claim('late'), storageClass('late', late)]).findings, []);
  t.deepEqual(diagnose([claim('late'), storageClass('late', { ...late, ...byHand })]).findings, []);
});

test("with a consumer that fits no node, storage-claim-waits-for-pod folds into that pod's fault", (t) => {
  const objects = [claim('late'), storageClass('late', late), web({ ...mounts(), nodeSelector: { disk: 'ssd' } })];
  const { findings } = diagnose(objects, { target: 'pvc/data' });
  t.deepEqual(
    findings.map(({ object }) => object.name),
    ['web'],
  );
  t.notRegex(findings[0].id, /^storage/);
});

test('with a consumer, a class that provisions nothing needs a volume', (t) => {
  const { found } = diagnose([claim('late'), storageClass('late', { ...late, ...byHand }), web()]);
  t.deepEqual(found, onClaim('storage-no-matching-volume'));
});

test('nodeName bypasses the scheduler that the claim waits for', (t) => {
  const spec = { ...mounts(), nodeName: 'node1' };
  const objects = [
    claim('late'),
    storageClass('late', late),
    node(),
    workload('web', { pod: spec }),
    pod('web-1', 'creating', { spec }),
  ];
  t.deepEqual(diagnose(objects).found, ['storage-scheduler-bypassed Deployment/web']);
});

test('with rights in one namespace, events tell what is likely', (t) => {
  const seen = (...objects) => diagnose([claim('fast'), objects], { forbidden: outsideShop });
  const missing = seen(said('ProvisioningFailed', 'storageclass.storage.k8s.io "fast" not found'));
  t.deepEqual([missing.found, missing.findings[0].confidence], [onClaim('storage-class-missing'), 'likely']);
  t.deepEqual(seen(said('WaitForFirstConsumer', 'waiting', { type: 'Normal' })).found, []);
  const byHand = said('ProvisioningFailed', 'no volume plugin matched name: kubernetes.io/no-provisioner');
  t.deepEqual(seen(byHand).found, onClaim('storage-claim-pending'));
  t.deepEqual(seen(said('VolumeMismatch', 'too small')).found, onClaim('storage-claim-pending'));
});

test('a pod names a claim that is missing', (t) => {
  const report = diagnose([claim('fast', {}, {}, 'Bound'), web(mounts('dtaa'))]);
  t.deepEqual(report.found, ['storage-claim-missing Deployment/web']);
  t.regex(commandsOf(report)[0], /"claimName":"data"/);
  t.is(report.findings[0].confidence, 'likely');
  const sibling = claim('fast', {}, { name: 'data-1' }, 'Bound');
  t.deepEqual(commandsOf(diagnose([sibling, web(mounts('data-2'))])), []);
});

test('a claim has lost its volume', (t) => {
  t.deepEqual(
    diagnose([claim('fast', { volumeName: 'disk' }, {}, 'Lost'), web()]).found,
    onClaim('storage-claim-lost'),
  );
});

test('a deleted claim is kept for a finished pod, but not for one that is on its way out', (t) => {
  const deleted = claim(
    'fast',
    {},
    { deletionTimestamp: ago(600), finalizers: ['kubernetes.io/pvc-protection'] },
    'Bound',
  );
  const keeper = (metadata) => pod('backup', 'ended', { spec: mounts(), owner: null, metadata });
  const report = diagnose([deleted, keeper({}), web()]);
  t.deepEqual(report.found, onClaim('storage-claim-in-use'));
  t.deepEqual([commandsOf(report), report.findings[0].severity], [['-n shop delete pod backup'], 'error']);
  t.deepEqual(diagnose([deleted, keeper({ deletionTimestamp: ago(1) })]).found, []);
});
