import test from 'ava';
import { catalog } from '../../../src/app/catalog.ts';
import { policyBetween } from '../../../src/facts/network/policy-between.ts';
import { services } from '../../../src/facts/subjects/services.ts';
import { Pod } from '../../../src/k8s/kinds/index.ts';
import { applied } from '../../support/apply.ts';
import { diagnose } from '../../support/diagnose.ts';
import { deployment, policy } from '../../support/network.ts';
import {
  allowing,
  anp,
  app,
  authorization,
  CASES,
  ccnp,
  cnp,
  halfMeshed,
  istio,
  peers,
  strict,
  tcp,
  toDns,
  world,
} from './policy-cases.ts';

const hopOf = ({ path }, label = 'Policy') => path.find((hop) => hop.label === label);
/** What `policyBetween` says of client and web, asked by a check of its own. */
function between(objects, request) {
  let answer;
  const run = (view) => {
    answer = policyBetween(view, view.get(Pod, 'shop', 'client-0'), view.get(Pod, 'shop', 'web-0'), 8080, request);
    return undefined;
  };
  const asking = { id: 'asking', title: '', explanation: '', subject: services, aspect: 'upkeep', run };
  diagnose(objects, { target: 'svc/web', catalog: { ...catalog, checks: [asking] } });
  return answer;
}
const namingWeb = { env: [{ name: 'WEB_URL', value: 'http://web' }] };

for (const [name, { broken, healthy, world: given, byHand = false }] of Object.entries(CASES)) {
  test(name, (t) => {
    const blamed = `${broken[0].kind}/${broken[0].metadata.name}`;
    const report = tcp(broken, given);
    t.deepEqual(report.found, [`network-policy-blocks-connection ${blamed}`]);
    t.is(hopOf(report).status, 'failed');
    const [{ actions }] = report.faults;
    t.is(actions.length === 0, byHand);
    if (!byHand) {
      t.is(report.findings[0].fixes[0].risk, 'disruptive');
      t.like(hopOf(tcp(applied(broken, actions), given)), { status: 'ok' });
    }
    const fine = tcp(healthy, given);
    t.deepEqual([fine.found, hopOf(fine)?.status ?? 'ok'], [[], 'ok']);

    const sweep = (policies, options = {}) => diagnose([...world({ ...given, ...options }), ...policies]).found;
    t.deepEqual(sweep(broken, namingWeb), [`network-policy-blocks-setting ${blamed}`]);
    t.deepEqual([sweep(broken), sweep(healthy, namingWeb)], [[], []]);
  });
}

test('a connection that works overrules the network, and not a proxy', (t) => {
  const { broken } = CASES["a Cilium rule has the Service's port"];
  t.deepEqual(tcp(broken, {}, { outcome: 'open' }).found, []);
  t.is(tcp(broken, {}, { outcome: 'timed-out' }).findings[0].confidence, 'confirmed');
  t.like(tcp([strict], halfMeshed, { outcome: 'open' }).findings, [{ confidence: 'likely' }]);
});

test('a caller that should have a sidecar is to blame, and not the policy', (t) => {
  const objects = [...world({ ...halfMeshed, ...namingWeb }), strict].map((each) =>
    each.kind === 'Namespace' && each.metadata.name === 'shop'
      ? { ...each, metadata: { name: 'shop', labels: { 'istio-injection': 'enabled' } } }
      : each,
  );
  for (const options of [{}, { target: 'svc/web', from: 'deploy/client' }]) {
    const { findings } = diagnose(objects, options);
    t.deepEqual(
      findings.map(({ object }) => object.name),
      ['client'],
    );
    t.regex(findings[0].fixes[0].commands[0].join(' '), /rollout restart/);
  }
});

test('a request is judged by the rules for HTTP, in Istio and in Cilium', (t) => {
  const http = {
    ports: [{ port: '8080' }],
    rules: {
      http: [
        { method: 'GET', path: '/api/.*' },
        { headers: ['X-Key: hunter2'], method: 'PUT' },
      ],
    },
  };
  const guards = [
    [
      istio,
      allowing(
        { to: [{ operation: { methods: ['GET'], paths: ['/api/{**}'] } }] },
        { to: [{ operation: { methods: ['PUT'] } }], when: [{ key: 'request.headers[x-key]', values: ['hunter2'] }] },
      ),
    ],
    [{}, cnp('guard', { endpointSelector: app('web'), ingress: [{ fromEndpoints: [{}], toPorts: [http] }] })],
  ];
  for (const [given, guard] of guards) {
    const ask = (method, path, policies = [guard]) =>
      between([...world(given), peers('default', {}), ...policies], method && { method, path });
    const answers = [ask('GET', '/api/a?b=c'), ask('GET', '/admin?b=c'), ask('PUT', '/'), ask(undefined, undefined)];
    t.deepEqual(
      answers.map(({ hop }) => hop.status),
      ['ok', 'failed', 'untested', 'untested'],
    );
    t.notRegex(JSON.stringify(answers), /hunter2/);
    const fixed = applied([guard], answers[1].fault.fixes[0].actions);
    t.deepEqual(
      [ask('GET', '/admin?b=c', fixed).hop.status, ask('DELETE', '/admin', fixed).hop.status],
      ['ok', 'failed'],
    );
  }
});

test('what cannot be told is neither blamed nor ticked', (t) => {
  const either = (name, action) =>
    anp(name, { priority: 5, subject: { namespaces: {} }, ingress: [{ action, from: [{ namespaces: {} }] }] });
  const reports = [
    tcp([allowing({ to: [{ operation: { paths: ['/api/*'] } }] })], istio),
    tcp([authorization('outside', { action: 'CUSTOM', rules: [{}] })], istio),
    tcp([either('a', 'Deny'), either('b', 'Allow')]),
    tcp(CASES['an admin policy denies before a NetworkPolicy allows'].healthy, {}, { forbidden: ['Namespace'] }),
    tcp([ccnp('hidden', {})], {}, { forbidden: ['CiliumClusterwideNetworkPolicy'] }),
  ];
  for (const report of reports) t.deepEqual([report.found, hopOf(report).status], [[], 'untested']);
});

test('a kind that is not served is not asked for, nor a mesh policy for a pod outside the mesh', (t) => {
  const asked = (policies) => tcp(policies).wants.flatMap(({ kind }) => (kind?.custom ? kind.kind : []));
  t.deepEqual([asked([]), asked([strict])], [[], []]);
});

test("without a client, the mesh's line names the policies that limit who may connect", (t) => {
  const line = (...policies) => hopOf(diagnose([...world(istio), ...policies], { target: 'svc/web' }), 'Mesh')?.text;
  t.regex(line(strict), /who may connect is limited by PeerAuthentication default; add --from/);
  t.regex(line(), /not tested: Istio's own policies/);
  t.is(line(peers('default', { mtls: { mode: 'PERMISSIVE' } })), undefined);
});

test('a port that only another language opens is not closed', (t) => {
  const closed = policy('closed', { podSelector: {}, policyTypes: ['Ingress'] });
  const door = cnp('door', { endpointSelector: app('web'), ingress: [{ fromEntities: ['world'] }] });
  const found = (...more) => diagnose([...world(), closed, ...more], { target: 'svc/web' }).found;
  t.deepEqual([found(), found(door)], [['network-policy-closes-port NetworkPolicy/closed'], []]);
});

const byName = { toFQDNs: [{ matchPattern: '*.example.com' }], toPorts: [{ ports: [{ port: '443' }] }] };
const everyName = { dns: [{ matchPattern: '*' }] };
const out = (...egress) => cnp('out', { endpointSelector: app('client'), egress });

for (const origin of ['cluster', 'manifests']) {
  const sweep = (...policies) => diagnose([...deployment('client'), ...policies], { origin, allNamespaces: true });

  test(`toFQDNs needs a DNS rule, in ${origin}`, (t) => {
    for (const broken of [out(toDns(), byName), out(byName), ccnp('out', out(toDns(), byName).spec)]) {
      const { found, faults } = sweep(broken);
      t.deepEqual(found, [`network-policy-names-unseen ${broken.kind}/out`]);
      t.deepEqual(sweep(...applied([broken], faults[0].actions)).found, []);
    }
    const forOthers = cnp('dns', { endpointSelector: app('web'), egress: [toDns(everyName)] });
    t.is(sweep(out(toDns(), byName), forOthers).found.length, 1);
  });

  test(`a DNS rule must let the name through, and select the DNS pods, in ${origin}`, (t) => {
    const exact = { toFQDNs: [{ matchName: 'pay.example.com' }] };
    const atHome = { ...toDns(everyName), toEndpoints: [{ matchLabels: { 'k8s-app': 'kube-dns' } }] };
    for (const dns of [toDns({ dns: [{ matchPattern: '*.com' }] }), atHome]) {
      const { found, faults } = sweep(out(dns, exact));
      t.deepEqual(found, ['network-policy-names-unseen CiliumNetworkPolicy/out']);
      t.deepEqual(sweep(...applied([out(dns, exact)], faults[0].actions)).found, []);
    }
    t.deepEqual(sweep(out(toDns({ dns: [{ matchPattern: '**.com' }] }), exact)).found, []);
  });

  test(`the DNS rule may be in another policy, or the world may be open anyway, in ${origin}`, (t) => {
    t.deepEqual(sweep(out(byName), ccnp('dns', { endpointSelector: {}, egress: [toDns(everyName)] })).found, []);
    t.deepEqual(sweep(out(toDns(), byName, { toEntities: ['world'] })).found, []);
  });
}

test('where Cilium enforces, an ipBlock matches no pod unless it is told to', (t) => {
  const block = policy('pods', {
    podSelector: app('web'),
    ingress: [{ from: [{ ipBlock: { cidr: '10.2.0.0/16' } }] }],
  });
  const home = { namespace: 'kube-system' };
  const agent = [
    { kind: 'DaemonSet', metadata: { ...home, name: 'cilium', labels: { 'k8s-app': 'cilium' } } },
    cnp('other', { endpointSelector: app('other') }, 'elsewhere'),
  ];
  const config = (data) => ({ kind: 'ConfigMap', metadata: { ...home, name: 'cilium-config' }, data });
  const broken = [block, ...agent, config({ 'enable-policy': 'default' })];
  const report = tcp(broken);
  t.deepEqual(report.found, ['network-policy-blocks-connection NetworkPolicy/pods']);
  t.regex(report.findings[0].evidence[0].text, /an ipBlock matches no pod/);
  t.is(hopOf(tcp(applied(broken, report.faults[0].actions))).status, 'ok');
  t.is(hopOf(tcp([block, ...agent, config({ 'policy-cidr-match-mode': 'pods' })])).status, 'ok');
  t.is(hopOf(tcp([block])).text, 'admitted by NetworkPolicy pods');
  t.regex(hopOf(tcp(broken, {}, { forbidden: ['DaemonSet'] })).text, /^not tested: .*whether Cilium enforces/);
});

test('a principal that no caller can have is named, and one with spiffe:// is corrected', (t) => {
  const admitting = (principal, more = {}) => [
    authorization('web', {
      selector: app('web'),
      rules: [{ from: [{ source: { principals: [principal] } }], ...more }],
    }),
  ];
  const right = 'cluster.local/ns/shop/sa/client';
  const broken = admitting(`spiffe://${right}`);
  const report = tcp(broken, istio);
  t.regex(report.findings[0].evidence[0].text, /matches nobody/);
  t.deepEqual(applied(broken, report.faults[0].actions)[0].spec, admitting(right)[0].spec);
  t.regex(tcp(admitting('cluster.local/ns/*/sa/client'), istio).findings[0].evidence[0].text, /matches nobody/);
  t.notRegex(JSON.stringify(tcp(admitting('spiffe://cluster.local/ns/shop/sa/admin'), istio).findings), /Write it as/);
  t.deepEqual(tcp(admitting(right), istio).found, []);
  t.regex(hopOf(tcp(admitting('corp.example/ns/shop/sa/client'), istio)).text, /depends on the mesh's trust domain$/);
  const onGet = { to: [{ operation: { methods: ['GET'] } }] };
  t.regex(hopOf(tcp(admitting(right, onGet), istio)).text, /depends on the request's method$/);
});
