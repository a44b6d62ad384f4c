import { availabilityOf, inScope, objectSubject, refOf } from '../../../engine/index.ts';
import { failureOf, runsOf } from '../../../k8s/jobs.ts';
import { CronJob } from '../../../k8s/kinds/index.ts';

const RUNS_EXAMINED = 3;

export const cronJobs = objectSubject(CronJob, {
  area: 'Workloads',
  // A sweep meets their Jobs anyway, so it takes only those whose last start had no success.
  all: (view) =>
    inScope(view, CronJob)
      .filter(
        ({ status }) =>
          status?.lastSuccessfulTime &&
          status.lastSuccessfulTime < (status.lastScheduleTime ?? '') &&
          !status.active?.length,
      )
      .map(refOf),
  dependencies: (view, cronJob) =>
    runsOf(view, refOf(cronJob))
      .slice(0, RUNS_EXAMINED)
      .map((job) => availabilityOf(refOf(job))),
  path(view, cronJob) {
    const { schedule = '', suspend } = cronJob.spec ?? {};
    const [last] = runsOf(view, refOf(cronJob));
    const failure = last && failureOf(last);
    const outcome = failure ? 'failed' : last?.status?.completionTime ? 'succeeded' : 'has not finished';
    return [
      { label: 'Schedule', status: suspend ? 'untested' : 'ok', text: `${schedule}${suspend ? ', suspended' : ''}` },
      last
        ? {
            label: 'Last run',
            status: failure ? 'failed' : outcome === 'succeeded' ? 'ok' : 'untested',
            text: `${last.metadata.name} ${outcome}`,
          }
        : { label: 'Last run', status: 'untested', text: 'no Job is left' },
    ];
  },
});
