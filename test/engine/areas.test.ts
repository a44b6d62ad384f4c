import test from 'ava';
import { dialFromPod } from '../../src/k8s/probes/network.ts';
import { app, sweep as sweepLogs } from '../checks/calls/objects.ts';
import { ago, diagnose } from '../support/diagnose.ts';
import { clusterDns, deployment, listensOn, service, withEndpoints } from '../support/network.ts';

const hop = ({ path }, label) => path.find((each) => each.label === label);
const node = (name, status, seconds) => ({
  kind: 'Node',
  metadata: { name },
  status: { conditions: [{ type: 'Ready', status, lastTransitionTime: ago(seconds) }] },
});
const web = () => withEndpoints(deployment('web', { replicas: 2 }), service('web'));

test('an area with something in its grace has no tick', (t) => {
  const sweep = (status) => diagnose([node('a', 'True', 900), node('b', status, 5)], { allNamespaces: true });
  t.deepEqual(sweep('False').found, []);
  // A node is marked Unknown only once it has been silent for most of a minute.
  t.deepEqual(sweep('Unknown').found, ['node-not-ready Node/b']);
  t.like(hop(sweep('False'), 'Nodes'), {
    status: 'warning',
    text: '1 of 2 not working yet, but may still be starting',
  });
  t.is(hop(sweep('True'), 'Nodes').status, 'ok');
});

test('Services whose ports were not tested have no tick', (t) => {
  t.is(hop(diagnose(web(), { probes: listensOn(8080) }), 'Services').status, 'ok');
  const silent = { 'pod-proxy': () => ({ outcome: 'no-answer' }) };
  t.like(hop(diagnose(web(), { probes: silent }), 'Services'), { status: 'untested', text: '1 checked in part' });
  t.is(hop(diagnose(web(), { probe: 'off' }), 'Services').text, '1 checked in part, with probes off');
});

test('a port has no tick where one of its pods was not reached', (t) => {
  const probes = { 'pod-proxy': ({ pod }) => ({ outcome: pod === 'web-0' ? 'open' : 'no-answer' }) };
  t.like(hop(diagnose(web(), { target: 'svc/web', probes }), 'Pod port'), {
    status: 'untested',
    text: '8080 open on 1 of 1 pod; no probe reached 1 more',
  });
});

function fromReplicas(nodes, cutOff = '') {
  const objects = [web(), withEndpoints(clusterDns()), deployment('api', { replicas: nodes.length, node: nodes })];
  const dial = ({ pod }) => ({ outcome: pod === cutOff ? 'timed-out' : 'open' });
  const result = diagnose(objects, {
    target: 'svc/web',
    from: 'deploy/api',
    probes: { ...listensOn(8080), [dialFromPod.id]: dial },
  });
  const dialled = result.wants.filter(({ probe }) => probe === dialFromPod).map(({ request }) => request.pod);
  return { ...result, clients: [...new Set(dialled)] };
}

test('--from tries one replica on each node, and says how many', (t) => {
  const result = fromReplicas(['a', 'a', 'b']);
  t.deepEqual([result.clients, result.found], [['api-0', 'api-2'], []]);
  t.like(hop(result, 'From'), { status: 'ok', text: 'tried 2 replicas of api, on 2 of its 2 nodes' });
});

test('--from finds the one node whose replica cannot connect', (t) => {
  const result = fromReplicas(['a', 'b', 'c'], 'api-1');
  t.deepEqual(result.found, ['connection-failed Node/b']);
  t.regex(result.findings[0].summary, /times out from b, while it answers from a and c/);
  t.like(hop(result, 'From'), { status: 'failed' });
});

test('--from stops at five nodes, and names the rest as skipped', (t) => {
  const result = fromReplicas([...'abcdefg']);
  t.is(result.clients.length, 5);
  t.is(hop(result, 'From').status, 'untested');
  t.true(result.skipped.some(({ code, what }) => code === 'limit' && what.endsWith('on 2 more nodes')));
});

test('an empty log earns Calls no tick', (t) => {
  const calls = (logs) => hop(sweepLogs([app('api'), app('mail')], logs), 'Calls');
  t.like(calls({}), { status: 'untested', text: 'not tested: 2 of 2 logged nothing lately' });
  t.like(calls({ api: '"GET /cart HTTP/1.1" 200 5' }), {
    status: 'ok',
    text: '1 checked; 1 more logged nothing lately',
  });
});

test("a named workload's path shows a fault that lies off it", (t) => {
  const marks = (log) =>
    sweepLogs([app('api', { DB_HOST: 'ordrs' })], { api: log }, { target: 'deploy/api' })
      .path.filter(({ status }) => status === 'failed')
      .map(({ label, text }) => `${label}: ${text}`);
  t.deepEqual(marks('ERROR dial tcp: lookup ordrs: no such host'), [
    'Cause: Deployment shop/api: a Ready pod dials a host that leads nowhere',
  ]);
  t.deepEqual(marks('"GET /cart HTTP/1.1" 200 5'), []);
});

test('an area has no tick where an error takes down one of its objects', (t) => {
  const store = {
    kind: 'Ingress',
    metadata: { name: 'store' },
    spec: { defaultBackend: { service: { name: 'web', port: { number: 80 } } } },
    status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } },
  };
  const line = (port) => hop(diagnose([web(), store], { probes: listensOn(port) }), 'Ingresses');
  t.like(line(9000), { status: 'warning', text: '1 of 1 affected by a fault elsewhere' });
  t.not(line(8080).status, 'warning');
});
