import test from 'ava';
import { addressed, balancer, diagnoseAddress, event, metalLb, node, pool } from './objects.ts';

const withMetalLb = (...objects) => diagnoseAddress([node(), metalLb(), objects]);
const annotated = (annotations, spec = {}) => balancer(spec, { annotations });
const main = pool('main', ['192.0.2.1-192.0.2.2']);
const noReason = ['load-balancer-pending Service/web'];

test('a pool with room is no cause', (t) => {
  t.deepEqual(withMetalLb(balancer(), main, addressed('a', '192.0.2.1')).found, noReason);
  t.deepEqual(withMetalLb(balancer({ ipFamilies: ['IPv6'] }), pool('six', ['2001:db8::/64'])).found, noReason);
});

test('there is no pool where MetalLB looks', (t) => {
  const { found, text } = withMetalLb(balancer(), pool('main', ['192.0.2.0/28'], {}, 'default'));
  t.deepEqual(found, ['load-balancer-pool-missing Service/web']);
  t.regex(text, /default\/main again in lb/);
});

test('an old MetalLB has no pool objects, so its event speaks', (t) => {
  const failed = event('AllocationFailed', 'Failed to allocate IP for "shop/web": no available IPs');
  const { found } = diagnoseAddress([balancer(), node(), metalLb({ version: '0.12.1' }), failed]);
  t.deepEqual(found, ['load-balancer-provider-error Service/web']);
});

test("the pool's name is misspelt", (t) => {
  const { found, commands } = withMetalLb(
    annotated({ 'metallb.io/address-pool': 'mian' }),
    main,
    pool('b', ['198.51.100.0/30']),
  );
  t.deepEqual(found, ['load-balancer-pool-missing Service/web']);
  t.deepEqual(commands, ['annotate service web --overwrite metallb.io/address-pool=main']);
});

test('each pool rules the Service out', (t) => {
  const { found, text } = withMetalLb(
    balancer(),
    pool('manual', ['192.0.2.0/30'], { autoAssign: false }),
    pool('theirs', ['192.0.2.4/30'], { serviceAllocation: { namespaces: ['other'] } }),
    pool('six', ['2001:db8::/64']),
  );
  t.deepEqual(found, ['load-balancer-pool-missing Service/web']);
  t.regex(text, /autoAssign off.*no IPv4.*serviceAllocation.*address-pool=manual/);
});

test('the pool is used up, without the addresses that it avoids', (t) => {
  const objects = (avoidBuggyIPs) => [
    balancer(),
    pool('main', ['192.0.2.0/31'], { avoidBuggyIPs }),
    addressed('a', '192.0.2.1'),
  ];
  const { found, text } = withMetalLb(objects(true));
  t.deepEqual(found, ['load-balancer-pool-exhausted IPAddressPool/main']);
  t.regex(text, /other\/a/);
  t.deepEqual(withMetalLb(objects(false)).found, noReason);
});

test('the requested address is outside the pools', (t) => {
  const { found, commands } = withMetalLb(balancer({ loadBalancerIP: '192.0.2.3' }), main);
  t.deepEqual(found, ['load-balancer-address-unavailable Service/web']);
  t.regex(commands[0], /"loadBalancerIP":null/);
});

test('the requested address is taken, unless it is shared', (t) => {
  const sharing = { 'metallb.io/allow-shared-ip': 'edge' };
  const request = { 'metallb.universe.tf/loadBalancerIPs': '192.0.2.1' };
  const holder = (port) => addressed('a', '192.0.2.1', { ports: [{ port }] }, { annotations: sharing });
  t.regex(withMetalLb(annotated(request), main, holder(53)).finding.summary, /taken by Service other\/a$/);
  t.regex(withMetalLb(annotated({ ...request, ...sharing }), main, holder(80)).finding.summary, /also uses 80\/TCP/);
  t.deepEqual(withMetalLb(annotated({ ...request, ...sharing }), main, holder(53)).found, noReason);
});

test('a shared address must suit every Service that has it', (t) => {
  const sharing = (key) => ({ 'metallb.io/allow-shared-ip': key, 'metallb.io/loadBalancerIPs': '192.0.2.1' });
  const holder = (name, port, spec = {}) =>
    addressed(name, '192.0.2.1', { ports: [{ port }], ...spec }, { annotations: sharing('edge') });
  const local = (app) => ({ externalTrafficPolicy: 'Local', selector: { app } });
  const ask = (key, spec, ...holders) => withMetalLb(annotated(sharing(key), spec), main, holders);

  t.regex(ask('edge', {}, holder('a', 80), holder('b', 53)).finding.summary, /other\/a, which also uses 80/);
  t.deepEqual(ask('egde', {}, holder('a', 53)).commands, [
    'annotate service web --overwrite metallb.io/allow-shared-ip=edge',
  ]);
  t.regex(ask('edge', local('web'), holder('a', 53)).commands[0], /"externalTrafficPolicy":"Cluster"/);
  t.regex(ask('edge', local('web'), holder('a', 53, local('dns'))).finding.summary, /the same selector/);
  t.deepEqual(ask('edge', local('web'), holder('a', 53, local('web'))).found, noReason);
});

test('a request that contradicts the rest of the Service', (t) => {
  const request = { 'metallb.io/loadBalancerIPs': '192.0.2.1' };
  const twice = withMetalLb(annotated(request, { loadBalancerIP: '192.0.2.1' }), main);
  t.deepEqual(twice.commands, ['patch service web --type=merge -p {"spec":{"loadBalancerIP":null}}']);
  const naming = (name) => withMetalLb(annotated({ ...request, 'metallb.io/address-pool': name }), main);
  t.deepEqual(naming('b').commands, ['annotate service web --overwrite metallb.io/address-pool=main']);
  t.deepEqual(naming('main').found, noReason);
  t.regex(withMetalLb(annotated(request, { ipFamilies: ['IPv6'] }), main).finding.summary, /ipFamilies/);
});

test('a label opens a pool, but no label is changed for it', (t) => {
  const edge = pool('edge', ['192.0.2.0/30'], {
    serviceAllocation: { serviceSelectors: [{ matchLabels: { tier: 'edge' } }] },
  });
  const labelled = (labels) => withMetalLb(balancer({}, { labels }), edge);
  t.deepEqual(labelled({}).commands, ['label service web --overwrite tier=edge']);
  t.deepEqual(labelled({ tier: 'inner' }).commands, []);
  t.deepEqual(labelled({ tier: 'edge' }).found, noReason);
});
