import test from 'ava';
import { ago, diagnose } from '../../support/diagnose.ts';
import { HOST, ingressClass, served, store, sweep } from '../ingress/fixtures.ts';
import { commands, deployment, event, named, waiting, words } from '../workload/objects.ts';
import { affected, chain, condition, custom, notReady, ownedBy, ready, severities } from './objects.ts';

const pullFails = { state: waiting('ImagePullBackOff', 'not found') };
const clusterScoped = ['ClusterIssuer', 'ClusterSecretStore', 'NodePool', 'NodeClaim', 'EC2NodeClass'];
const judge = (objects, options = {}) => diagnose(objects, { clusterScoped, ...options });
const needingSecret = (name) =>
  deployment('web', {
    state: waiting('CreateContainerConfigError'),
    container: { envFrom: [{ secretRef: { name } }] },
  });

const CERTS = 'cert-manager.io/v1';
const ACME = 'acme.cert-manager.io/v1';
const issuerRef = { name: 'acme', kind: 'ClusterIssuer' };
const issuing = condition('Issuing', 'True', 'DoesNotExist');
const certificateOf = (
  status = [notReady('DoesNotExist', 'Issuing certificate as Secret does not exist'), issuing],
  fields = {},
) => custom(CERTS, 'Certificate', 'shop-tls', status, { spec: { secretName: 'shop-tls', issuerRef }, ...fields });
const certificate = certificateOf();
const request = custom(CERTS, 'CertificateRequest', 'shop-tls-1', [notReady('Pending')], {
  spec: { issuerRef },
  ...ownedBy(certificate),
});
const order = custom(
  ACME,
  'Order',
  'shop-tls-1-77',
  { state: 'pending' },
  { spec: { issuerRef }, ...ownedBy(request) },
);
const reason = "Waiting for HTTP-01 challenge propagation: wrong status code '404', expected '200'";
const challenge = custom(
  ACME,
  'Challenge',
  'shop-tls-1-77-8',
  { state: 'pending', reason },
  { spec: { issuerRef, dnsName: HOST }, ...ownedBy(order) },
);
const issuer = (status = [ready], kind = 'ClusterIssuer') => custom(CERTS, kind, 'acme', status);
const behindIngress = (objects, annotations = { 'cert-manager.io/cluster-issuer': 'acme' }) =>
  sweep(
    [served(), ingressClass('edge'), store({ tls: [{ hosts: [HOST], secretName: 'shop-tls' }], annotations }), objects],
    { clusterScoped },
  );

test('cert-manager: an Ingress is followed down to its challenge', (t) => {
  const report = behindIngress([certificate, request, order, challenge, issuer()]);
  t.deepEqual([report.found, severities(report)], [['custom-resource-stuck Challenge/shop-tls-1-77-8'], ['error']]);
  t.deepEqual(chain(report).slice(-4), ['Certificate', 'CertificateRequest', 'Order', 'Challenge']);
  t.true(affected(report).includes('Ingress/store'));
  t.regex(report.findings[0].summary, /answers 404/);
});

test('cert-manager: or to its issuer', (t) => {
  const broken = issuer([
    notReady(
      'ErrRegisterACMEAccount',
      'Failed to register ACME account: 400 urn:ietf:params:acme:error:invalidContact',
    ),
  ]);
  const report = behindIngress([certificate, request, broken]);
  t.deepEqual(report.found, ['custom-resource-failed ClusterIssuer/acme']);
  t.regex(words(report), /spec.acme.email/);
});

test('cert-manager: an issuer of the other kind is named on the Certificate, or on the Ingress that made it', (t) => {
  const kinds = [issuer([ready], 'Issuer'), custom(CERTS, 'ClusterIssuer', 'other', [ready])];
  const report = judge([certificate, request, kinds]);
  t.deepEqual(report.found, ['custom-resource-reference-missing Certificate/shop-tls']);
  t.regex(commands(report)[0], /"\/spec\/issuerRef\/kind","value":"Issuer"/);
  const made = certificateOf(
    undefined,
    ownedBy({ apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { name: 'store' } }),
  );
  t.deepEqual(behindIngress([made, request, kinds]).found, ['ingress-tls-secret-missing Ingress/store']);
});

test('cert-manager: a stuck renewal is a warning, and a failed request of the past is nothing', (t) => {
  const renewing = judge([certificateOf([ready, issuing]), request, order, challenge, issuer()]);
  t.deepEqual(
    [renewing.found, severities(renewing)],
    [['custom-resource-stuck Challenge/shop-tls-1-77-8'], ['warning']],
  );
  const failed = { ...request, status: { conditions: [notReady('Failed', 'order is invalid')] } };
  t.deepEqual(
    judge([certificateOf([ready]), failed, { ...order, status: { state: 'invalid' } }, issuer()]).findings,
    [],
  );
});

const ESO = 'external-secrets.io/v1';
const external = (secretStoreRef = { name: 'vault' }) =>
  custom(ESO, 'ExternalSecret', 'sync', [notReady('SecretSyncedError', 'could not get secret data from provider')], {
    spec: { secretStoreRef, target: { name: 'db' } },
  });

for (const target of [undefined, 'deploy/web']) {
  test(`External Secrets: a waiting pod is followed to the ExternalSecret and its store, from ${target ?? 'a sweep'}`, (t) => {
    const said = event(
      'sync',
      'UpdateFailed',
      'error processing spec.data[0] (key: prod/db), err: Secret does not exist',
      { kind: 'ExternalSecret' },
    );
    const report = judge([needingSecret('db'), external(), said, custom(ESO, 'SecretStore', 'vault', [ready])], {
      target,
    });
    t.deepEqual(report.found, ['custom-resource-failed ExternalSecret/sync']);
    t.regex(words(report), /provider has no secret[^]*prod\/db/);
    const vault = custom(ESO, 'SecretStore', 'vault', [notReady('InvalidProviderConfig', 'unable to log in')]);
    t.deepEqual(judge([needingSecret('db'), external(), vault], { target }).found, [
      'custom-resource-failed SecretStore/vault',
    ]);
  });
}

test('Sealed Secrets: a Secret that was sealed for another cluster', (t) => {
  const sealed = custom('bitnami.com/v1alpha1', 'SealedSecret', 'db', [
    condition('Synced', 'False', '', 'no key could decrypt secret (password)'),
  ]);
  const report = judge([needingSecret('db'), sealed]);
  t.deepEqual([report.found, severities(report)], [['custom-resource-failed SealedSecret/db'], ['error']]);
  t.regex(words(report), /kubeseal/);
});

const application = (status, server = 'https://kubernetes.default.svc') =>
  custom(
    'argoproj.io/v1alpha1',
    'Application',
    'shop',
    {
      ...{ sync: { status: 'Synced' }, health: { status: 'Healthy' } },
      resources: [{ group: 'apps', version: 'v1', kind: 'Deployment', namespace: 'shop', name: 'web' }],
      ...status,
    },
    { spec: { destination: { server } } },
  );

test('Argo CD: a degraded application is followed to its workload, in this cluster only', (t) => {
  const degraded = { health: { status: 'Degraded' } };
  const report = judge([application(degraded), deployment('web', pullFails)]);
  t.deepEqual([report.found, affected(report)], [['workload-image-not-pulled Deployment/web'], ['Application/shop']]);
  t.is(judge([application(degraded, 'https://west.example.com'), deployment('web', pullFails)]).found.length, 2);
});

test('Argo CD: a source that fails is its own fault; being out of sync, or a sync that was made good, is none', (t) => {
  const conditions = [
    { type: 'ComparisonError', message: 'Failed to load target state: apps/shpo: app path does not exist' },
  ];
  const report = judge([application({ conditions }), deployment('web', pullFails)]);
  t.is(report.found.length, 2);
  t.true(report.findings.some(({ summary }) => summary.includes('path does not exist')));
  const operationState = { phase: 'Failed', message: 'one or more objects failed to apply', finishedAt: ago(900) };
  t.deepEqual(judge([application({ operationState, sync: { status: 'OutOfSync' } })]).found, [
    'custom-resource-failed Application/shop',
  ]);
  t.deepEqual(judge([application({ operationState })]).findings, []);
  t.deepEqual(judge([application({ sync: { status: 'OutOfSync' }, health: { status: 'Missing' } })]).findings, []);
});

const sourceRef = { kind: 'GitRepository', name: 'fleet' };
const repository = (status = [ready]) => custom('source.toolkit.fluxcd.io/v1', 'GitRepository', 'fleet', status);
const kustomization = (name, status, spec = {}) =>
  custom('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, [status], { spec: { sourceRef, ...spec } });
const unfetched = repository([notReady('GitOperationFailed', 'unable to clone: authentication required')]);

test('Flux: dependencies and the source are followed, but a failed build is its own fault', (t) => {
  const apps = kustomization('apps', notReady('DependencyNotReady', "dependency 'shop/base' is not ready"), {
    dependsOn: [{ name: 'base' }],
  });
  const report = judge([
    apps,
    kustomization('base', notReady('ArtifactFailed', 'Source artifact not found')),
    unfetched,
  ]);
  t.deepEqual(
    [report.found, affected(report)],
    [['custom-resource-failed GitRepository/fleet'], ['Kustomization/apps', 'Kustomization/base']],
  );
  t.is(judge([kustomization('base', notReady('BuildFailed', 'kustomize build failed')), unfetched]).found.length, 2);
});

test('Flux: a health check, and a Helm upgrade that timed out, are followed to the workload', (t) => {
  const check = notReady(
    'HealthCheckFailed',
    "health check failed after 30s: timeout waiting for: [Deployment/shop/web status: 'InProgress']",
  );
  t.deepEqual(judge([kustomization('apps', check), repository(), deployment('web', pullFails)]).found, [
    'workload-image-not-pulled Deployment/web',
  ]);
  const message = 'Helm upgrade failed for release shop/web: context deadline exceeded';
  const release = custom('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web', [
    condition('Stalled', 'True', 'RetriesExceeded', 'Failed to upgrade after 1 attempt(s)'),
    notReady('UpgradeFailed', message),
    condition('Released', 'False', 'UpgradeFailed', message),
  ]);
  const [web, ...rest] = deployment('web', pullFails);
  web.metadata.labels = { 'helm.toolkit.fluxcd.io/name': 'web', 'helm.toolkit.fluxcd.io/namespace': 'shop' };
  t.deepEqual(judge([release, web, rest]).found, ['workload-image-not-pulled Deployment/web']);
  const [alone] = judge([release]).findings;
  t.regex(alone.summary, /deadline exceeded/);
  t.regex(alone.fixes.at(-1).commands[0].join(' '), /requestedAt=(\S+) reconcile.fluxcd.io\/resetAt=\1$/);
});

test('Argo Rollouts: an aborted rollout is followed to its analysis, and a slow canary is no fault', (t) => {
  const rollout = (status) => custom('argoproj.io/v1alpha1', 'Rollout', 'web', status);
  const aborted = rollout({
    abort: true,
    phase: 'Degraded',
    message: 'RolloutAborted: metric "errors" assessed Failed',
  });
  const analysis = custom('argoproj.io/v1alpha1', 'AnalysisRun', 'web-7d9c-2', { phase: 'Failed' }, ownedBy(aborted));
  t.deepEqual(judge([aborted, analysis]).found, ['custom-resource-failed AnalysisRun/web-7d9c-2']);
  t.regex(judge([aborted]).findings[0].fixes.at(-1).commands[0].join(' '), /--subresource=status .*"abort":false/);
  t.deepEqual(judge([rollout({ phase: 'Healthy' }), analysis]).findings, []);
  const conditions = [
    condition('Available', 'True'),
    condition('Healthy', 'False', 'RolloutHealthy', 'Rollout is not healthy'),
  ];
  t.deepEqual(judge([rollout({ phase: 'Progressing', conditions })]).findings, []);
});

test("KEDA: a misnamed target, and an autoscaler that fails for its ScaledObject's reason", (t) => {
  const scaled = (name, status) =>
    custom('keda.sh/v1alpha1', 'ScaledObject', 'queue', [status], { spec: { scaleTargetRef: { name } } });
  const report = judge([scaled('wroker', notReady('ScaledObjectCheckFailed')), deployment('worker')]);
  t.regex(commands(report)[0], /"\/spec\/scaleTargetRef\/name","value":"worker"/);
  const failing = scaled('worker', notReady('TriggerError', 'Triggers are not working correctly'));
  const autoscaler = named('HorizontalPodAutoscaler', 'keda-hpa-queue', {
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'worker' } },
    status: { conditions: [condition('ScalingActive', 'False', 'FailedGetExternalMetric', 'no value')] },
  });
  Object.assign(autoscaler.metadata, ownedBy(failing));
  t.deepEqual(judge([failing, autoscaler, deployment('worker')]).found, ['custom-resource-failed ScaledObject/queue']);
});

test('Karpenter: a pod with no node is followed to the claim that fails, or to the class of its pool', (t) => {
  const status = {
    phase: 'Pending',
    containerStatuses: [],
    conditions: [condition('PodScheduled', 'False', 'Unschedulable', 'no nodes available to schedule pods')],
  };
  const pending = deployment('web', { state: waiting(), spec: { nodeName: undefined }, status });
  const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' };
  const nodeClass = (state) => custom('karpenter.k8s.aws/v1', 'EC2NodeClass', 'default', [state]);
  const pool = (state) =>
    custom('karpenter.sh/v1', 'NodePool', 'general', [state], { spec: { template: { spec: { nodeClassRef } } } });
  const claim = custom(
    'karpenter.sh/v1',
    'NodeClaim',
    'general-x7k2p',
    [condition('Launched', 'Unknown', 'LaunchFailed', 'not authorized'), condition('Ready', 'Unknown')],
    ownedBy(pool(ready)),
  );
  const nominated = event('web-r1-0', 'Nominated', 'Pod should schedule on: nodeclaim/general-x7k2p', {
    type: 'Normal',
  });
  t.deepEqual(judge([pending, nominated, claim, pool(ready), nodeClass(ready)]).found, [
    'custom-resource-failed NodeClaim/general-x7k2p',
  ]);
  const broken = [
    pool(notReady('UnhealthyDependents', 'NodeClassReady=False')),
    nodeClass(notReady('SubnetsNotFound')),
  ];
  const report = judge([pending, broken]);
  t.deepEqual(
    [report.found, chain(report)],
    [['custom-resource-failed EC2NodeClass/default'], ['Deployment', 'NodePool', 'EC2NodeClass']],
  );
  t.regex(judge([pending, pool(ready), nodeClass(ready)]).found.join(), /^scheduling-[^,]+$/);
});
