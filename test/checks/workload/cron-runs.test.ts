import test from 'ava';
import { ago, diagnose } from '../../support/diagnose.ts';
import { named } from './objects.ts';

const lapsed = { lastScheduleTime: ago(600), lastSuccessfulTime: ago(4000) };
const judge = (status, spec = {}) =>
  diagnose([named('CronJob', 'report', { spec: { schedule: '0 * * * *', jobTemplate: {}, ...spec }, status })]);

test('a run that left neither a success nor a Job', (t) => {
  t.deepEqual(judge(lapsed).found, ['workload-run-failed CronJob/report']);
});

test('a run that succeeded, is under way, or may not have been seen, is no fault', (t) => {
  t.deepEqual(judge({ ...lapsed, lastSuccessfulTime: ago(500) }).findings, []);
  t.deepEqual(judge({ ...lapsed, active: [{ name: 'report-1' }] }).findings, []);
  t.deepEqual(judge(lapsed, { suspend: true }).findings, []);
  t.deepEqual(judge(lapsed, { jobTemplate: { spec: { ttlSecondsAfterFinished: 0 } } }).findings, []);
});
