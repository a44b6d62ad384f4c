import test from 'ava';
import { ago, diagnose } from '../../support/diagnose.ts';
import { addressed, balancer, diagnoseAddress, event, metalLb, node, pool } from './objects.ts';

const aws = node({}, 'aws:///eu-west-1a/i-1');
const notImplemented = ['load-balancer-not-implemented Service/web'];
const syncFailed = (message) =>
  event('SyncLoadBalancerFailed', `Error syncing load balancer: failed to ensure load balancer: ${message}`);

test('a Service with an address is not looked into', (t) => {
  const { found, wants } = diagnoseAddress([addressed('web', '192.0.2.1', {}, { namespace: 'shop' }), syncFailed('x')]);
  t.deepEqual(found, []);
  t.false(wants.some(({ kind }) => kind?.kind === 'Infrastructure'));
});

test('on bare metal nothing implements the type', (t) => {
  const { found, finding, text, commands } = diagnoseAddress([balancer(), node()]);
  t.deepEqual(found, notImplemented);
  t.is(finding.confidence, 'confirmed');
  t.regex(text, /30080.*MetalLB/);
  t.deepEqual(commands, ['patch service web --type=merge -p {"spec":{"type":"NodePort"}}']);
});

for (const [platform, sign, advice] of [
  ['kind', node({}, 'kind://docker/kind/node1'), /cloud-provider-kind/],
  ['minikube', node({ labels: { 'minikube.k8s.io/name': 'dev' } }), /minikube tunnel/],
  ['MicroK8s', node({ labels: { 'microk8s.io/cluster': 'true' } }), /microk8s enable/],
  ['OpenShift', node({ labels: { 'node.openshift.io/os_id': 'rhcos' } }), /MetalLB Operator/],
  ['k3s', node({ annotations: { 'k3s.io/node-args': '["--disable","servicelb"]' } }, 'k3s://node1'), /ServiceLB/],
]) {
  test(`the advice fits ${platform}`, (t) => {
    const { found, text } = diagnoseAddress([balancer(), sign]);
    t.deepEqual(found, notImplemented);
    t.regex(text, advice);
  });
}

test('a platform with load balancers of its own is not said to lack them', (t) => {
  const onOpenShift = {
    kind: 'Infrastructure',
    metadata: { name: 'cluster' },
    status: { platformStatus: { type: 'Azure' } },
  };
  for (const [sign, advice] of [
    [aws, /cloud controller of AWS/],
    [[node(), onOpenShift], /cloud controller of Azure/],
    [node({ name: 'docker-desktop' }), /localhost/],
  ]) {
    const { found, text } = diagnoseAddress([balancer(), sign]);
    t.deepEqual(found, ['load-balancer-pending Service/web']);
    t.regex(text, advice);
  }
});

test('it is only likely where another Service has an address, or the cluster is hidden', (t) => {
  t.is(diagnoseAddress([balancer(), node(), addressed('old', '192.0.2.1')]).finding.confidence, 'likely');
  const forbidden = (_kind, { namespace }) => namespace !== 'shop';
  const { found, finding } = diagnoseAddress([balancer(), node()], { forbidden });
  t.deepEqual([found, finding.confidence], [notImplemented, 'likely']);
});

test('it is a note for five minutes, counted from a change of type', (t) => {
  t.deepEqual(diagnoseAddress([balancer({}, { creationTimestamp: ago(200) }), node()]).notes, notImplemented);
  const retyped = event('Type', 'ClusterIP -> LoadBalancer', 20, 'Normal');
  t.deepEqual(diagnoseAddress([balancer(), aws, retyped]).found, []);
});

test('in a sweep, Services that nothing implements are one finding', (t) => {
  const newer = balancer({}, { name: 'api', creationTimestamp: ago(400) });
  const { found, finding } = diagnoseAddress([newer, balancer(), node()], { target: undefined });
  t.deepEqual(found, notImplemented);
  t.true(finding.affects.some(({ name }) => name === 'api'));
});

test('externalIPs stand in for the address', (t) => {
  t.deepEqual(diagnoseAddress([balancer({ externalIPs: ['192.0.2.1'] }), node()]).notes, notImplemented);
});

for (const [message, remedy] of [
  ['could not find any suitable subnets for creating the ELB', /kubernetes.io\/role\/elb/],
  ['AccessDenied: User: x is not authorized to perform: ec2:DescribeSubnets', /Allow ec2:DescribeSubnets/],
  ["googleapi: Error 403: Quota 'IN_USE_ADDRESSES' exceeded.", /raise IN_USE_ADDRESSES/],
  ['requested ip "192.0.2.1" is neither static nor assigned to the LB', /regional address/],
  ["does not have authorization to perform action 'Microsoft.Network/x/read' over scope", /Network Contributor/],
  ['no address pools could be found', /kube-system\/kubevip/],
  [
    'unable to resolve at least one subnet. Evaluated 0 subnets: 0 are tagged for other clusters, and 0 have insufficient available IP addresses',
    /role\/elb/,
  ],
  [
    'unable to resolve at least one subnet. Evaluated 2 subnets: 0 are tagged for other clusters, and 2 have insufficient available IP addresses',
    /Free at least 8/,
  ],
  ['unable to resolve at least one subnet (2 match VPC and tags, 2 tagged for other cluster)', /--cluster-name/],
  [
    'WebIdentityErr: x\ncaused by: Post "https://sts.eu-west-1.amazonaws.com/": dial tcp: i/o timeout',
    /endpoint for STS/,
  ],
  [
    'WebIdentityErr: x\ncaused by: AccessDenied: Not authorized to perform sts:AssumeRoleWithWebIdentity',
    /trust policy/,
  ],
  ['failed to refresh cached credentials, User: x is not authorized to perform: sts:AssumeRole', /trust policy/],
  ['failed to refresh cached credentials, api error Throttling: Rate exceeded', /throttles/],
  [
    'api error UnauthorizedOperation: You are not authorized to perform this operation',
    /IAM policy.*policy published for its version/,
  ],
  ['EIP allocations can only be set for internet facing load balancers', /scheme=internet-facing/],
  ['count of EIP allocations (1) and subnets (3) must match', /one unused Elastic IP/],
  ['Must have same number of EIP AllocationIDs (1) and SubnetIDs (3)', /one unused Elastic IP/],
  ['Protocol UDP not supported by LoadBalancer', /type=nlb/],
  ['requested ip "web-address" is neither static nor assigned to the LB', /the address itself/],
  ['requested IP "192.0.2.1" belongs to the Standard network tier; expected Premium', /network-tier/],
  ['Network tier mismatch for resource Static IP (web), desired: Premium, received: Standard', /network-tier/],
  [
    'Constraint constraints/compute.restrictLoadBalancerCreationForTypes violated for p. Rule r of type EXTERNAL_NETWORK_TCP_UDP is not allowed',
    /make it internal/,
  ],
  [
    'Constraint constraints/compute.restrictLoadBalancerCreationForTypes violated for p. Rule r of type INTERNAL_TCP_UDP is not allowed',
    /exception to [\w./]+"/,
  ],
  ['googleapi: Error 409: IP_IN_USE_BY_ANOTHER_RESOURCE', /address is in use/],
  [
    "has permission to perform action 'Microsoft.Compute/x/write'; however, it does not have permission to perform action(s) 'Microsoft.Network/x/join/action'",
    /to do Microsoft.Network\/x\/join.*Network Contributor/,
  ],
  [
    "does not have authorization to perform action 'Microsoft.Compute/x/read' over scope",
    /a role that allows Microsoft.Compute/,
  ],
  ['Failed to refresh the Token for request to x: AADSTS7000222: expired', /update-credentials/],
  ['Code="PublicIPCountLimitReached"', /higher quota/],
  ['Code="LoadBalancerRuleCountLimitReachedForNic"', /Delete Services/],
  ['Failed to allocate IP for "shop/web": unknown pool "edge"', /IPAddressPool edge/],
  ['Failed to allocate IP for "shop/web": no available IPs in pool "edge"', /MetalLB has no free/],
  ['Failed to allocate IP for "shop/web": port TCP/80 is already in use on "192.0.2.1"', /address is in use/],
  ['no addresses available in [shop] range [192.0.2.1-192.0.2.2]', /Widen the range/],
  ['LoadBalancers with multiple protocols are not supported.', /one Service for each protocol/],
  ['the moon is in the way', /reports \\"the moon is in the way\\"/],
]) {
  test(`the provider says: ${message}`, (t) => {
    const { found, text } = diagnoseAddress([balancer(), aws, syncFailed(message)]);
    t.deepEqual(found, ['load-balancer-provider-error Service/web']);
    t.regex(text, remedy);
  });
}

for (const message of [
  'Only TCP LoadBalancer is supported for openstack load balancers',
  'Code=UnauthorizedOperation, Message=no',
  'unsupported network tier: "Gold"',
  'Failed to refresh the Token for request to x: Identity not found',
  'AADSTS90002: Tenant not found',
  'Code="PublicIPAddressInUseCannotUpdate"',
  'no available IPs in subnet a',
]) {
  test(`an error that only resembles a known one is quoted: ${message}`, (t) => {
    t.regex(diagnoseAddress([balancer(), aws, syncFailed(message)]).finding.summary, /the provider reports "/);
  });
}

test('Services that get the same error are one finding', (t) => {
  const api = (message) => [
    balancer({}, { name: 'api' }),
    { ...syncFailed(message), metadata: { name: 'api.1' }, involvedObject: { kind: 'Service', name: 'api' } },
  ];
  const judge = (message) =>
    diagnoseAddress([balancer(), aws, syncFailed('no subnet'), api(message)], { target: undefined }).found;
  t.deepEqual(judge('no subnet'), ['load-balancer-provider-error Service/api']);
  t.is(judge('no certificate').length, 2);
});

test('an error stands while it is retried, and is past after a success', (t) => {
  const after = (reason) => diagnoseAddress([balancer(), aws, syncFailed('x'), event(reason, '', 5, 'Normal')]).found;
  t.deepEqual(after('EnsuringLoadBalancer'), ['load-balancer-provider-error Service/web']);
  t.deepEqual(after('EnsuredLoadBalancer'), ['load-balancer-pending Service/web']);
});

test("Cilium's condition is its error", (t) => {
  const conditions = [
    { type: 'cilium.io/IPAMRequestSatisfied', status: 'False', reason: 'out_of_ips', message: 'full' },
  ];
  t.regex(diagnoseAddress([balancer({}, {}, { conditions }), node()]).finding.summary, /Cilium's pools have no free/);
});

test('a misspelt class is changed by way of NodePort, keeping source ranges', (t) => {
  const service = balancer({ loadBalancerClass: 'example.com/egde', loadBalancerSourceRanges: ['192.0.2.0/24'] });
  const { found, commands } = diagnoseAddress([service, node(), metalLb({ args: ['--lb-class=example.com/edge'] })]);
  t.deepEqual(found, ['load-balancer-class-unclaimed Service/web']);
  t.regex(commands[0], /"NodePort","loadBalancerSourceRanges":null/);
  t.regex(commands[1], /"loadBalancerClass":"example.com\/edge","loadBalancerSourceRanges":\["192.0.2.0\/24"\]/);
});

test('a MetalLB with a class leaves a Service without one', (t) => {
  const { found } = diagnoseAddress([balancer(), node(), metalLb({ args: ['--lb-class', 'example.com/edge'] })]);
  t.deepEqual(found, ['load-balancer-class-unclaimed Service/web']);
});

test('a class that gave another Service an address is claimed', (t) => {
  const spec = { loadBalancerClass: 'example.com/edge' };
  const { found } = diagnoseAddress([balancer(spec), node(), addressed('old', '192.0.2.1', spec)]);
  t.deepEqual(found, ['load-balancer-pending Service/web']);
});

test("AWS's annotation asks for a controller that is absent", (t) => {
  const annotations = { 'service.beta.kubernetes.io/aws-load-balancer-type': 'external' };
  const { found, text } = diagnoseAddress([balancer({}, { annotations }), aws]);
  t.deepEqual(found, ['load-balancer-class-unclaimed Service/web']);
  t.regex(text, /Install the AWS Load Balancer Controller/);
});

test('a controller that is scaled to zero is started again', (t) => {
  const { found, commands } = diagnoseAddress([
    balancer(),
    node(),
    metalLb({ replicas: 0 }),
    pool('a', ['192.0.2.0/30']),
  ]);
  t.deepEqual(found, ['load-balancer-controller-down Deployment/controller']);
  t.deepEqual(commands, ['scale deployment controller --replicas=1']);
});

function gateway(container) {
  const metadata = { name: 'gateway', labels: { app: 'gateway' } };
  return {
    kind: 'Pod',
    metadata,
    spec: { containers: [{ name: 'main', ...container }] },
    status: { phase: 'Running' },
  };
}

test('a Kong that waits is named, with its line and the version that fixes it', (t) => {
  const waitsFor = (name) => ({
    log: () => ({
      lines: [`msg="LoadBalancer type Service for the Kong proxy is not yet provisioned, waiting..." service=${name}`],
    }),
  });
  const objects = (version) => [
    balancer({ selector: { app: 'gateway' } }),
    node(),
    gateway({ image: `kong/kubernetes-ingress-controller:${version}` }),
  ];
  t.regex(
    diagnoseAddress(objects('2.0.6'), { probes: waitsFor('shop/web') }).text,
    /not yet provisioned.*404.*controller:2\.1\.0/,
  );
  t.notRegex(diagnoseAddress(objects('2.1.1'), { probes: waitsFor('shop/web') }).text, /404/);
  t.notRegex(diagnoseAddress(objects('2.0.6'), { probes: waitsFor('shop/other') }).text, /not yet provisioned/);
});

test('a controller that publishes the address is affected', (t) => {
  const { finding } = diagnoseAddress([
    balancer(),
    node(),
    gateway({ args: ['--publish-service=$(POD_NAMESPACE)/web'] }),
  ]);
  t.true(finding.affects.some(({ name }) => name === 'gateway'));
});

test("on k3s, another Service has the node's port", (t) => {
  const serviceLb = (name, namespace, nodeName) => {
    const labels = {
      'svccontroller.k3s.cattle.io/svcname': name,
      'svccontroller.k3s.cattle.io/svcnamespace': namespace,
    };
    const metadata = { name: `svclb-${name}`, namespace: 'kube-system', labels };
    const spec = { containers: [{ name: 'lb', ports: [{ containerPort: 80, hostPort: 80 }] }] };
    const ownerReferences = [{ kind: 'DaemonSet', name: metadata.name, controller: true }];
    return [
      { kind: 'DaemonSet', metadata, spec: { selector: { matchLabels: labels }, template: { spec } } },
      { kind: 'Pod', metadata: { ...metadata, ownerReferences }, spec: { ...spec, nodeName } },
    ];
  };
  const cluster = [balancer(), node({}, 'k3s://node1'), serviceLb('traefik', 'kube-system', 'node1')];
  const { found, finding } = diagnoseAddress([cluster, serviceLb('web', 'shop', undefined)]);
  t.deepEqual(found, ['load-balancer-host-port-taken Service/web']);
  t.regex(finding.summary, /Service kube-system\/traefik already has port 80\/TCP/);
  t.false(diagnoseAddress([cluster, serviceLb('web', 'shop', 'node2')]).found.includes(found[0]));
});

test("on k3s of any age, ServiceLB's pod that waits for a port which an unseen pod holds is one finding", (t) => {
  const waiting = (namespace, more) => {
    const labels = { 'svccontroller.k3s.cattle.io/svcname': 'web', ...more };
    const spec = { containers: [{ name: 'lb', ports: [{ containerPort: 443, hostPort: 443 }] }] };
    const metadata = { name: 'svclb-web', namespace, ...(more && { labels }) };
    const ownerReferences = [{ kind: 'DaemonSet', name: metadata.name, controller: true }];
    const message = "0/1 nodes are available: 1 node(s) didn't have free ports for the requested pod ports.";
    const conditions = [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message }];
    const template = { metadata: { labels }, spec };
    return [
      {
        kind: 'DaemonSet',
        metadata,
        spec: { selector: { matchLabels: labels }, template },
        status: { desiredNumberScheduled: 1 },
      },
      {
        kind: 'Pod',
        metadata: { ...metadata, labels, ownerReferences },
        spec,
        status: { phase: 'Pending', conditions },
      },
    ];
  };
  const about = (objects) =>
    diagnose([balancer(), objects], { target: 'svc/web', forbidden: ['Node'] }).found.filter(
      (each) => !each.startsWith('service-'),
    );
  t.deepEqual(about(waiting('shop')), ['scheduling-host-port-taken DaemonSet/svclb-web']);
  t.deepEqual(about(waiting('kube-system', { 'svccontroller.k3s.cattle.io/svcnamespace': 'shop' })), [
    'load-balancer-host-port-taken Service/web',
  ]);
  t.deepEqual(about(waiting('elsewhere')), ['load-balancer-not-implemented Service/web']);
});

test('a sweep says so where it leaves out the logs behind many pending Services', (t) => {
  const isTold = (amount) => {
    const all = Array.from({ length: amount }, (_, at) =>
      balancer({ selector: { app: 'web' } }, { name: `web-${at}` }),
    );
    return diagnose([all, node()]).skipped.some(({ what }) => what.startsWith('What waits for'));
  };
  t.deepEqual([isTold(50), isTold(51)], [false, true]);
});
