import { hasCrashed, webIsReady } from '../lab/conditions.ts';
import { app, busybox, object, service, type Scenarios } from '../lab/index.ts';

const serve = 'exec httpd -f -p 8080 -h /www';
const readinessProbe = { tcpSocket: { port: 8080 }, periodSeconds: 1 };
const isRefused = (s) => s.event('FailedCreate');
const secret = (name, stringData) => object('v1', 'Secret', name, { stringData });
const quota = (hard) => object('v1', 'ResourceQuota', 'team', { spec: { hard } });
const waitFor = (target) => ({
  initContainers: [
    { name: 'wait', image: busybox, command: ['sh', '-c', `until nc ${target} -e true; do sleep 1; done`] },
  ],
});
const isWaiting = (s) => s.shows('pods', '"initContainerStatuses":.{0,40}"running"');

export default {
  'a CronJob whose failed Job is gone': {
    objects() {
      const template = {
        spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'lab.test/busybox:1' }] },
      };
      const status = { lastScheduleTime: new Date().toISOString(), lastSuccessfulTime: '2020-01-01T00:00:00Z' };
      return [
        object('batch/v1', 'CronJob', 'report', {
          spec: { schedule: '0 0 29 2 *', jobTemplate: { spec: { template } } },
          status,
        }),
      ];
    },
    finds: ['workload-run-failed CronJob/report'],
    status: 0,
  },

  'replicas that crash at the start': {
    objects: [
      app('web', { replicas: 2, run: "echo starting; echo 'fatal: DATABASE_URL is not set' >&2; exit 1" }),
      service('web'),
    ],
    settled: hasCrashed,
    finds: ['workload-crashing Deployment/web'],
    says: ['fatal: DATABASE_URL is not set'],
  },
  'a rollout to a tag that does not exist': {
    objects: [app('web')],
    async setup(s) {
      await s.rollout('deploy/web');
      await s.kubectl('set image deploy/web main=lab.test/busybox:7');
    },
    settled: (s) => s.event('not found'),
    run: 'pod deploy/web',
    finds: ['workload-image-not-pulled Deployment/web'],
    says: ['not found', 'image went from lab.test/busybox:1 to lab.test/busybox:7'],
    works: webIsReady,
  },
  'a StatefulSet whose new revision has no such command': {
    objects: [app('db', { kind: 'StatefulSet' })],
    async setup(s) {
      await s.rollout('sts/db');
      await s.patch('sts/db', { spec: app('db', { kind: 'StatefulSet', container: { command: ['serve'] } }).spec });
    },
    settled: hasCrashed,
    finds: ['workload-cannot-start StatefulSet/db'],
    says: ['no program "serve"', 'rollout undo'],
    works: (s) => s.ready('sts/db'),
  },
  'a StatefulSet that was fixed, and still waits for its broken pod': {
    objects: [app('db', { kind: 'StatefulSet', image: 'lab.test/busybox:7', run: serve })],
    async setup(s) {
      await s.kubectl('wait --for=create pod/db-0');
      await s.kubectl(`set image sts/db main=${busybox}`);
    },
    settled: (s) => s.shows('sts/db', '"observedGeneration":2'),
    finds: ['workload-stuck-on-old-revision StatefulSet/db'],
    works: (s) => s.ready('sts/db'),
  },
  'too little memory': {
    objects: [
      app('web', {
        run: `a=x; for i in $(seq 24); do a=$a$a; done; a=; ${serve}`,
        container: { resources: { limits: { memory: '16Mi' } }, readinessProbe },
      }),
    ],
    settled: hasCrashed,
    finds: ['workload-out-of-memory Deployment/web'],
    says: ['16Mi'],
    works: webIsReady,
  },
  'a memory limit in thousandths of a byte': {
    objects: [app('web', { container: { resources: { limits: { memory: '128m' } } } })],
    settled: (s) => s.shows('pods', 'ContainerCreating'),
    finds: ['workload-memory-unit Deployment/web'],
    says: ['128Mi'],
    works: webIsReady,
  },
  'members that wait for each other by name': {
    objects: [
      app('db', {
        kind: 'StatefulSet',
        spec: { serviceName: 'db' },
        run: `httpd -p 9000; until nc db-0.db 9000 -e true; do sleep 1; done; ${serve}`,
        container: { readinessProbe },
      }),
      service('db', { clusterIP: 'None', ports: [{ port: 8080 }] }),
    ],
    settled: async (s) => (await s.kubectl('logs db-0')).includes('bad address'),
    finds: ['workload-peers-unpublished Service/db'],
    works: (s) => s.ready('sts/db'),
  },
  'a probe that runs curl in an image without it': {
    objects: [
      app('web', {
        container: {
          readinessProbe: { exec: { command: ['curl', '-f', 'http://localhost:8080/'] }, periodSeconds: 1 },
        },
      }),
    ],
    settled: (s) => s.event('executable file not found'),
    finds: ['workload-probe-wrong Deployment/web'],
    works: webIsReady,
  },
  'a read-only root file system': {
    objects: [
      app('web', {
        run: `echo $$ >/tmp/web.pid && ${serve}`,
        container: { securityContext: { readOnlyRootFilesystem: true }, readinessProbe },
      }),
    ],
    settled: hasCrashed,
    finds: ['workload-crashing Deployment/web'],
    says: ['/tmp/web.pid'],
    works: webIsReady,
  },
  'runAsNonRoot with an image that runs as root': {
    objects: [app('web', { pod: { securityContext: { runAsNonRoot: true } } })],
    settled: (s) => s.shows('pods', 'CreateContainerConfigError'),
    finds: ['workload-cannot-start Deployment/web'],
    works: webIsReady,
  },
  "a Service's variable over the application's own": {
    objects: [
      service('web'),
      app('web', { run: 'exec httpd -f -p ${WEB_PORT:-8080} -h /www', container: { readinessProbe } }),
    ],
    settled: hasCrashed,
    finds: ['workload-variable-injected Deployment/web'],
    says: ['WEB_PORT=tcp://'],
    works: webIsReady,
  },
  'a readiness probe on the wrong path': {
    objects: [
      app('web', { container: { readinessProbe: { httpGet: { path: '/ready', port: 8080 }, periodSeconds: 1 } } }),
      service('web'),
    ],
    settled: (s) => s.event('404'),
    run: 'svc web',
    finds: ['workload-probe-wrong Deployment/web'],
    says: ['readiness', '/ready', '404'],
    works: webIsReady,
  },
  'a readiness probe on the wrong port': {
    objects: [app('web', { container: { readinessProbe: { tcpSocket: { port: 80 }, periodSeconds: 1 } } })],
    settled: async (s) => (await s.event('refused')) && s.shows('pods', '"running"'),
    finds: ['workload-probe-wrong Deployment/web'],
    says: ['port 8080 is open'],
    works: webIsReady,
  },
  'a liveness probe that kills a slow start': {
    objects: [
      app('web', {
        run: `sleep 8; ${serve}`,
        container: {
          livenessProbe: { httpGet: { port: 8080 }, periodSeconds: 1, failureThreshold: 2 },
          readinessProbe: { httpGet: { port: 8080 }, periodSeconds: 1 },
        },
      }),
    ],
    settled: (s) => s.event('failed liveness probe'),
    finds: ['workload-killed-by-probe Deployment/web'],
    says: ['startup probe'],
    works: webIsReady,
  },
  'a renamed key and a misspelt ConfigMap': {
    objects: [
      secret('db', { 'postgres-password': 'never-shown' }),
      object('v1', 'ConfigMap', 'settings', { data: { mode: 'fast' } }),
      app('web', {
        container: {
          env: [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'postgresql-password' } } }],
        },
      }),
      app('api', {
        container: { volumeMounts: [{ name: 'settings', mountPath: '/settings' }] },
        pod: { volumes: [{ name: 'settings', configMap: { name: 'setings' } }] },
      }),
    ],
    settled: async (s) => (await s.shows('pods', 'CreateContainerConfigError')) && s.event('FailedMount'),
    finds: ['workload-config-missing Deployment/api', 'workload-config-missing Deployment/web'],
    check: (t, { stdout }) => t.false(stdout.includes('never-shown')),
    works: (s) => s.ready('deploy/web', 'deploy/api'),
  },
  'an init container that waits for a broken database': {
    objects: [app('db', { image: 'lab.test/absent:1' }), service('db'), app('web', { pod: waitFor('db 80') })],
    settled: async (s) => (await isWaiting(s)) && s.event('not found'),
    run: 'pod deploy/web',
    finds: ['workload-image-not-pulled Deployment/db'],
    check: (t, { report }) => t.true(report.findings[0].affects.some(({ name }) => name === 'web')),
  },
  'an init container that waits for a misspelt Service': {
    objects: [app('ledger'), service('ledger'), app('web', { pod: waitFor('legder 80') })],
    settled: async (s) => (await isWaiting(s)) && s.ready('deploy/ledger'),
    run: 'pod',
    finds: ['workload-dependency-missing Deployment/web'],
    works: webIsReady,
  },
  'a subPath that is no key, and a pod that asks its node for a Service': {
    objects: [
      object('v1', 'ConfigMap', 'site', { data: { 'index.htm': 'hello' } }),
      app('web', {
        container: { volumeMounts: [{ name: 'site', mountPath: '/www/index.html', subPath: 'index.html' }] },
        pod: { volumes: [{ name: 'site', configMap: { name: 'site' } }] },
      }),
      app('db'),
      service('db'),
      app('api', { pod: { dnsPolicy: 'Default', ...waitFor('db 80') } }),
    ],
    async settled(s) {
      const [pod] = await s.pods('api');
      const isReady = (await hasCrashed(s)) && (await s.ready('deploy/db')) && (await isWaiting(s));
      return isReady && JSON.stringify(await s.kubectl(`logs ${pod.metadata.name} -c wait`)).includes('bad address');
    },
    finds: ['workload-subpath-missing Deployment/web', 'workload-without-cluster-dns Deployment/api'],
    works: (s) => s.ready('deploy/web', 'deploy/api'),
  },
  'a failed Job': {
    objects: [app('migrate', { kind: 'Job', run: 'echo "error: no table users"; exit 3', spec: { backoffLimit: 0 } })],
    settled: (s) => s.shows('job/migrate', '"type":"Failed"'),
    finds: ['workload-job-failed Job/migrate'],
    says: ['no table users', 'code 3'],
  },
  'a quota that an init container has no limit for': {
    objects: [quota({ 'limits.memory': '10Gi' })],
    async setup(s) {
      await s.kubectl('wait --for=jsonpath={.status.hard} quota/team');
      await s.apply(
        app('web', {
          container: { resources: { limits: { memory: '64Mi' } } },
          pod: { initContainers: [{ name: 'migrate', image: busybox, command: ['true'] }] },
        }),
      );
    },
    settled: (s) => s.event('must specify'),
    finds: ['workload-quota-needs-limits Deployment/web'],
    says: ['init container migrate', 'limits.memory'],
    works: webIsReady,
  },
  'a full quota': {
    objects: [quota({ pods: '1' })],
    async setup(s) {
      await s.kubectl('wait --for=jsonpath={.status.hard} quota/team');
      await s.apply(app('web', { replicas: 2 }));
    },
    settled: async (s) => (await s.event('exceeded quota')) && s.shows('deploy/web', '"readyReplicas":1'),
    finds: ['workload-quota-exhausted ResourceQuota/team'],
    works: webIsReady,
  },
  'a missing service account, a missing priority class and a limit over the range': {
    objects: [
      object('v1', 'LimitRange', 'sizes', { spec: { limits: [{ type: 'Container', max: { memory: '128Mi' } }] } }),
      app('web', { pod: { serviceAccountName: 'shop' } }),
      app('api', { pod: { priorityClassName: 'urgent' } }),
      app('big', { container: { resources: { limits: { memory: '1Gi' } } } }),
    ],
    settled: async (s) => (await s.event('service account')) && (await s.event('PriorityClass')) && s.event('maximum'),
    finds: [
      'workload-class-missing Deployment/api',
      'workload-outside-limit-range Deployment/big',
      'workload-service-account-missing ServiceAccount/shop',
    ],
    works: (s) => s.ready('deploy/web', 'deploy/api', 'deploy/big'),
  },
  'a quota with no room for a claim': {
    objects: [quota({ persistentvolumeclaims: '0' })],
    async setup(s) {
      await s.kubectl('wait --for=jsonpath={.status.hard} quota/team');
      await s.apply(app('web', { pod: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] } }));
    },
    settled: (s) => s.event('persistentvolumeclaim "data" not found'),
    run: '--grace 0s',
    finds: ['quota-refuses-object ResourceQuota/team'],
    says: ['PersistentVolumeClaim data', '0 of 0'],
  },
  'two containers on one port': {
    objects: [
      app('web', {
        pod: {
          containers: [
            {
              name: 'first',
              image: busybox,
              command: ['sh', '-c', 'exec httpd -f -p 8080'],
              ports: [{ containerPort: 8080 }],
            },
            {
              name: 'second',
              image: busybox,
              command: ['sh', '-c', 'until nc 127.0.0.1 8080 -e true; do sleep 1; done; exec httpd -f -p 8080'],
            },
          ],
        },
      }),
    ],
    settled: hasCrashed,
    finds: ['workload-port-taken Deployment/web'],
    says: ['by container first'],
  },
  'a restricted namespace': {
    async setup(s) {
      await s.kubectl(`label namespace ${s.namespace} pod-security.kubernetes.io/enforce=restricted`);
      await s.apply(app('web'));
    },
    settled: isRefused,
    finds: ['workload-pod-security Deployment/web'],
    works: webIsReady,
  },
  'a readiness gate that nothing sets': {
    objects: [app('web', { pod: { readinessGates: [{ conditionType: 'example.com/registered' }] } })],
    settled: (s) => s.shows('pods', '"ready":true'),
    finds: ['workload-readiness-gate-unmet Deployment/web'],
    works: webIsReady,
  },
  'a paused rollout': {
    objects: [app('web')],
    async setup(s) {
      await s.rollout('deploy/web');
      await s.patch('deploy/web', { spec: { paused: true, template: { metadata: { labels: { release: '2' } } } } });
    },
    settled: (s) => s.shows('deploy/web', '"observedGeneration":2'),
    finds: ['workload-rollout-paused Deployment/web'],
    status: 0,
    works: webIsReady,
  },
  'an autoscaler with a misspelt target, and one whose pods request nothing': {
    objects: [
      app('shop'),
      ...['shop', 'shpo'].map((name) =>
        object('autoscaling/v2', 'HorizontalPodAutoscaler', name, {
          spec: { maxReplicas: 2, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name } },
        }),
      ),
    ],
    finds: ['autoscaler-requests-missing Deployment/shop', 'autoscaler-target-missing HorizontalPodAutoscaler/shpo'],
  },
  'workloads that look odd, and work': {
    objects: [
      app('restarted', {
        run: `[ -e /state/ran ] || { echo >/state/ran; exit 1; }; ${serve}`,
        container: {
          volumeMounts: [{ name: 'state', mountPath: '/state' }],
          envFrom: [{ secretRef: { name: 'extras', optional: true } }],
        },
        pod: {
          imagePullSecrets: [{ name: 'gone' }],
          volumes: [
            { name: 'state', emptyDir: {} },
            { name: 'unmounted', configMap: { name: 'gone' } },
          ],
        },
      }),
      app('retried', {
        kind: 'Job',
        run: '[ -e /state/ran ] || { echo >/state/ran; exit 1; }',
        container: { volumeMounts: [{ name: 'state', mountPath: '/state' }] },
        pod: { restartPolicy: 'OnFailure', volumes: [{ name: 'state', emptyDir: {} }] },
      }),
      app('parked', { replicas: 0, pod: { serviceAccountName: 'gone' } }),
    ],
    settled: async (s) =>
      (await s.ready('deploy/restarted', 'job/retried')) &&
      (await s.pods('restarted'))[0].status.containerStatuses[0].restartCount === 1,
  },
} satisfies Scenarios;
