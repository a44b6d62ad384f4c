import test from 'ava';
import { stringify } from 'yaml';
import { workload } from '../../checks/cluster/objects.ts';
import { ago } from '../../support/diagnose.ts';
import { clock, examine, MANIFESTS, served } from './support.ts';

const policy = (spec) =>
  `---\n${stringify({ apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata: { name: `p${JSON.stringify(spec).length}` }, spec: { podSelector: {}, ...spec } })}`;
const admitting = (...ports) => policy({ ingress: [{ ports: ports.map((port) => ({ port })) }] });
const egress = (...ports) => policy({ egress: [{ ports }] });
const toWeb = (port) =>
  policy({ egress: [{ to: [{ podSelector: { matchLabels: { app: 'web' } } }], ports: [{ port }] }] });
const [PORT, DNS] = ['network-policy-port-unmatched', 'network-policy-dns-tcp-only'];

const policies = {
  "the Service's port": [admitting(80), PORT],
  "the Service's port, on the way out": [toWeb(80), PORT],
  'a port name that no container has': [admitting('web'), PORT],
  'DNS without a protocol': [egress({ port: 53 }), DNS],
  "the pod's port": [admitting(8080) + toWeb('http')],
  'both ports': [admitting(80, 8080)],
  "the Service's port, where another policy has the pod's": [admitting(80) + admitting('http')],
  'an unused name beside the right one': [admitting('http', 'metrics')],
  'a port that nothing mentions': [admitting(9090)],
  'DNS over both protocols': [egress({ port: 53 }, { port: 53, protocol: 'UDP' })],
  'DNS over TCP, where another policy has UDP': [egress({ port: 53 }) + egress({ port: 53, protocol: 'UDP' })],
};
for (const [what, [written, ...ids]] of Object.entries(policies)) {
  test(`a policy with ${what}: ${ids.join() || 'no fault'}`, async (t) => {
    t.deepEqual(
      (await examine(MANIFESTS + written)).findings.map(({ id }) => id),
      ids,
    );
  });
}

test('a headless Service may name a port that its pods do not declare', async (t) => {
  const other = MANIFESTS.replace('targetPort: http', 'targetPort: 7946');
  t.deepEqual((await examine(other)).found, ['service-target-port-undeclared Service/web']);
  t.deepEqual((await examine(`${other}  clusterIP: None\n`)).found, []);
});

const alone = (object) => examine(stringify(served(object)[0]) + clock);

test('a failed Job speaks without its pods', async (t) => {
  const job = (type) => ({
    kind: 'Job',
    metadata: { name: 'load' },
    spec: { activeDeadlineSeconds: 90, template: { spec: { containers: [{ name: 'main' }] } } },
    status: {
      failed: 1,
      conditions: [{ type, status: 'True', reason: 'DeadlineExceeded', lastTransitionTime: ago(60) }],
    },
  });
  t.regex((await alone(job('Failed'))).findings[0].summary, /ran out of its 90s/);
  t.like(await alone(job('Complete')), { status: 0 });
});

test('a Deployment speaks without its pods', async (t) => {
  const web = (ready) => workload('web', { ready });
  t.deepEqual((await alone(web(0))).found, ['workload-incomplete Deployment/web']);
  t.deepEqual((await alone(web(1))).found, []);
});
