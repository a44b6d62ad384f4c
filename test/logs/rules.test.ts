import test from 'ava';
import { explainingLines, recognise, unfinishedStep } from '../../src/logs/recognise.ts';
import { at, diagnose, evidenceOf, lines, times } from './support.ts';

const refused = 'ERROR dial tcp 192.0.2.7:5432: connect: connection refused';
const retries = times(5, (second) => at(second, refused));
const served = (from: number, count = 30) => times(count, (second) => at(from + second, 'INFO served /cart'));

const cases: [title: string, log: (string | string[])[], ids: string[]][] = [
  ['a later connection ends a failure', [retries, at(5, 'INFO connected to the database')], []],
  ['a connection to another server does not', [retries, at(5, 'INFO connected to redis')], ['log-connection-refused']],
  ['nor does one to another address', [retries, at(5, 'connected to 192.0.2.8:5432')], ['log-connection-refused']],
  ['nor does "not connected"', [retries, at(5, 'still not connected')], ['log-connection-refused']],
  ['a failure that comes back stands', [retries, at(5, 'connected'), at(9, refused)], ['log-connection-refused']],
  ['a failure that stopped long ago is over', [retries, served(60)], []],
  ['one that is due again stands', [at(0, refused), at(60, refused), served(61)], ['log-connection-refused']],
  [
    'a stack trace is not the log going on',
    [refused, times(60, () => '\tat a.b(C.java:1)')],
    ['log-connection-refused'],
  ],
  ['nor is pasted output', [retries, times(40, (pod) => `web-${pod} 1/1 Running`)], ['log-connection-refused']],
  ['nor is a slow exit', [retries, served(5, 3), at(40, 'INFO shutting down')], ['log-connection-refused']],
  ['a panic yields to what it names', ['panic: dial tcp: lookup db: no such host'], ['log-name-not-resolved']],
  ['a wait yields to its cause', [times(3, () => lines('waiting for db', refused))], ['log-connection-refused']],
  ['a wait that ended is no fault', [times(9, (second) => at(second, 'waiting for db')), at(9, 'db is ready')], []],
  ['nor is one that is granted each time', [times(9, () => 'waiting for lock\nlock acquired'), 'waiting for lock'], []],
  [
    'requests in flight at the end are no fault',
    [
      at(0, 'request started request_id=1'),
      at(0, 'request finished request_id=1'),
      at(1, 'request started request_id=2'),
    ],
    [],
  ],
  ['nor are those of a program that logs no ends', [at(0, 'received request Sync'), served(600)], []],
  [
    'a job that never ends is one',
    [at(0, 'job a started'), at(1, 'job a finished'), at(2, 'job b started'), served(600)],
    ['log-request-unfinished'],
  ],
  [
    'denials at start-up end when caches sync',
    ['User "system:kube-scheduler" cannot list resource "pods" in API group ""', 'Caches are synced'],
    [],
  ],
  [
    'a pod that is later placed is no fault',
    ['pod="a/b" 0/1 nodes are available', 'Successfully assigned a/b to n1'],
    [],
  ],
  [
    'another pod being placed does not help',
    ['pod="a/b" 0/1 nodes are available', 'Successfully assigned a/b-2 to n1'],
    ['log-pod-unschedulable'],
  ],
];
for (const [title, log, ids] of cases) {
  test(title, async (t) => t.deepEqual((await diagnose(lines(...log))).ids, ids));
}

test('a failure long before the end, never taken back, is only a warning', async (t) => {
  const { faults } = await diagnose(lines(at(0, 'Failed to pull image "web:9"'), served(3600)));
  t.like(faults, [{ id: 'log-image-not-pulled', severity: 'warning', confidence: 'likely' }]);
});

test('each prefixed pod is judged by its own lines, and replicas share a finding', async (t) => {
  const from = (pod: string, log: string[]) => log.map((line) => `[pod/${pod}/app] ${line}`);
  const { faults } = await diagnose(
    lines(from('a', retries), from('b', retries), from('c', [at(9, 'connected'), ...served(60)])),
  );
  t.is(faults.length, 1);
  t.regex(evidenceOf(faults[0]), /of pod\/b\/app \(5 times since line 6\)[^]*of pod\/a\/app/);
});

test('where nothing is recognised, the most frequent errors are shown', async (t) => {
  const { inconclusive, appendices } = await diagnose(
    lines(
      'level=error msg="odd" password=hunter2',
      times(3, (order) => `E0304 10:00:00.0 1 a.go:1] order ${order} is stale`),
      'INFO errors=0',
    ),
  );
  t.true(inconclusive);
  t.deepEqual(appendices?.[0].lines, [
    'line 4 (3 times since line 2): E0304 10:00:00.0 1 a.go:1] order 2 is stale',
    'line 1: level=error msg="odd" password=***',
  ]);
});

test('a log whose failures all recovered is conclusive', async (t) => {
  const { inconclusive, appendices } = await diagnose(lines(retries, at(5, 'connected')));
  t.false(inconclusive);
  t.regex(appendices?.[0].lines[0] ?? '', /line 6 shows that it recovered/);
});

test('a failure that recovered says nothing of the warnings that a log ends on', async (t) => {
  const warnings = times(3, (second) => at(60 + second, 'WARN the index is frozen'));
  t.true((await diagnose(lines(retries, at(5, 'connected'), warnings))).inconclusive);
});

test('credentials are masked, wherever a long line is cut', async (t) => {
  for (const length of [10, 300, 5000]) {
    const result = await diagnose(
      lines(`password=${'s3cr3t'.repeat(length)} postgres://app:s3cr3t@db:5432 connection refused`),
    );
    t.deepEqual(result.ids, ['log-connection-refused']);
    t.notRegex(JSON.stringify(result), /s3cr3t/);
  }
});

test("a service account's denials are one finding, with commands only for harmless rights", async (t) => {
  const denied = (verb, resource) =>
    `User "system:serviceaccount:shop:sync" cannot ${verb} resource "${resource}" in API group "" in the namespace "shop"`;
  const [reading] = (await diagnose(lines(denied('list', 'pods'), denied('watch', 'pods')))).faults;
  t.deepEqual(
    reading.fixes[0].commands.map((command) => command.join(' ')),
    [
      'kubectl -n shop create role sync-read-pods --verb=get,list,watch --resource=pods',
      'kubectl -n shop create rolebinding sync-read-pods --role=sync-read-pods --serviceaccount=shop:sync',
    ],
  );
  t.deepEqual((await diagnose(lines(denied('list', 'secrets')))).faults[0].fixes[0].commands, []);
});

test('recognise gives the names, the count and the line', (t) => {
  t.like(recognise(retries), [
    {
      signature: { id: 'log-connection-refused' },
      summary: 'Connections to 192.0.2.7:5432 are refused',
      line: retries[4],
      count: 5,
      names: { host: '192.0.2.7', port: '5432' },
    },
  ]);
  t.deepEqual(recognise([...retries, 'connected']), []);
});

test('explainingLines picks the cause and leaves out the frames', (t) => {
  const python = [
    'booting',
    'Traceback (most recent call last):',
    '  File "a.py", line 1',
    '    raise ValueError(x)',
    'ValueError: bad rate',
  ];
  t.deepEqual(explainingLines(python, 3), ['ValueError: bad rate']);
  const go = [
    'ERROR slow',
    'panic: nil map',
    '',
    'goroutine 1 [running]:',
    'main.handleError(0x1)',
    '\t/src/error.go:9 +0x1',
  ];
  t.deepEqual(explainingLines(go, 1), ['panic: nil map']);
  t.deepEqual(explainingLines(['a', 'b', 'c'], 2), ['b', 'c']);
});

test('unfinishedStep names the last task, and nothing once it has a result', (t) => {
  const task = 'TASK [db : Restore] ***';
  t.deepEqual(unfinishedStep([task]), { name: 'Restore', line: task });
  t.is(unfinishedStep([task, 'ok: [a]']), undefined);
});
