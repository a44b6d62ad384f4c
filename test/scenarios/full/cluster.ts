import { app, eventually, object, service, type Scenarios } from '../../lab/index.ts';
import { certificateFor } from '../../support/certificate.ts';

const tls = { ports: [{ port: 443, targetPort: 8080 }] };
const doomed = (s) => `${s.namespace}-doomed`;

function webhook({ namespace }) {
  const caBundle = Buffer.from(certificateFor([`guard.${namespace}.svc`]).cert).toString('base64');
  const hook = {
    name: `${namespace}.example.com`,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 5,
    clientConfig: { service: { namespace, name: 'guard' }, caBundle },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    objectSelector: { matchLabels: { app: 'web' } },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
  };
  return object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', namespace, { webhooks: [hook] });
}

export default {
  'a webhook that does not speak TLS': {
    objects: [app('guard'), service('guard', tls)],
    async setup(s) {
      await s.rollout('deploy/guard');
      await s.apply(webhook(s));
      const attempt = () => s.kubectl('run attempt --image=none --labels=app=web --dry-run=server').catch(String);
      await eventually(async () => /HTTP response|TLS handshake/.test(await attempt()));
      await s.apply(app('web'));
    },
    settled: (s) => s.shows('deploy/web', 'failed calling webhook'),
    run: 'pod deploy/web',
    finds: (s) => [`webhook-call-failed ValidatingWebhookConfiguration/${s.namespace}`],
    says: ['does not speak TLS'],
  },
  'an aggregated API that does not speak TLS': {
    exclusive: true,
    objects: [app('metrics'), service('metrics', tls)],
    async setup(s) {
      await s.rollout('deploy/metrics');
      const spec = { group: 'mute.example.com', version: 'v1', groupPriorityMinimum: 100, versionPriority: 100 };
      const backend = { insecureSkipTLSVerify: true, service: { namespace: s.namespace, name: 'metrics' } };
      await s.apply(
        object('apiregistration.k8s.io/v1', 'APIService', 'v1.mute.example.com', { spec: { ...spec, ...backend } }),
      );
    },
    settled: (s) => s.shows('apiservice/v1.mute.example.com', 'FailedDiscoveryCheck'),
    run: 'apiservice/v1.mute.example.com',
    finds: ['apiservice-unavailable APIService/v1.mute.example.com'],
  },
  'a pod that a finalizer holds': {
    objects: [app('web', { kind: 'Pod', metadata: { finalizers: ['example.com/audit'] } })],
    setup: (s) => s.rollout('pod/web').then(() => s.delete('pod/web')),
    settled: (s) => s.shows('pod/web', '"terminated"'),
    run: 'pod web',
    finds: ['deletion-pod-stuck Pod/web'],
    says: ['example.com/audit'],
    status: 0,
  },
  'an install into a namespace that is being deleted': {
    async setup(s) {
      const other = await s.another(doomed(s));
      await other.apply(object('v1', 'ConfigMap', 'held', { metadata: { finalizers: ['example.com/audit'] } }));
      await s.delete(`ns/${doomed(s)}`);
    },
    run: (s) => `preflight -n ${doomed(s)} --can list:pods`,
    finds: (s) => [`preflight-namespace Namespace/${doomed(s)}`],
  },
  'an install that needs more than there is': {
    exclusive: 'first',
    run: 'preflight --cpu 900 --ingress-class absent --load-balancer --can list:pods',
    finds: [
      'preflight-cpu Cluster/*',
      'preflight-ingress-class IngressClass/absent',
      'preflight-load-balancer Cluster/*',
    ],
  },
  'an install where lookups are dropped': {
    exclusive: true,
    setup: (s) => s.iptables('FORWARD -p udp --dport 53 -j DROP'),
    run: 'preflight --probe deep --can list:pods',
    finds: ['preflight-dns */**'],
  },
} satisfies Scenarios;
