import { hasCrashed, webIsReady } from '../../lab/conditions.ts';
import { app, busybox, client, eventually, networkPolicy, object, service, type Scenarios } from '../../lab/index.ts';

const serve = 'exec httpd -f -p 8080 -h /www';
const settings = object('v1', 'ConfigMap', 'settings', { data: { MODE: 'live' } });
const env = (name, value) => [{ name, value }];
const ADMISSION = 'admissionregistration.k8s.io/v1';

export default {
  'a ConfigMap that was deleted under running pods': {
    objects: [settings, app('web', { container: { envFrom: [{ configMapRef: { name: 'settings' } }] } })],
    setup: (s) => s.rollout('deploy/web').then(() => s.delete('configmap/settings')),
    run: 'pod deploy/web',
    finds: ['workload-config-gone */*'],
    says: ['settings'],
    status: 0,
    repair: (s) => s.apply(settings),
    works: (s) => s.get('configmap/settings'),
  },
  'a server that goes to the background': {
    objects: [app('web', { run: 'httpd -p 8080 -h /www' })],
    settled: hasCrashed,
    finds: ['workload-container-finishes Deployment/web'],
  },
  'a database on localhost that runs in another pod': {
    objects: [
      app('db'),
      service('db', { ports: [{ port: 5432, targetPort: 8080 }] }),
      app('web', {
        run: `nc $DB_HOST 5432 -e true 2>/dev/null || { echo "dial tcp $DB_HOST:5432: connect: connection refused"; exit 1; }; ${serve}`,
        container: {
          env: env('DB_HOST', 'localhost'),
          readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 },
        },
      }),
    ],
    settled: async (s) => (await hasCrashed(s)) && s.ready('deploy/db'),
    finds: ['workload-dials-itself Deployment/web'],
    works: webIsReady,
  },
  'a variable that no shell expands': {
    objects: [
      app('web', {
        container: {
          command: ['httpd', '-f', '-p', '$PORT'],
          env: env('PORT', '8080'),
          readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 },
        },
      }),
    ],
    settled: hasCrashed,
    finds: ['workload-variable-unexpanded Deployment/web'],
    works: webIsReady,
  },
  'a pod that writes more than its emptyDir may hold': {
    objects: [
      app('web', {
        kind: 'Pod',
        run: `head -c 4000000 /dev/zero >/scratch/file; ${serve}`,
        container: { volumeMounts: [{ name: 'scratch', mountPath: '/scratch' }] },
        pod: { volumes: [{ name: 'scratch', emptyDir: { sizeLimit: '1Mi' } }] },
      }),
    ],
    // The kubelet measures a volume every minute or two.
    setup: (s) => eventually(() => s.shows('pod/web', 'Evicted'), { seconds: 240 }),
    settled: (s) => s.shows('pod/web', '"phase":"Failed"'),
    finds: ['workload-evicted Pod/web'],
    says: ['sizeLimit of emptyDir scratch'],
  },
  'an init container that waits for nothing that can be seen': {
    objects: [app('web', { pod: { initContainers: [{ name: 'wait', image: busybox, command: ['sleep', '1d'] }] } })],
    settled: (s) => s.shows('pods', '"initContainerStatuses":.{0,40}"running"'),
    finds: ['workload-init-waiting Deployment/web'],
  },
  'a Job whose proxy does not end': {
    objects: [
      app('report', {
        kind: 'Job',
        pod: {
          containers: [
            { name: 'main', image: busybox, command: ['true'] },
            { name: 'cloud-sql-proxy', image: busybox, command: ['sleep', '1d'] },
          ],
        },
      }),
    ],
    settled: async (s) => (await s.shows('pods', '"Completed"')) && s.shows('pods', '"running"'),
    finds: ['workload-job-held-by-sidecar Job/report'],
  },
  'an admission policy that wants a label': {
    objects: ({ namespace }) => [
      object(ADMISSION, 'ValidatingAdmissionPolicy', namespace, {
        spec: {
          matchConstraints: {
            namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
            resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
          },
          validations: [{ expression: "'team' in object.metadata.labels", message: 'every pod needs a team' }],
        },
      }),
      object(ADMISSION, 'ValidatingAdmissionPolicyBinding', namespace, {
        spec: { policyName: namespace, validationActions: ['Deny'] },
      }),
    ],
    async setup(s) {
      const attempt = () => s.kubectl(`run attempt --image=${busybox} --dry-run=server`).catch(String);
      await eventually(async () => /needs a team/.test(await attempt()));
      await s.apply(app('web'));
    },
    settled: (s) => s.shows('deploy/web', 'needs a team'),
    finds: ['workload-pods-denied Deployment/web'],
    says: ['every pod needs a team'],
    repair: (s) => s.patch('deploy/web', { spec: { template: { metadata: { labels: { team: 'shop' } } } } }),
    works: webIsReady,
  },
  'an application that does not pass its own probe': {
    objects: [app('web', { container: { readinessProbe: { exec: { command: ['false'] }, periodSeconds: 1 } } })],
    settled: (s) => s.event('Readiness probe failed'),
    finds: ['workload-probe-failing Deployment/web'],
  },
  'a hook that never lets the container start': {
    objects: [app('web', { container: { lifecycle: { postStart: { exec: { command: ['sleep', '60'] } } } } })],
    settled: (s) => s.event('Started'),
    finds: ['workload-not-ready Deployment/web'],
  },
  'a runtime that the node lacks': {
    objects: (s) => [
      object('node.k8s.io/v1', 'RuntimeClass', s.namespace, { handler: 'absent' }),
      app('web', { pod: { runtimeClassName: s.namespace } }),
    ],
    settled: (s) => s.event('FailedCreatePodSandBox'),
    finds: ['workload-sandbox-failed Deployment/web'],
    says: ['RuntimeClass'],
  },
  'a policy that keeps a container from its Service': {
    objects: [
      app('api'),
      service('api'),
      networkPolicy('api', {
        podSelector: { matchLabels: { app: 'api' } },
        ingress: [{ from: [{ podSelector: { matchLabels: { app: 'client' } } }] }],
      }),
      client(),
      app('web', { run: 'echo "dial tcp api:80: i/o timeout"; exit 1' }),
    ],
    settled: async (s) => (await hasCrashed(s)) && s.ready('deploy/api'),
    run: 'pod deploy/web',
    finds: ['workload-blocked-by-policy NetworkPolicy/api'],
  },
} satisfies Scenarios;
