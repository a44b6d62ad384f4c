import test from 'ava';
import { clusterDns, deployment, patchOf, policy, service } from '../../support/network.ts';
import { marked, sweep } from './objects.ts';

const ambient = { annotations: { 'ambient.istio.io/redirection': 'enabled' } };
const withSidecar = (name, annotations?) => ({ annotations, spec: { containers: [{ name: 'main' }, { name }] } });
const admitting = (port) =>
  policy('web', {
    podSelector: { matchLabels: { app: 'web' } },
    ingress: [{ from: [{ podSelector: { matchLabels: { app: 'client' } } }], ports: [{ port }] }],
  });
const fromClient = { target: 'svc/web', from: 'pod/client-0' };

for (const [name, mesh, tunnel] of [
  ["Istio's ambient mode", ambient, 15008],
  ['Consul', withSidecar('consul-dataplane'), 20000],
  ['Linkerd, for an opaque port', withSidecar('linkerd-proxy', { 'config.linkerd.io/opaque-ports': '8080' }), 4143],
]) {
  test(`in ${name}, a policy must admit port ${tunnel}`, (t) => {
    const objects = [marked('web', mesh), marked('client', mesh), service('web')];
    for (const options of [fromClient, {}]) {
      t.deepEqual(sweep([objects, admitting(tunnel)], options).found, []);
      const { found, findings } = sweep([objects, admitting(8080)], options);
      t.is(found.length, 1);
      t.deepEqual(patchOf(findings[0])[0].value.ports, [{ protocol: 'TCP', port: tunnel }]);
    }
  });
}

test("a client outside the mesh, or an Istio sidecar, uses the application's port", (t) => {
  const sidecar = withSidecar('istio-proxy');
  for (const pods of [
    [marked('web', ambient), deployment('client')],
    [marked('web', sidecar), marked('client', sidecar)],
  ]) {
    for (const options of [fromClient, {}])
      t.deepEqual(sweep([pods, service('web'), admitting(8080)], options).found, []);
  }
});

test('lookups go to the cache on the node, where there is one', (t) => {
  const cache = deployment('cache', {
    namespace: 'kube-system',
    spec: { hostNetwork: true },
    container: { args: ['-localip', '169.254.20.10'] },
  });
  const run = (to, ...others) => {
    const egress = [{ to: [{ podSelector: {} }] }, { to: [to], ports: [{ protocol: 'UDP', port: 53 }] }];
    const limit = policy('client', { podSelector: { matchLabels: { app: 'client' } }, egress });
    return sweep([deployment('web'), deployment('client'), service('web'), clusterDns(), limit, others], fromClient);
  };
  const [toCache, toPods] = [{ ipBlock: { cidr: '169.254.20.10/32' } }, { namespaceSelector: {} }];
  t.deepEqual(run(toCache, cache).found, []);
  t.deepEqual(run(toCache).found, []);
  t.deepEqual(run(toPods).found, []);
  t.deepEqual(patchOf(run(toPods, cache).findings[0])[0].value.to, [toCache]);
});
