import test from 'ava';
import { diagnose, evidenceOf, lines, times } from './support.ts';

const advice = ({ fixes }) =>
  fixes
    .flatMap(({ summary, steps = [], commands }) => [summary, ...steps, ...commands.map((words) => words.join(' '))])
    .join('\n');
const wrapped = (text: string, width: number) => text.match(new RegExp(`.{1,${width}}`, 'g')).join('\n');

async function only(t, ...log) {
  const { faults } = await diagnose(lines(...log));
  t.is(faults.length, 1, JSON.stringify(faults));
  return faults[0];
}

const OWNERSHIP =
  'Error: Unable to continue with install: ConfigMap "prices" in namespace "shop" exists and cannot be imported into the current release: invalid ownership metadata; ' +
  'annotation validation error: missing key "meta.helm.sh/release-name": must be set to "till"; annotation validation error: missing key "meta.helm.sh/release-namespace": must be set to "shop"';

const broken = {
  'on one line': OWNERSHIP,
  'at each colon': OWNERSHIP.replace(/([:;]) /g, '$1\n\n'),
  'by a terminal of 80 columns': wrapped(OWNERSHIP, 80),
  'by a terminal of 97 columns': wrapped(OWNERSHIP, 97),
  'between words': OWNERSHIP.replace(/(.{60,75}) /g, '$1\n'),
};
for (const [how, error] of Object.entries(broken)) {
  test(`an object that Helm may adopt, written ${how}`, async (t) => {
    const fault = await only(t, error);
    t.like(fault, { id: 'log-helm-object-exists', object: { kind: 'ConfigMap', name: 'prices' } });
    t.regex(advice(fault), /kubectl -n shop annotate configmap prices meta.helm.sh\/release-name=till \S+=shop/);
  });
}

test("another release's object is not adopted", async (t) => {
  const fault = await only(
    t,
    OWNERSHIP.replace('must be set to "till"', 'must equal "till": current value is "legacy"'),
  );
  t.regex(fault.summary, /another release \(legacy\)/);
  t.deepEqual(
    fault.fixes.flatMap(({ commands }) => commands),
    [],
  );
});

test('a line after an error stays a line of its own', async (t) => {
  const { ids } = await diagnose(lines('Error: connect ECONNREFUSED 10.0.0.5:5432', 'connected to the database'));
  t.deepEqual(ids, []);
});

test('the end of a long error is quoted', async (t) => {
  const steps = times(40, (step) => `step ${step} failed`).join(': ');
  const fault = await only(
    t,
    `failed to ensure load balancer: (combined from similar events): ${steps}: PublicIPCountLimitReached`,
  );
  t.regex(evidenceOf(fault), /failed to ensure load balancer: step 0.* … .*PublicIPCountLimitReached$/);
  t.regex(fault.summary, /quota of public addresses/);
});

test('the same fault towards three nodes is one finding', async (t) => {
  const scrape = (node) =>
    `scrape failed: Get "https://10.1.0.${node}:10250/metrics": x509: cannot validate certificate for 10.1.0.${node} because it doesn't contain any IP SANs`;
  const fault = await only(t, times(3, scrape));
  t.regex(fault.summary, /kubelet's certificate/);
  t.regex(evidenceOf(fault), /The same goes for 10\.1\.0\.\d and 10\.1\.0\.\d/);
});

test('two servers on different ports stay two findings', async (t) => {
  const { faults } = await diagnose(
    lines(['10.0.0.1:5432', '10.0.0.2:6379'].map((to) => `dial tcp ${to}: connect: connection refused`)),
  );
  t.is(faults.length, 2);
});

const ways = {
  '--force on a Service': [
    'Error: failed to replace object: Service "web" is invalid: spec.clusterIP: Invalid value: "": field is immutable',
    /without --force/,
  ],
  'a new selector, which --force did not cause': [
    'Error: failed to replace object: Deployment.apps "web" is invalid: spec.selector: Invalid value: {}: field is immutable',
    /^Keep the old value of spec.selector\nDelete Deployment web/,
  ],
  "a StatefulSet's claims": [
    'Error: StatefulSet.apps "db" is invalid: spec: Forbidden: updates to statefulset spec for fields other than',
    /--cascade=orphan/,
  ],
  'a removed API in the stored release': [
    'Error: UPGRADE FAILED: unable to build kubernetes objects from current release manifest: no matches for kind "CronJob" in version "batch/v1beta1"',
    /mapkubeapis/,
  ],
  'a removed API in the chart': [
    'Error: unable to build kubernetes objects from release manifest: no matches for kind "CronJob" in version "batch/v1beta1"',
    /^Move to a release/,
  ],
  'a pending first install': [
    'Error: UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress',
    /pending-install.*uninstall/,
  ],
  "tiller's account": [
    'Error: configmaps is forbidden: User "system:serviceaccount:kube-system:default" cannot list resource "configmaps" in API group "" in the namespace "kube-system"',
    /helm init --service-account/,
  ],
  "another program's account": [
    'E1 failed: User "system:serviceaccount:kube-system:default" cannot list resource "pods" in API group "" at the cluster scope',
    /^Grant those rights/,
  ],
};
for (const [what, [error, way]] of Object.entries(ways)) {
  test(`the way out of ${what}`, async (t) => t.regex(advice(await only(t, error as string)), way as RegExp));
}
