import test from 'ava';
import { areVariants } from '../../../src/text/index.ts';
import { app, commands, server, sweep } from './objects.ts';

const lookup = (host) => `ERROR dial tcp: lookup ${host} on 10.96.0.10:53: no such host`;

for (const host of ['orders-db-test', 'orders-db2', 'orders-db-ro', 'staging-orders-db']) {
  test(`${host} is no typo for orders-db, and earns no command`, (t) => {
    for (const env of [{}, { DB_URL: `postgres://${host}:5432/orders` }])
      t.deepEqual(commands(sweep([app('api', env), server('orders-db', 5432)], { api: lookup(host) })), []);
  });
}

test('a typo earns a command, which is not safe, since it leads to data', (t) => {
  for (const env of [{}, { DB_HOST: 'ordres-db' }]) {
    const [{ fixes }] = sweep([app('api', env), server('orders-db', 5432)], { api: lookup('ordres-db') }).findings;
    t.like(fixes[0], { risk: 'disruptive' });
    t.is(fixes[0].commands.length, 1);
  }
});

test('names that differ by a stage, a number or a role are variants, and a misspelt stage is none', (t) => {
  const pairs = [
    'db-dev db-prd',
    'shard-a shard-b',
    'api-v1 api-v2',
    'dbtest db',
    'db-stagin db-staging',
    'order-db orders-db',
    'web-svc web',
  ];
  t.deepEqual(
    pairs.filter((pair) => areVariants(...pair.split(' '))),
    pairs.slice(0, 4),
  );
});

test('the shared account "default" gets no command for a right in the whole cluster', (t) => {
  const refusal =
    'ERROR nodes is forbidden: User "system:serviceaccount:shop:default" cannot list resource "nodes" in API group "" at the cluster scope';
  const [{ fixes }] = sweep([app('api')], { api: refusal }).findings;
  t.like(fixes[0], { commands: [], summary: 'Give it a service account of its own, and grant the right to that one' });
});

test("a NetworkPolicy is only the likely cause where a network plugin's own policies cannot be read", (t) => {
  const denial = {
    kind: 'NetworkPolicy',
    metadata: { name: 'closed' },
    spec: { podSelector: { matchLabels: { app: 'db' } }, policyTypes: ['Ingress'] },
  };
  const own = { apiVersion: 'cilium.io/v2', kind: 'CiliumNetworkPolicy', metadata: { name: 'open' }, spec: {} };
  const confidence = (forbidden) =>
    sweep(
      [app('api', { DB_HOST: 'db' }), server('db', 5432), denial, own],
      { api: 'ERROR dial tcp 10.96.0.7:5432: i/o timeout' },
      { forbidden },
    ).findings[0].confidence;
  t.deepEqual([confidence([]), confidence(['CiliumNetworkPolicy'])], ['confirmed', 'likely']);
});

test('a server that probes hang up on is not failing, unless it calls something', (t) => {
  const listening = { container: { ports: [{ containerPort: 8080 }] } };
  const log = { api: 'ERROR read: Connection reset by peer' };
  t.deepEqual(sweep([app('api', {}, listening)], log).found, []);
  t.deepEqual(sweep([app('api', { DB_HOST: 'db' }, listening), server('db', 5432)], log).found, [
    'call-error-repeats Deployment/api',
  ]);
  t.deepEqual(sweep([app('api')], log).found, ['call-error-repeats Deployment/api']);
});
