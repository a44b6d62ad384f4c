import { app, backend, ingress, object, service, type Scenarios } from '../lab/index.ts';

const mode = { name: 'MODE', valueFrom: { configMapKeyRef: { name: 'settings', key: 'MODE' } } };

export default {
  'an untouched cluster': {
    exclusive: 'first',
    settled: (s) => s.in('kube-system').ready('deploy/coredns'),
    run: '-A',
    check(t, { report }) {
      t.deepEqual(report.skipped, []);
      // CoreDNS logs only as it starts, which may be long ago.
      const isQuiet = ({ text }) => text === 'not tested: 1 of 1 logged nothing lately';
      t.deepEqual(new Set(report.path.filter((hop) => !isQuiet(hop)).map(({ status }) => status)), new Set(['ok']));
    },
  },

  'five independent faults, each with symptoms, beside what is well': {
    objects: (s) => [
      object('networking.k8s.io/v1', 'IngressClass', s.namespace, { spec: { controller: 'example.com/edge' } }),
      ingress('store', { ingressClassName: s.namespace, defaultBackend: backend('web') }),
      app('web', { replicas: 2 }),
      service('web', { ports: [{ port: 80, targetPort: 8000 }] }),
      app('cart', { replicas: 2, run: "echo 'fatal: no such table' >&2; exit 1" }),
      object('v1', 'ConfigMap', 'settings', { data: { mode: 'live' } }),
      app('orders', { container: { env: [mode] } }),
      app('search', { pod: { nodeSelector: { disk: 'nvme' } } }),
      app('mail', { image: 'lab.test/mail:1' }),
      app('docs'),
      ...['cart', 'orders', 'search', 'mail', 'docs'].map((name) => service(name)),
    ],
    async setup(s) {
      await s.giveAddress('ingress/store');
      await s.rollout('deploy/web', 'deploy/docs');
    },
    async settled(s) {
      const signs = ['Back-off restarting', "couldn't find key", 'FailedScheduling', 'mail:1.*not found'];
      const seen = await Promise.all(signs.map((sign) => s.event(sign)));
      return (
        seen.every(Boolean) && (await s.shows('pods', 'CreateContainerConfigError')) && s.shows('pods', 'ImagePull')
      );
    },
    asTenant: true,
    finds: [
      'service-target-port-closed Service/web',
      'workload-crashing Deployment/cart',
      'workload-config-missing Deployment/orders',
      'scheduling-* Deployment/search',
      'workload-image-not-pulled Deployment/mail',
    ],
    check(t, { report }) {
      t.is(report.findings.length, 5);
      for (const { affects } of report.findings) t.true(affects.some(({ kind }) => /Service|Ingress/.test(kind)));
    },
  },
} satisfies Scenarios;
