import test from 'ava';
import { catalog } from '../../src/app/catalog.ts';
import { defineCheck, objectSubject, refOf } from '../../src/engine/index.ts';
import { defineKind } from '../../src/k8s/kinds/define-kind.ts';
import { ago, diagnose } from '../support/diagnose.ts';
import { deployment, service, withEndpoints } from '../support/network.ts';

const Ledger = defineKind()({
  kind: 'Ledger',
  apiVersions: ['books.example.com/v1'],
  plural: 'ledgers',
  namespaced: true,
  keep: { status: true },
});
const ledgers = objectSubject(Ledger, { area: 'Ledgers' });
const ledger = { kind: 'Ledger', metadata: { name: 'main' }, status: { lag: 90 } };

const finds = (id, subject) =>
  defineCheck({
    id,
    subject,
    aspect: 'availability',
    run: (_, item) => ({ object: refOf(item), severity: 'error', summary: id, evidence: [], fixes: [] }),
  });
const throws = (id, subject) => ({ ...finds(id, subject), run: (_, item) => item.no.such.field });
const withChecks = (...checks) => ({
  mayCrash: true,
  catalog: { ...catalog, kinds: [...catalog.kinds, Ledger], subjects: [ledgers], checks },
});

test('a run can add a kind and its checks', (t) => {
  t.like(diagnose([ledger], withChecks(finds('lags', ledgers))).findings, [
    { id: 'lags', object: { apiVersion: 'books.example.com/v1', kind: 'Ledger', name: 'main' } },
  ]);
});

test('a check that throws is skipped alone, also among the checks of one symptom', (t) => {
  const lagging = { of: ledgers, find: (_, item) => [item] };
  for (const subject of [ledgers, lagging]) {
    const { found, skipped } = diagnose([ledger], withChecks(throws('faulty', subject), finds('lags', subject)));
    t.deepEqual(found, ['lags Ledger/main']);
    t.like(skipped, [{ code: 'crashed', what: 'Check faulty' }]);
  }
});

const crashing = {
  containerStatuses: [
    {
      name: 'main',
      restartCount: 5,
      state: { waiting: { reason: 'CrashLoopBackOff' } },
      lastState: { terminated: { exitCode: 137, reason: 'OOMKilled', startedAt: ago(20), finishedAt: ago(19) } },
    },
  ],
};
const container = { resources: { limits: { memory: '64Mi' } } };

test('a chain leads from the route down to the cause', (t) => {
  const spec = { defaultBackend: { service: { name: 'web', port: { number: 80 } } } };
  const objects = withEndpoints(deployment('web', { ready: false, status: crashing, container }), service('web'));
  const { findings } = diagnose([objects, { kind: 'Ingress', metadata: { name: 'store' }, spec }], {
    target: 'svc/web',
  });
  t.deepEqual(
    findings[0].chain.map(({ kind, relation }) => [kind, relation]),
    [
      ['Ingress', 'routes to'],
      ['Service', 'selects'],
      ['Deployment', undefined],
    ],
  );
});

test("an owner of another group is not taken for Kubernetes' own kind of that name", (t) => {
  const [{ spec, status }] = deployment('db');
  const namesake = {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: { name: 'db' },
    spec: { ...spec, replicas: 0 },
    status,
  };
  const pod = deployment('db', { ready: false, status: crashing, container }).at(-1);
  pod.metadata.ownerReferences = [
    { apiVersion: 'apps.kruise.io/v1', kind: 'StatefulSet', name: 'db', controller: true },
  ];
  const [finding] = diagnose([namesake, pod]).findings;
  t.like(finding.object, { apiVersion: 'apps.kruise.io/v1', kind: 'StatefulSet', name: 'db' });
  t.false(finding.fixes.flatMap(({ commands }) => commands.flat()).includes('statefulset'));
});
