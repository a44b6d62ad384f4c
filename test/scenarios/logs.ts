import { app, eventually, type Scenarios } from '../lab/index.ts';

const ticking = (script: string) => `while true; do ${script}; sleep 1; done`;
const logged = (target: string, pattern: RegExp) => async (s) => pattern.test(await s.kubectl(['logs', target]));
const scratch = {
  container: { volumeMounts: [{ name: 'scratch', mountPath: '/scratch' }] },
  pod: { volumes: [{ name: 'scratch', emptyDir: {} }] },
};
/** Fails on its first run, and on its second runs `then`. */
const failsOnce = (then: string) =>
  `[ -e /scratch/ran ] || { touch /scratch/ran; echo "QUEUE_URL is not set"; exit 1; }; ${then}`;
const restarted = async (s) =>
  (await s.pods('worker'))[0]?.status.containerStatuses?.some(
    (status) => status.restartCount > 0 && status.state.running,
  );

export default {
  'replicas that dial a name which does not exist': {
    objects: [app('web', { replicas: 2, run: ticking('nc ledger 80') })],
    settled: logged('deploy/web', /bad address/),
    run: 'logs deploy/web',
    finds: ['log-name-not-resolved Deployment/web'],
    says: ['The name ledger does not resolve'],
  },
  'a whole namespace, a selector, and only the recent past': {
    objects: [
      app('web', { run: ticking('nc ledger 80') }),
      app('worker', { run: 'echo "QUEUE_URL is not set"; exec sleep 1d' }),
    ],
    settled: async (s) => (await logged('deploy/web', /bad address/)(s)) && logged('deploy/worker', /QUEUE/)(s),
    run: 'logs',
    finds: ['log-name-not-resolved Deployment/web', 'log-variable-not-set Deployment/worker'],
    async check(t, _, s) {
      const named = async (args) => (await s.doctor(args)).report.findings.map(({ object }) => object.name);
      t.deepEqual(await named('logs -l app=worker -c main'), ['worker']);
      await eventually(async () => (await named('logs -l app=worker --since 1s')).length === 0);
    },
  },
  'a crash that only the previous container logged': {
    objects: [
      app('worker', {
        kind: 'Pod',
        run: failsOnce('exec sleep 1d'),
        pod: scratch.pod,
        container: { ...scratch.container, readinessProbe: { tcpSocket: { port: 1 } } },
      }),
    ],
    settled: restarted,
    run: 'logs pod/worker -c main',
    finds: ['log-variable-not-set Pod/worker'],
    says: ['QUEUE_URL', 'before its restart'],
  },
  'a refusal at start-up that recovered': {
    // The runtime keeps no order between stdout and stderr.
    objects: [app('web', { run: 'wget -q http://127.0.0.1:5432 2>&1; echo connected to the database; exec sleep 1d' })],
    settled: logged('deploy/web', /connected/),
    run: 'logs deploy/web',
  },
  'a pod that has not started has no log to judge': {
    objects: [app('web', { pod: { nodeSelector: { 'example.com/pool': 'none' } } })],
    settled: async (s) => (await s.pods('web')).length > 0,
    run: 'logs deploy/web',
    status: 3,
    check: (t, { report }) => t.regex(report.skipped[0].reason, /no container has started/),
  },
} satisfies Scenarios;
