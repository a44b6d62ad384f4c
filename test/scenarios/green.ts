import { app, service, type Scenarios } from '../lab/index.ts';

const nodeAt = (s, index) => `node${s.cluster.nodes[index]}`;
const onFirstNode = (s) => ({ pod: { nodeSelector: { 'kubernetes.io/hostname': nodeAt(s, 0) } } });

export default {
  'a client that is cut off on one node of two': {
    needsLab: 'two nodes, and their firewalls',
    objects: (s) => [app('web', onFirstNode(s)), service('web'), app('agent', { kind: 'DaemonSet' })],
    async setup(s) {
      await s.rollout('deploy/web', 'ds/agent');
      const far = (await s.pods('agent')).find(({ spec }) => spec.nodeName === nodeAt(s, 1));
      await s.iptables(`FORWARD -s ${far.status.podIP} -d ${await s.podIP('web')} -j DROP`);
    },
    run: 'tcp web:80 --from ds/agent',
    finds: (s) => [`connection-failed Node/${nodeAt(s, 1)}`],
    check: (t, { report }) => t.regex(report.path[0].text, /^tried 2 replicas of agent, on 2 of its 2 nodes; it fails/),
  },

  'a crash whose cause follows megabytes of log': {
    objects: [
      app('web', {
        run: 'for i in $(seq 250); do printf "%010000d\\n" 0; done; echo FATAL: the ledger is locked; exit 1',
      }),
    ],
    settled: (s) => s.event('Back-off restarting'),
    run: 'pod deploy/web',
    finds: ['workload-crashing Deployment/web'],
    says: ['the ledger is locked'],
  },
} satisfies Scenarios;
