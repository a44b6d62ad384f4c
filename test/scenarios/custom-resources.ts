import { isUnschedulable } from '../lab/conditions.ts';
import { app, backend, customResourceDefinition, eventually, ingress, object, service } from '../lab/index.ts';
import type { Scenarios } from '../lab/index.ts';
import { installCertManager } from '../lab/software/cert-manager.ts';

// cert-manager is the real one. The ledgers have no controller: their status is staged.

const CERTS = 'cert-manager.io/v1';
const selfSigned = object(CERTS, 'Issuer', 'internal', { spec: { selfSigned: {} } });
const certificate = (name, issuer, spec = {}) =>
  object(CERTS, 'Certificate', name, {
    spec: { secretName: `${name}-tls`, dnsNames: ['shop.example.com'], issuerRef: { name: issuer }, ...spec },
  });
const mounting = (secretName) => ({
  pod: { volumes: [{ name: 'tls', secret: { secretName } }] },
  container: { volumeMounts: [{ name: 'tls', mountPath: '/tls' }] },
});
const withCertManager = (objects) => async (s) => {
  await installCertManager(s.cluster);
  return objects(s);
};

const BOOKS = 'books.example.com/v1';
const rights = [{ apiGroups: ['books.example.com'], resources: ['*'], verbs: ['get', 'list'] }];

function definition(kind, version = {}) {
  const crd = customResourceDefinition(BOOKS, kind, `${kind.toLowerCase()}s`);
  crd.spec.names.shortNames = [kind.slice(0, 4).toLowerCase()];
  Object.assign(crd.spec.versions[0], version);
  return crd;
}

const define = (s, crd) => s.apply(crd).then(() => eventually(() => s.list(crd.spec.names.plural)));
const column = { additionalPrinterColumns: [{ name: 'Status', type: 'string', jsonPath: '.status.mood' }] };
const notReady = { conditions: [{ type: 'Ready', status: 'False', reason: 'NoLeader' }] };

export default {
  'a pod waits for a Certificate that names no issuer that exists': {
    objects: withCertManager(() => [selfSigned, certificate('web', 'intenral'), app('web', mounting('web-tls'))]),
    settled: async (s) => (await s.event('FailedMount')) && s.shows('certificaterequests/web-1', 'not found'),
    run: 'deploy/web',
    finds: ['custom-resource-reference-missing Certificate/web'],
    says: ['Issuer intenral', 'internal does'],
    works: (s) => s.ready('deploy/web'),
  },

  'an Ingress whose issuer has no CA': {
    objects: withCertManager((s) => [
      object('networking.k8s.io/v1', 'IngressClass', s.namespace, { spec: { controller: 'example.com/edge' } }),
      selfSigned,
      object(CERTS, 'Issuer', 'ca', { spec: { ca: { secretName: 'root-tsl' } } }),
      certificate('root', 'internal', { isCA: true, commonName: 'root' }),
      app('web'),
      service('web'),
      ingress(
        'store',
        {
          ingressClassName: s.namespace,
          defaultBackend: backend('web'),
          tls: [{ hosts: ['shop.example.com'], secretName: 'store-tls' }],
        },
        { annotations: { 'cert-manager.io/issuer': 'ca' } },
      ),
    ]),
    setup: (s) => s.giveAddress('ingress/store'),
    settled: async (s) =>
      (await s.ready('deploy/web')) &&
      (await s.get('secret/root-tls')) &&
      s.shows('certificaterequests/store-tls-1', 'Ready status'),
    finds: ['custom-resource-reference-missing Issuer/ca'],
    says: ['root-tsl', 'root-tls does'],
    check: (t, { report }) => t.true(report.findings[0].affects.some(({ kind }) => kind === 'Ingress')),
    works: (s) => s.get('secret/store-tls'),
  },

  'an issued Certificate, by its short name': {
    objects: withCertManager(() => [selfSigned, certificate('web', 'internal')]),
    settled: (s) => s.shows('certificates/web', 'up to date'),
    run: 'cert/web',
    check: (t, { report }) => t.like(report.path, [{ label: 'Status', status: 'ok' }]),
  },

  'an unknown kind is a symptom of its pod that cannot be scheduled': {
    async setup(s) {
      await define(s, definition('Ledger'));
      await s.apply(object(BOOKS, 'Ledger', 'main', { status: notReady }));
      const { uid } = (await s.get('ledgers/main')).metadata;
      const store = app('store', { pod: { nodeSelector: { disk: 'nvme' } } });
      store.metadata.ownerReferences = [{ apiVersion: BOOKS, kind: 'Ledger', name: 'main', uid, controller: true }];
      await s.apply(store);
    },
    settled: isUnschedulable,
    run: 'ledg/main',
    rights,
    asTenant: true,
    finds: ['scheduling-node-selector-unmatched */*'],
    says: ['NoLeader'],
  },

  'printer columns tell of a failure, and of an object that nothing has touched': {
    async setup(s) {
      await define(s, definition('Journal', column));
      await s.apply(
        object(BOOKS, 'Journal', 'good', { status: { mood: 'Online' } }),
        object(BOOKS, 'Journal', 'bad', { status: { mood: 'Corrupted' } }),
        object(BOOKS, 'Journal', 'new'),
      );
    },
    rights,
    finds: ['custom-resource-failed Journal/bad', 'custom-resource-unattended Journal/new'],
    says: ['Corrupted', 'nothing under Status'],
  },

  'a stuck, a degraded and a warned-of object, beside a paused one': {
    async setup(s) {
      await define(s, definition('Ledger'));
      const conditions = [
        { type: 'Ready', status: 'True' },
        { type: 'Synced', status: 'False', reason: 'UpdateFailed' },
      ];
      await s.apply(
        object(BOOKS, 'Ledger', 'slow', { status: { phase: 'Provisioning' } }),
        object(BOOKS, 'Ledger', 'stale', { status: { conditions } }),
        object(BOOKS, 'Ledger', 'mute', { status: { id: 7 } }),
        object(BOOKS, 'Ledger', 'paused', { spec: { paused: true }, status: notReady }),
      );
      await s.warn('ledgers/mute', 'SyncFailed', 'the quota is used up', { count: 5 });
    },
    rights,
    finds: [
      'custom-resource-stuck Ledger/slow',
      'custom-resource-degraded Ledger/stale',
      'custom-resource-warning Ledger/mute',
    ],
    status: 0,
  },

  'an operator that is scaled to zero': {
    objects: [app('invoice-operator', { replicas: 0 })],
    async setup(s) {
      await define(s, definition('Invoice', column));
      await s.apply(object(BOOKS, 'Invoice', 'first'));
    },
    rights,
    finds: ['custom-controller-down Deployment/invoice-operator'],
    works: async (s) => (await s.get('deploy/invoice-operator')).status.readyReplicas === 1,
    afterFix: (s) => s.setStatus('invoices/first', { mood: 'Online' }),
  },

  'a conversion webhook that is gone': {
    exclusive: true,
    async setup(s) {
      const crd = customResourceDefinition('old.example.com/v1', 'Receipt', 'receipts');
      await define(s, crd);
      await s.apply(object('old.example.com/v1', 'Receipt', 'first'));
      const versions = [...crd.spec.versions, { ...crd.spec.versions[0], name: 'v2', storage: false }];
      const webhook = {
        conversionReviewVersions: ['v1'],
        clientConfig: { service: { namespace: s.namespace, name: 'converter' } },
      };
      await s.patch('customresourcedefinitions/receipts.old.example.com', {
        spec: { versions, conversion: { strategy: 'Webhook', webhook } },
      });
    },
    settled: (s) =>
      s.cluster.api.request('GET', '/apis/old.example.com/v2/receipts?limit=1').then(
        () => false,
        ({ code }) => code !== 404,
      ),
    rights: [{ ...rights[0], apiGroups: ['old.example.com'] }],
    finds: ['conversion-webhook-failed CustomResourceDefinition/receipts.old.example.com'],
    says: ['converter does not exist'],
    async undo(s) {
      const name = 'customresourcedefinitions/receipts.old.example.com';
      await s.patch(name, { spec: { conversion: { strategy: 'None', webhook: null } } });
      await s.delete(name);
    },
  },
} satisfies Scenarios;
