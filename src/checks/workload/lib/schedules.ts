import { inScope, objectSubject, refOf, type View } from '../../../engine/index.ts';
import { MOST_RUNS } from '../../../k8s/cron-schedule.ts';
import { isUnfinished, runsOf } from '../../../k8s/jobs.ts';
import { CronJob, type Job } from '../../../k8s/kinds/index.ts';
import { count } from '../../../text/index.ts';

const isMeantToRun = ({ metadata, spec }: CronJob) => !spec?.suspend && !metadata.deletionTimestamp;

/** CronJobs, for whether they start their runs. What the runs do is judged on the Jobs. */
export const schedules = objectSubject(CronJob, {
  area: 'Schedules',
  all: (view) => inScope(view, CronJob).filter(isMeantToRun).map(refOf),
  load(view, { namespace, name }) {
    const cronJob = view.get(CronJob, namespace, name);
    if (!cronJob || !isMeantToRun(cronJob)) return undefined;
    view.requireField(CronJob, 'spec.timeZone');
    return cronJob;
  },
});

/** The run that keeps others from starting. A Job made by hand from the CronJob does not. */
export function blockingRun(view: View, cronJob: CronJob): Job | undefined {
  if (cronJob.spec?.concurrencyPolicy !== 'Forbid') return undefined;
  const active = (cronJob.status?.active ?? []).map(({ name }) => name);
  return runsOf(view, refOf(cronJob)).findLast((job) => active.includes(job.metadata.name) && isUnfinished(job));
}

export const countRuns = ({ length }: readonly number[]) =>
  length < MOST_RUNS ? count(length, 'run') : `${length} or more runs`;
