import test from 'ava';
import { ago, diagnose } from '../../support/diagnose.ts';
import { commands, deployment, event, named, ownedBy, pod, template, words } from './objects.ts';

const cronJob = (spec = {}, status = {}, metadata = {}) => ({
  kind: 'CronJob',
  metadata: { name: 'export', creationTimestamp: ago(40 * 86400), ...metadata },
  spec: { schedule: '*/10 * * * *', jobTemplate: { spec: { template: template('export') } }, ...spec },
  status: { lastScheduleTime: ago(0), ...status },
});

function job(name, started, took?, spec = {}) {
  const ended = took && {
    completionTime: ago(started - took),
    conditions: [{ type: 'Complete', status: 'True', lastTransitionTime: ago(started - took) }],
  };
  const own = {
    kind: 'Job',
    metadata: { name, creationTimestamp: ago(started), ...ownedBy('CronJob', 'export') },
    spec: { selector: { matchLabels: { app: name } }, template: template(name), ...spec },
    status: { startTime: ago(started), ...(ended || { active: 1 }) },
  };
  return took
    ? [own]
    : [own, pod(name, { age: started, metadata: { labels: { app: name }, ...ownedBy('Job', name) } })];
}

const holding = (seconds, spec = {}) =>
  cronJob({ concurrencyPolicy: 'Forbid', ...spec }, { lastScheduleTime: ago(seconds), active: [{ name: 'export-2' }] });

test('a Job that hangs holds its CronJob', (t) => {
  const report = diagnose([holding(3600), job('export-1', 4200, 20), job('export-2', 3600)]);
  t.deepEqual(report.found, ['cronjob-held-by-job CronJob/export']);
  t.like(report.findings[0], { severity: 'error', since: ago(3000) });
  t.regex(words(report), /skipped 6 runs[^]*Forbid[^]*20s at most/);
  t.deepEqual(commands(report), ['delete job export-2']);
});

test('a run that is as long as ever, has a deadline or holds nothing up is no fault', (t) => {
  t.deepEqual(diagnose([holding(3600), job('export-1', 9000, 3000), job('export-2', 3600)]).findings, []);
  t.deepEqual(diagnose([holding(3600), job('export-2', 3600, 0, { activeDeadlineSeconds: 7200 })]).findings, []);
  t.deepEqual(diagnose([holding(3600, { schedule: '0 11 * * *' }), job('export-2', 3600)]).findings, []);
  t.deepEqual(diagnose([holding(3600, { suspend: true }), job('export-2', 3600)]).findings, []);
});

test('with no earlier run to compare, a long one is a note for an hour', (t) => {
  t.deepEqual(diagnose([holding(1800), job('export-2', 1800)]).notes, ['cronjob-held-by-job CronJob/export']);
  t.like(diagnose([holding(7200), job('export-2', 7200)]).findings, [{ severity: 'warning', confidence: 'likely' }]);
});

test('missed runs are explained by a short deadline, or by a refusal', (t) => {
  const late = { lastScheduleTime: ago(3600) };
  const short = diagnose([cronJob({ startingDeadlineSeconds: 1 }, late)]);
  t.deepEqual(short.found, ['cronjob-missed-runs CronJob/export']);
  t.deepEqual(commands(short), ['patch cronjob export -p {"spec":{"startingDeadlineSeconds":300}}']);
  const refusal = event(
    'export',
    'FailedCreate',
    'Error creating job: exceeded quota: jobs, requested: count/jobs.batch=1',
    { kind: 'CronJob' },
  );
  t.regex(words(diagnose([cronJob({}, late), refusal])), /missed 5 runs, because ResourceQuota jobs/);
  t.like(diagnose([cronJob({}, late)]).findings, [{ confidence: 'likely' }]);
});

test('a schedule is read in its own zone, and in every form', (t) => {
  const missed = (spec, last) => diagnose([cronJob(spec, { lastScheduleTime: last })]).found.length > 0;
  t.false(missed({ schedule: '0 9 * * *', timeZone: 'America/New_York' }, '2029-12-31T14:00:00Z'));
  t.true(missed({ schedule: '0 9 * * *', timeZone: 'Europe/Berlin' }, '2029-12-31T08:00:00Z'));
  t.false(missed({ schedule: 'CRON_TZ=America/New_York 0 9 * * *' }, '2029-12-31T14:00:00Z'));
  // The controller's clock is five hours behind UTC.
  t.false(missed({ schedule: '0 9 * * *' }, '2029-12-31T14:00:00Z'));
  t.true(missed({ schedule: '0 9 * * *' }, '2029-12-31T09:00:00Z'));
  for (const schedule of ['@hourly', '@every 45m', '0 * ? * *', '0/30 * * * MON-FRI'])
    t.true(missed({ schedule }, ago(7200)), schedule);
  for (const schedule of ['@every 3h', '0 0 30 2 *', 'nonsense']) t.false(missed({ schedule }, ago(7200)), schedule);
});

test('a run that passed its deadline during a pause is not missed', (t) => {
  const managedFields = [{ manager: 'kubectl-patch', time: ago(100), fieldsV1: { 'f:spec': { 'f:suspend': {} } } }];
  t.deepEqual(
    diagnose([cronJob({ startingDeadlineSeconds: 60 }, { lastScheduleTime: ago(7200) }, { managedFields })]).findings,
    [],
  );
});

function autoscaler({ spec = {}, current = '900', since = 3600, metadata = {} } = {}) {
  const metric = (fields) => [{ type: 'External', external: { metric: { name: 'queue' }, ...fields } }];
  return {
    kind: 'HorizontalPodAutoscaler',
    metadata: { name: 'web', ...metadata },
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
      maxReplicas: 2,
      metrics: metric({ target: { averageValue: '100' } }),
      ...spec,
    },
    status: {
      currentReplicas: 2,
      currentMetrics: metric({ current: { averageValue: current } }),
      conditions: [
        { type: 'ScalingLimited', status: 'True', reason: 'TooManyReplicas', lastTransitionTime: ago(since) },
      ],
    },
  };
}

test('an autoscaler at its maximum names the metric', (t) => {
  const scaled = (options?) => diagnose([deployment('web', { replicas: 2 }), autoscaler(options)]);
  t.deepEqual(scaled().found, ['autoscaler-at-maximum HorizontalPodAutoscaler/web']);
  t.regex(words(scaled()), /about 18\nqueue is 900 per pod, and the target is 100/);
  t.deepEqual(commands(scaled()), ['patch horizontalpodautoscaler web -p {"spec":{"maxReplicas":4}}']);
  t.deepEqual(commands(scaled({ metadata: ownedBy('ScaledObject', 'web') })), []);
  t.deepEqual(scaled({ since: 60 }).found, []);
  t.deepEqual(scaled({ current: '40' }).findings, []);
  t.deepEqual(scaled({ spec: { minReplicas: 2 } }).findings, []);
});

function resized(reason, since = 3000, type = 'PodResizePending') {
  const own = pod('web', { container: { resources: { requests: { cpu: '64' } } } });
  own.status.containerStatuses[0].resources = { requests: { cpu: '100m' } };
  own.status.conditions.push({ type, status: 'True', reason, lastTransitionTime: ago(since) });
  return diagnose([own]);
}

test('a resize that the node cannot give is taken back', (t) => {
  t.deepEqual(resized('Infeasible').found, ['workload-resize-stuck Pod/web']);
  t.deepEqual(commands(resized('Infeasible')), [
    'patch pod web --subresource=resize -p {"spec":{"containers":[{"name":"main","resources":{"requests":{"cpu":"100m"}}}]}}',
  ]);
  t.deepEqual(resized('Deferred', 30).found, []);
  t.deepEqual(resized(undefined, 3000, 'PodResizeInProgress').findings, []);
});

test('a volume that does not grow is a warning, but not while it waits to be mounted', (t) => {
  const claim = (status) =>
    named('PersistentVolumeClaim', 'data', {
      spec: { volumeName: 'pv', resources: { requests: { storage: '20Gi' } } },
      status: { phase: 'Bound', capacity: { storage: '10Gi' }, ...status },
    });
  const condition = (type, message?) => ({
    conditions: [{ type, status: 'True', message, lastTransitionTime: ago(3000) }],
  });
  const refused = diagnose([claim(condition('ControllerResizeError', 'disk quota exceeded'))]);
  t.deepEqual(refused.found, ['storage-resize-stuck PersistentVolumeClaim/data']);
  t.regex(words(refused), /disk quota exceeded/);
  const mounting = deployment('db', {
    spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] },
  });
  t.deepEqual(commands(diagnose([claim(condition('FileSystemResizePending')), mounting])), ['delete pod db-r1-0']);
  t.deepEqual(diagnose([claim(condition('FileSystemResizePending'))]).findings, []);
  t.deepEqual(diagnose([claim({})]).findings, []);
});
