import { groupBy, isKind, memoized, type Ref, type View } from '../engine/index.ts';
import { ageOf } from '../text/index.ts';
import { conditionOf, CronJob, Job, type Condition } from './kinds/index.ts';
import { newestRuns, workKeys } from './later-runs.ts';
import { controllerRefOf } from './workload.ts';

function holding(job: Job, ...types: string[]): Condition | undefined {
  return types.map((type) => conditionOf(job, type)).find((condition) => condition?.status === 'True');
}

export function failureOf(job: Job): Condition | undefined {
  return holding(job, 'Failed', 'FailureTarget');
}

export function hasSucceeded(job: Job): boolean {
  return holding(job, 'Complete', 'SuccessCriteriaMet') !== undefined;
}

export function isUnfinished(job: Job): boolean {
  return !failureOf(job) && !hasSucceeded(job) && !job.spec?.suspend && !job.metadata.deletionTimestamp;
}

export function cronJobRefOf(job: Job): Ref | undefined {
  const owner = controllerRefOf(job);
  return isKind(owner, CronJob) ? owner : undefined;
}

const jobsByCronJob = memoized((view, namespace: string | undefined) => {
  const age = ({ metadata }: Job) => ageOf(metadata.creationTimestamp, view.now);
  const newestFirst = view.held(Job, { namespace }).toSorted((a, b) => age(a) - age(b));
  return groupBy(newestFirst, (job) => cronJobRefOf(job)?.name);
});

/** Newest first. */
export function runsOf(view: View, cronJob: Ref): Job[] {
  return jobsByCronJob(view, cronJob.namespace).get(cronJob.name) ?? [];
}

/** Of the CronJob that a Job belongs to. */
export function lastFinishedRun(view: View, job: Job): Job | undefined {
  const owner = cronJobRefOf(job);
  return owner && runsOf(view, owner).find((run) => failureOf(run) ?? hasSucceeded(run));
}

const jobKeys = ({ metadata, spec }: Job) => workKeys(metadata, spec?.template);

const finishedRuns = memoized((view, namespace: string | undefined) =>
  newestRuns(
    view.held(Job, { namespace }).filter((job) => failureOf(job) ?? hasSucceeded(job)),
    jobKeys,
  ),
);

/** Runs that were made side by side, as shards are, do not stand for each other. */
function wasRunAgain(view: View, job: Job): boolean {
  const [newest, failed] = [finishedRuns(view, job.metadata.namespace), failureOf(job)?.lastTransitionTime ?? '~'];
  return jobKeys(job).some((key) => {
    const created = newest.get(key) ?? '';
    return created >= failed && created > (job.metadata.creationTimestamp ?? '');
  });
}

/** Whether a failed run is history: a later one has finished, or its CronJob means no other to follow. */
export function isSuperseded(view: View, job: Job): boolean {
  const owner = cronJobRefOf(job);
  if (!owner) return view.scope.sweep && wasRunAgain(view, job);
  const lastFinished = lastFinishedRun(view, job);
  if (lastFinished && lastFinished.metadata.name !== job.metadata.name) return true;
  const cronJob = view.optional(() => view.get(CronJob, owner.namespace, owner.name));
  const succeededSince = (cronJob?.status?.lastSuccessfulTime ?? '') > (job.metadata.creationTimestamp ?? '');
  return succeededSince || cronJob?.spec?.suspend === true;
}
