import { app, customResourceDefinition, eventually, object, service, type Scenarios } from '../lab/index.ts';

/** It covers only its stage's namespace, so other scenarios can run beside it. */
function webhook(s, address, kind = 'ValidatingWebhookConfiguration', fields = {}) {
  const hook = {
    name: `${s.namespace}.example.com`,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 1,
    clientConfig: { service: { namespace: s.namespace, ...address } },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': s.namespace } },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
    ...fields,
  };
  return object('admissionregistration.k8s.io/v1', kind, s.namespace, { webhooks: [hook] });
}

/** The API server takes a moment to learn of a webhook. */
async function createOnceRefused(s, ...objects) {
  const attempt = ['run', 'attempt', '--image=lab.test/busybox:1', '--dry-run=server'];
  const isRefused = () =>
    s.kubectl(attempt).then(
      () => false,
      (error) => /failed calling webhook/.test(error.message),
    );
  await eventually(isRefused, { what: 'the webhook to refuse pods' });
  await s.apply(...objects);
}

const isRefused = (s) => s.shows('deploy/web', 'failed calling webhook');
// The stand-in for a webhook has no certificate.
const lacksCa = (s) => [`webhook-ca-unusable ValidatingWebhookConfiguration/${s.namespace}`];
const tls = { ports: [{ port: 443, targetPort: 8080 }] };

const doomed = (s) => `${s.namespace}-doomed`;

export default {
  'a node that does not report': {
    exclusive: true,
    objects: (s) => [
      object('v1', 'Node', s.namespace, {
        status: { conditions: [{ type: 'Ready', status: 'Unknown', message: 'Kubelet stopped posting node status.' }] },
      }),
      app('web', { pod: { nodeName: s.namespace } }),
    ],
    settled: async (s) => (await s.pods('web')).length > 0,
    finds: (s) => [`node-not-ready Node/${s.namespace}`],
  },

  'webhooks that an uninstall left behind': {
    objects: (s) => {
      const gone = { namespace: `${s.namespace}-gone`, name: 'policy' };
      return [webhook(s, gone), webhook(s, gone, 'MutatingWebhookConfiguration')];
    },
    setup: (s) => createOnceRefused(s, app('web')),
    settled: isRefused,
    finds: (s) => [`webhook-backend-missing ValidatingWebhookConfiguration/${s.namespace}`],
    says: ['nor does its namespace'],
    works: (s) => s.ready('deploy/web'),
  },

  'a webhook that refuses its own pods': {
    objects: (s) => [service('web', tls), webhook(s, { name: 'web' })],
    setup: (s) => createOnceRefused(s, app('web')),
    settled: isRefused,
    finds: (s) => [`webhook-blocks-own-pods ValidatingWebhookConfiguration/${s.namespace}`],
    works: (s) => s.ready('deploy/web'),
    remains: lacksCa,
  },

  'a webhook on the wrong port': {
    objects: [app('guard'), service('guard', tls)],
    setup: async (s) => {
      await s.rollout('deploy/guard');
      await s.apply(webhook(s, { name: 'guard', port: 8080 }));
    },
    run: (s) => `validatingwebhookconfiguration/${s.namespace}`,
    finds: (s) => [`webhook-port-wrong ValidatingWebhookConfiguration/${s.namespace}`],
    works: (s) => s.shows(`validatingwebhookconfiguration/${s.namespace}`, '"port":443'),
    remains: lacksCa,
  },

  'a namespace that waits for a finalizer': {
    objects: [customResourceDefinition('toys.example.com/v1', 'Widget', 'widgets')],
    setup: async (s) => {
      const other = await s.another(doomed(s));
      const widget = object('toys.example.com/v1', 'Widget', 'blue', {
        metadata: { finalizers: ['toys.example.com/cleanup'] },
      });
      await eventually(() => other.apply(widget).then(() => true), { what: 'the widget to be accepted' });
      await s.delete(`ns/${doomed(s)}`);
    },
    settled: (s) => s.shows(`ns/${doomed(s)}`, 'toys.example.com/cleanup'),
    run: (s) => `-n ${doomed(s)}`,
    rights: [{ apiGroups: ['toys.example.com'], resources: ['widgets'], verbs: ['list'] }],
    finds: (s) => [`deletion-held-by-finalizer Widget/${doomed(s)}/blue`],
    says: ['toys.example.com/cleanup'],
    check: (t, { report }) => t.like(report.findings[0].fixes, [{ commands: [] }, { risk: 'destructive' }]),
    repair: (s, [{ fixes }]) => s.cluster.kubectl(fixes[1].commands[0].slice(1)),
    works: async (s) => !(await s.get(`ns/${doomed(s)}`)),
  },

  'a namespace that waits for an API that is gone': {
    exclusive: true,
    objects: (s) => [
      object('apiregistration.k8s.io/v1', 'APIService', 'v1.gone.example.com', {
        spec: {
          group: 'gone.example.com',
          version: 'v1',
          groupPriorityMinimum: 100,
          versionPriority: 100,
          insecureSkipTLSVerify: true,
          service: { namespace: s.namespace, name: 'metrics' },
        },
      }),
    ],
    setup: async (s) => {
      await s.another(doomed(s));
      await eventually(() => s.shows('apiservice/v1.gone.example.com', 'ServiceNotFound'), { what: 'the API to fail' });
      await s.delete(`ns/${doomed(s)}`);
    },
    settled: (s) => s.shows(`ns/${doomed(s)}`, 'gone.example.com'),
    run: (s) => `-n ${doomed(s)}`,
    finds: ['apiservice-backend-missing APIService/v1.gone.example.com'],
    works: async (s) => !(await s.get('apiservice/v1.gone.example.com')),
  },
} satisfies Scenarios;
