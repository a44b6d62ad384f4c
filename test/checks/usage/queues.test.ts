import test from 'ava';
import { crashed, template } from '../workload/objects.ts';
import { app, asked, commands, kubelet, METRIC, samples, server, sweep, words } from './objects.ts';

const annotations = { 'prometheus.io/scrape': 'true', 'prometheus.io/port': '9419' };
const BROKER = server('broker', 5672)
  .flat()
  .map((each) => (each.kind === 'Pod' ? { ...each, metadata: { ...each.metadata, annotations } } : each));
const client = (name, queue, options = {}) =>
  app(name, { BROKER_URL: 'amqp://broker', ...(queue && { QUEUE: queue }) }, options);

function withQueue(
  others,
  { waiting = [900, 930, 960], consumers = [0, 0, 0], delivered = [5, 5, 5], labels = { queue: 'emails' } } = {},
) {
  const all = { queue_messages_ready: waiting, queue_consumers: consumers, queue_messages_delivered_total: delivered };
  const reading = (most) => () => ({
    series: Object.entries(all).map(([name, values]) => ({ name, labels, points: samples(values, 3).slice(0, most) })),
  });
  const probes = {
    ...kubelet({ 'broker-r1-0': { [METRIC.processes]: 1 } }),
    'pod-metrics': reading(1),
    'second-reading': reading(9),
  };
  return sweep([BROKER, others], {}, { probes });
}

test('a queue whose consumer is scaled to zero', (t) => {
  const report = withQueue([
    client('mailer', 'emails', { replicas: 0 }),
    client('invoicer', 'invoices', { replicas: 0 }),
  ]);
  t.deepEqual(report.found, ['usage-queue-unconsumed Deployment/mailer']);
  t.regex(words(report), /queue emails of broker has no consumer: 960 messages wait, and the backlog grows/);
  t.deepEqual(commands(report), ['scale deployment mailer --replicas=1']);
});

test('a broker that counts all queues together has one stopped client', (t) => {
  const report = withQueue([client('shipper', '', { replicas: 0 }), client('web')], { labels: {} });
  t.like(report.findings, [{ object: { name: 'shipper' }, confidence: 'likely' }]);
});

test('a backlog is a symptom of a consumer that crashes', (t) => {
  const report = withQueue(client('mailer', 'emails', { state: crashed() }));
  t.deepEqual(report.found, ['workload-crashing Deployment/mailer']);
  t.regex(words(report), /960 messages wait/);
});

test('a consumer that is connected and takes nothing', (t) => {
  t.regex(
    withQueue(client('mailer', 'emails'), { consumers: [1, 1, 1] }).findings[0].summary,
    /gives its consumers no message/,
  );
});

test('a busy queue, a draining one, a dead-letter queue and one that a CronJob empties are no faults', (t) => {
  const mailer = client('mailer', 'emails');
  const cronJob = {
    kind: 'CronJob',
    metadata: { name: 'digest' },
    spec: {
      schedule: '0 3 1 6 *',
      jobTemplate: { spec: { template: template('digest', { container: { args: ['emails'] } }) } },
    },
  };
  for (const report of [
    withQueue(mailer, { consumers: [2, 2, 2], delivered: [0, 300, 600] }),
    withQueue(mailer, { consumers: [2, 2, 2], waiting: [900, 800, 700] }),
    withQueue(mailer, { labels: { queue: 'emails.dlq' } }),
    withQueue(cronJob),
  ])
    t.deepEqual(report.found, []);
  t.false(asked(withQueue(mailer, { waiting: [3, 4, 2] }), 'second-reading'));
});

const KAFKA = { kafka_consumergroup_lag: [2000, 2080, 2160], kafka_consumergroup_current_offset: [8100, 8100, 8100] };

function withGroup(others, lag = KAFKA.kafka_consumergroup_lag) {
  const series = [
    ...Object.entries({ ...KAFKA, kafka_consumergroup_lag: lag }).map(([name, values]) => ({
      name,
      labels: { topic: 'orders', consumergroup: 'billing' },
      points: samples(values, 3),
    })),
    { name: 'kafka_consumergroup_members', labels: { consumergroup: 'billing' }, points: samples([0, 0, 0], 3) },
  ];
  const probes = {
    ...kubelet({ 'broker-r1-0': { [METRIC.processes]: 1 } }),
    'pod-metrics': () => ({ series }),
    'second-reading': () => ({ series }),
  };
  return sweep([BROKER, others], {}, { probes });
}

test("a consumer group's backlog is on the workload of that group, and not on another of its topic", (t) => {
  const member = (name, group) => app(name, { KAFKA_TOPIC: 'orders', KAFKA_GROUP_ID: group });
  const report = withGroup([member('invoicer', 'billing'), member('auditor', 'audit')]);
  t.deepEqual(report.found, ['usage-queue-unconsumed Deployment/invoicer']);
  t.regex(words(report), /queue orders of consumer group billing has no consumer/);
  t.deepEqual(commands(report), ['rollout restart deployment invoicer']);
});

test('a group whose consumer was retired long ago is a note', (t) => {
  t.like(withGroup([], [9e6, 9e6 + 5, 9e6 + 10]), { found: [], notes: ['usage-queue-unconsumed Deployment/broker'] });
});
