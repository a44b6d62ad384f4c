import test from 'ava';
import { at, diagnose, evidenceOf, lines, times } from './support.ts';

const tiller = lines(
  'ops@bastion:~$ kubectl logs -n portal -f catalog-0',
  at(0, 'Request received [ListCharts]'),
  at(1, 'Handled request [ListCharts]'),
  at(2, 'Request received [GetStatus]'),
  '/ # nc -vz tiller-deploy.tools.svc 44134',
  'tiller-deploy.tools.svc (192.0.2.8:44134) open',
  times(4, (minute) => `E0304 08:0${minute}:00.000000 1 portforward.go:233] lost connection to pod`),
);

test('lost port-forwards explain a request that is never handled, whatever nc found', async (t) => {
  const { findings } = await diagnose(tiller);
  t.is(findings.length, 1);
  t.like(findings[0], {
    id: 'log-port-forward-lost',
    severity: 'error',
    confidence: 'likely',
    object: { context: '', kind: 'Pod', namespace: 'portal', name: 'catalog-0' },
    summary: 'Port-forwards to tiller were lost 4 times, and the request GetStatus was received and never handled',
    verify: ['kubectl', 'doctor', 'helm', '-n', 'tools'],
  });
  t.regex(evidenceOf(findings[0]), /line 10 \(4 times since line 7\)[^]*tested another path[^]*before this process/);
  t.notRegex(evidenceOf(findings[0]), /ListCharts/);
});

test('port-forwards that the process itself lost are not said to predate it', async (t) => {
  const { findings } = await diagnose(tiller.replaceAll('E0304 08', 'E0304 11'));
  t.notRegex(evidenceOf(findings[0]), /before this process/);
});

test('affinity is judged after the changes are summed', async (t) => {
  const change = (relation, pod, rest, weight) => `[INFO checker] ${relation}{.pod_id = "${pod}"${rest}} ${weight}`;
  const { findings } = await diagnose(
    lines(
      ['early', 'stuck', 'plain', 'drifted'].map((pod) => change('PodAffinityViolated', pod, '', '+1')),
      change('PodOnNode', 'stuck', ', .node_id = ""', '+1'),
      change('PodOnNode', 'drifted', ', .node_id = ""', '+1'),
      change('PodOnNode', 'drifted', ', .node_id = "n2"', '+1'),
      change('PodOnNode', 'drifted', ', .node_id = ""', '-1'),
      change('PodAffinityTermSatisfied', 'plain', ', .terms = []', '+1'),
      change('PodAffinityViolated', 'early', '', '-1'),
    ),
  );
  t.deepEqual(
    findings.map(({ severity, object }) => `${severity} ${object.name}`),
    ['error stuck', 'warning drifted', 'info plain'],
  );
  t.is(findings[0].summary, 'It has unmet pod affinity and no node');
});

const installer = [
  '[WARNING]: Could not match supplied host pattern, ignoring: workers',
  ...['TASK [checks : Helm answers] ***', 'ok: [ctl]', 'TASK [checks : A StorageClass exists] ***', 'ok: [ctl]'],
  ...[
    'TASK [old : Find the old release] ***',
    'fatal: [ctl]: FAILED! => {',
    '"stderr": "dial tcp 192.0.2.3:80: connect: connection refused"}',
    '...ignoring',
  ],
  ...['TASK [store : Shop | Deploy blobs] ***', 'skipping: [ctl]', 'TASK [store : Shop | Deploy blobs] ***'],
];

test('an installer that hangs after prechecks points at storage', async (t) => {
  const { findings } = await diagnose(installer.join('\n'));
  t.deepEqual(
    findings.map(({ summary }) => summary),
    ['The last task, "Deploy blobs", has no result; storage is the likeliest cause'],
  );
  t.regex(evidenceOf(findings[0]), /^line 12: [^]*30 minutes[^]*None of them provisions a volume/);
  t.deepEqual(findings[0].verify, ['kubectl', 'doctor', 'preflight', '--probe', 'deep']);
});

test('so does one whose Helm then timed out', async (t) => {
  const result =
    'fatal: [ctl]: FAILED! => {"stderr": "Error: release blobs failed: timed out waiting for the condition"}';
  const { findings } = await diagnose(lines(installer, result));
  t.deepEqual(
    findings.map(({ summary }) => summary),
    ['Task "Deploy blobs" timed out on 1 host; storage is the likeliest cause'],
  );
});

test('an installer that finished has no fault, though a failure was ignored', async (t) => {
  const result = await diagnose(
    lines(installer, 'changed: [ctl]', 'PLAY RECAP ***', 'ctl : ok=4 unreachable=0 failed=0'),
  );
  t.deepEqual(result.findings, []);
});

test('a failed task is reported by its cause, unless it was rescued', async (t) => {
  const failed = [
    'TASK [Load] ***',
    'fatal: [a]: FAILED! => {"msg": "lookup db: no such host"}',
    'TASK [Tidy] ***',
    'ok: [a]',
  ];
  const { ids, faults } = await diagnose(lines(failed, 'PLAY RECAP ***', 'a : ok=1 unreachable=0 failed=1'));
  t.deepEqual(ids, ['log-name-not-resolved']);
  t.regex(evidenceOf(faults[0]), /TASK \[Load\]/);
  t.deepEqual((await diagnose(lines(failed, 'PLAY RECAP ***', 'a : ok=1 unreachable=0 failed=0'))).ids, []);
});

const controller = (release: string) => [
  at(0, `level=info msg="starting controller manager" release=${release}`),
  at(0, 'level=error msg="probe" error="dial tcp 127.0.0.1:8001: connect: connection refused"'),
  at(3, 'Waited for 2s due to client-side throttling, not priority and fairness'),
  ...times(3, (second) =>
    at(
      20 + second,
      'msg="LoadBalancer type Service for the Kong proxy is not yet provisioned, waiting..." service=edge/gate',
    ),
  ),
];

test("Kong's wait for an address is one fault; the refusal at start-up is none", async (t) => {
  const { ids, faults, findings } = await diagnose(
    lines(controller('2.0.4'), '$ kubectl get svc', 'gate LoadBalancer 192.0.2.5 <pending> 80:30080/TCP 9m'),
  );
  t.deepEqual(ids, ['log-waiting-for-load-balancer']);
  t.like(faults[0], { confidence: 'confirmed', object: { kind: 'Service', namespace: 'edge', name: 'gate' } });
  t.regex(evidenceOf(faults[0]), /2\.0\.4 .*404.*2\.1\.0/);
  t.is(findings[1].id, 'log-client-throttled');
});

test('a later Kong is not said to stall, and an address ends the wait', async (t) => {
  t.notRegex(JSON.stringify((await diagnose(lines(controller('2.1.0')))).findings), /404/);
  t.deepEqual(
    (await diagnose(lines(controller('2.0.4'), 'gate LoadBalancer 192.0.2.5 198.51.100.7 80:30080/TCP'))).ids,
    [],
  );
});

const federation = [
  'Found existing Ingress shop/store in cluster east',
  ...['west', 'north'].flatMap((cluster) => [
    `No existing Ingress shop/store in cluster ${cluster}`,
    'No annotation "example.com/ip-name" exists on ingress "shop/store" in federation and waiting for ingress in cluster east. Not queueing create operation for ingress until annotation exists',
  ]),
];

test('an Ingress that is not propagated and a refused record are two faults', async (t) => {
  const { faults } = await diagnose(
    lines(federation, "Invalid value for 'entity.change.additions[0].name': 'store.example.com'"),
  );
  t.deepEqual(
    faults.map(({ summary }) => summary),
    [
      'It exists only in east; 2 other clusters wait for the annotation example.com/ip-name, which never comes',
      'Cloud DNS refuses the record store.example.com because its name lacks the trailing dot',
    ],
  );
  t.regex(evidenceOf(faults[0]), /missing from north and west/);
});

test('an Ingress that later reached every cluster is no fault', async (t) => {
  const found = ['west', 'north'].map((cluster) => `Found existing Ingress shop/store in cluster ${cluster}`);
  t.deepEqual((await diagnose(lines(federation, found))).ids, []);
});
