import { byHand, remove } from '../../actions/index.ts';
import { availabilityOf, defineCheck, fromObject, refOf } from '../../engine/index.ts';
import { runsDue } from '../../k8s/cron-schedule.ts';
import { hasSucceeded, runsOf } from '../../k8s/jobs.ts';
import { ageOf, formatDuration, HOUR, MINUTE, timestampOf } from '../../text/index.ts';
import { blockingRun, countRuns, schedules } from './lib/schedules.ts';

/** A run is hung once it has taken this many times as long as the slowest that succeeded. */
const TIMES_AS_LONG = 3;

export const heldByJob = defineCheck({
  id: 'cronjob-held-by-job',
  title: 'A CronJob skips its runs, because an earlier Job does not end',
  explanation:
    'With concurrencyPolicy Forbid no run starts while another is active, and nothing fails. It is an error where the Job has taken ' +
    'three times as long as any earlier run, and a warning after an hour where no earlier run is left to compare. A Job with ' +
    'activeDeadlineSeconds ends by itself, and is left alone. Delete the Job, and give later ones a deadline.',
  subject: schedules,
  aspect: 'upkeep',
  run(view, cronJob) {
    const job = blockingRun(view, cronJob);
    const started = job?.status?.startTime ?? job?.metadata.creationTimestamp;
    if (!job || !started || job.spec?.activeDeadlineSeconds) return undefined;
    const skipped = runsDue(cronJob, Date.parse(cronJob.status?.lastScheduleTime ?? started), view.now);
    const lengths = runsOf(view, refOf(cronJob))
      .filter(hasSucceeded)
      .map(({ status }) => Date.parse(status?.completionTime ?? '') - Date.parse(status?.startTime ?? ''))
      .filter(Number.isFinite);
    const slowest = lengths.length > 0 ? Math.max(...lengths) : undefined;
    const age = ageOf(started, view.now);
    const [first] = skipped;
    if (first === undefined || (slowest === undefined ? skipped.length < 2 : age < TIMES_AS_LONG * slowest))
      return undefined;

    const { name } = job.metadata;
    return {
      object: refOf(cronJob),
      severity: slowest === undefined ? 'warning' : 'error',
      confidence: slowest === undefined ? 'likely' : 'confirmed',
      summary: `It has skipped ${countRuns(skipped)}, because Job ${name} has not ended in ${formatDuration(age)}`,
      evidence: [
        fromObject(
          `its schedule is "${cronJob.spec?.schedule ?? ''}", and concurrencyPolicy Forbid starts no run while one is active`,
        ),
        fromObject(
          slowest === undefined
            ? 'no earlier run is left to show how long one takes'
            : `earlier runs took ${formatDuration(slowest)} at most`,
        ),
      ],
      fixes: [
        {
          summary: `End Job ${name}, so that the next run starts; read its log first, which goes with it`,
          risk: 'disruptive',
          actions: [remove(refOf(job))],
        },
        byHand(
          'Keep it from happening again',
          'Set jobTemplate.spec.activeDeadlineSeconds to the longest that a run may take',
        ),
      ],
      affects: [refOf(job)],
      since: timestampOf(first),
      grace: { since: started, ms: slowest === undefined ? HOUR : 10 * MINUTE },
      dependsOn: [availabilityOf(refOf(job))],
      passOn: [
        fromObject(`CronJob ${cronJob.metadata.name} has skipped ${countRuns(skipped)}, as it waits for Job ${name}`),
      ],
    };
  },
});
