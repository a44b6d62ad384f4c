import { byHand, patch, runJob } from '../../actions/index.ts';
import { defineCheck, fromObject, type ProposedFix, refOf, type View } from '../../engine/index.ts';
import { runsDue } from '../../k8s/cron-schedule.ts';
import { eventEvidence, eventsOf, lastSeen } from '../../k8s/events.ts';
import { runsOf } from '../../k8s/jobs.ts';
import type { CronJob, Event } from '../../k8s/kinds/index.ts';
import { lastEditOf } from '../../k8s/writes.ts';
import { ageOf, formatDuration, latest, MINUTE, SECOND, timestampOf } from '../../text/index.ts';
import { countRuns, schedules } from './lib/schedules.ts';

/** Clocks differ, and the controller may be busy. */
const LATE = 30 * SECOND;
/** Kubernetes' documentation warns that a shorter deadline may never be met. */
const SHORTEST_DEADLINE = 10;
const AMPLE_DEADLINE = 300;

/** The controller makes up for a missed run at once, unless a deadline forbids it: then a pause or a long run excuses one. */
function owedSince(view: View, cronJob: CronJob): number {
  const last = cronJob.status?.lastScheduleTime ?? cronJob.metadata.creationTimestamp;
  if (cronJob.spec?.startingDeadlineSeconds === undefined) return Date.parse(last ?? '');
  const runs = cronJob.spec.concurrencyPolicy === 'Forbid' ? runsOf(view, refOf(cronJob)) : [];
  const ends = runs.flatMap(({ status }) => (status?.conditions ?? []).map((each) => each.lastTransitionTime));
  const ended = cronJob.spec.concurrencyPolicy === 'Forbid' ? cronJob.status?.lastSuccessfulTime : undefined;
  return Date.parse(latest([last, ended, ...ends, lastEditOf(cronJob, 'spec')?.time]) ?? '');
}

function explain(cronJob: CronJob, warning: Event | undefined): { why: string; fix: ProposedFix } | undefined {
  const deadline = cronJob.spec?.startingDeadlineSeconds;
  const message = warning?.message ?? '';
  const setDeadline: ProposedFix = {
    summary: `Let a run start up to ${AMPLE_DEADLINE} seconds late`,
    actions: [patch(refOf(cronJob), { spec: { startingDeadlineSeconds: AMPLE_DEADLINE } })],
    change: `set startingDeadlineSeconds to ${AMPLE_DEADLINE}`,
  };
  if (warning?.reason === 'FailedCreate') {
    const quota = /exceeded quota: ([\w.-]+)/.exec(message)?.[1];
    return quota
      ? {
          why: `ResourceQuota ${quota} allows no more Jobs`,
          fix: byHand(`Delete finished Jobs, or raise ResourceQuota ${quota}`),
        }
      : {
          why: 'the API server refuses its Jobs',
          fix: byHand('Change its jobTemplate, or what refuses it, as the event says'),
        };
  }
  if (deadline !== undefined && deadline < SHORTEST_DEADLINE) {
    return { why: `startingDeadlineSeconds of ${deadline} leaves no time to start one`, fix: setDeadline };
  }
  // Newer controllers give this warning and start the run all the same.
  if (/too many missed start time/i.test(message) && warning?.reason === 'FailedNeedsStart') {
    return { why: 'its controller gives up after 100', fix: setDeadline };
  }
  return undefined;
}

export const missedRuns = defineCheck({
  id: 'cronjob-missed-runs',
  title: 'A CronJob does not start its runs',
  explanation:
    'A run was due, and no Job was made for it, so nothing fails. The API server may refuse the Jobs, startingDeadlineSeconds may ' +
    'be too short, or the controller may not be running. A suspended CronJob is left alone. Without a timeZone, a run counts as ' +
    'missed only if it was due in every zone that fits the last run.',
  subject: schedules,
  aspect: 'upkeep',
  run(view, cronJob) {
    const { spec, status, metadata } = cronJob;
    if (!status || (spec?.concurrencyPolicy === 'Forbid' && status.active?.length)) return undefined;
    const since = owedSince(view, cronJob);
    const missed = Number.isNaN(since) ? [] : runsDue(cronJob, since, view.now - LATE);
    const [first] = missed;
    if (first === undefined) return undefined;

    const warnings = eventsOf(view, cronJob).filter(
      (event) => event.type === 'Warning' && Date.parse(lastSeen(event) ?? '') >= first,
    );
    const warning = warnings.find(({ reason }) => reason === 'FailedCreate') ?? warnings[0];
    const known = explain(cronJob, warning);
    // Where only a deadline was passed, the next run may well start.
    const isLapse = !known && spec?.startingDeadlineSeconds !== undefined && missed.length === 1;
    const last = status.lastScheduleTime;
    const runNow: ProposedFix = {
      summary: 'Run it once now',
      risk: 'disruptive',
      actions: [
        runJob(metadata.namespace, `${metadata.name.slice(0, 45)}-manual-${Math.floor(first / MINUTE)}`, metadata.name),
      ],
    };
    const unknown = byHand('Check that kube-controller-manager runs, and read its log for this CronJob');
    return {
      object: refOf(cronJob),
      severity: isLapse ? 'warning' : 'error',
      confidence: known ? 'confirmed' : 'likely',
      summary: `It has missed ${countRuns(missed)}${known ? `, because ${known.why}` : ''}`,
      evidence: [
        fromObject(`its schedule is "${spec?.schedule ?? ''}"; a run was due at ${timestampOf(first)}`),
        fromObject(last ? `the last run was due ${formatDuration(ageOf(last, view.now))} ago` : 'it has never run'),
        ...(warning ? [eventEvidence(view, warning)] : []),
      ],
      fixes: warning?.reason === 'FailedCreate' ? [known?.fix ?? unknown] : [known?.fix ?? unknown, runNow],
      since: timestampOf(first),
      grace: { since: timestampOf(first), ms: 5 * MINUTE },
    };
  },
});
