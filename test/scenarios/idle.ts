import { app, client, service, type Scenarios } from '../lab/index.ts';

const job = (name, run) => app(name, { kind: 'Job', run, spec: { backoffLimit: 0 }, pod: { restartPolicy: 'Never' } });

export default {
  'what is parked, vacant or finished, and needed by nothing': {
    objects: [
      app('parked', { replicas: 0 }),
      service('parked'),
      app('db'),
      service('db-replicas', { selector: { app: 'db', role: 'replica' } }),
      job('migrate-1', 'exit 1'),
    ],
    async setup(s) {
      await s.kubectl('wait --for=condition=Failed job/migrate-1 --timeout=120s');
      await s.apply(job('migrate-2', 'true'));
    },
    settled: async (s) => (await s.ready('deploy/db')) && s.shows('job/migrate-2', '"Complete"'),
    notes: ['service-scaled-to-zero Deployment/parked', 'service-selector-matches-nothing Service/db-replicas'],
    asTenant: true,
  },
  'a workload at zero that another is set to call': {
    objects: [
      app('web', { replicas: 0 }),
      service('web'),
      app('cart', { container: { env: [{ name: 'WEB_URL', value: 'http://web' }] } }),
      client(),
    ],
    finds: ['service-scaled-to-zero Deployment/web'],
    says: [/needed by Deployment \S+cart/],
    works: (s) => s.reach('web', 80),
  },
} satisfies Scenarios;
