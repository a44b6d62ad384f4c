import { obstacles, unreadRollouts } from '../app/watch/gate.ts';
import { Tracker } from '../app/watch/tracker.ts';
import { uniqueBy, type Finding } from '../engine/index.ts';
import { headline, skippedLines } from '../report/wording.ts';
import { clip, formatDuration, printable, SECOND } from '../text/index.ts';
import { PATIENCE_MS, type Examine, type Look, type Lookout } from './live-lookout.ts';
import { describeMissing, notify, sightingOf } from './live-notices.ts';
import { EXIT, printReport, type Session } from './session.ts';

/** How long all must have been well. */
const CALM_MS = 5 * SECOND;
const MOST_NAMED = 3;

/** What keeps the gate shut. */
interface Holdup {
  /** What is wrong, starting or missing. */
  awaited: string[];
  /** What could not be read. */
  unseen: string[];
}

function unseenIn({ lost, narrowed, outcome, passes }: Look): string[] {
  const reason = lost ?? narrowed;
  if (reason) return [`cannot see the cluster: ${reason}`];
  const isBlind = outcome.blind && !outcome.missing;
  const gaps = isBlind
    ? outcome.report.skipped
    : passes.flatMap(({ failed, snapshot }) => [...failed, ...unreadRollouts(snapshot)]);
  const lines = skippedLines(uniqueBy(gaps, ({ what }) => what)).map((line) => `cannot read ${line}`);
  return isBlind && lines.length === 0 ? [`cannot read ${outcome.report.title}`] : lines;
}

function holdupOf({ settings }: Session, look: Look, tracker: Tracker): Holdup {
  if (look.lost) return { awaited: [], unseen: unseenIn(look) };
  tracker.update(sightingOf(look), performance.now());
  const snapshots = look.passes.map(({ snapshot }) => snapshot);
  const among = (findings: Finding[]) => obstacles(findings, settings.failing, snapshots).map(headline);
  const present = among(look.outcome.report.findings);
  // A crash loop is not over between two crashes.
  const awaited = present.length > 0 ? present : among(tracker.held);
  const missing = describeMissing(look);
  return { awaited: missing ? [missing] : awaited, unseen: unseenIn(look) };
}

function describe({ awaited, unseen }: Holdup): string | undefined {
  const all = [...awaited, ...unseen];
  const more = all.length > MOST_NAMED ? [`and ${all.length - MOST_NAMED} more`] : [];
  return all.length > 0 ? [...all.slice(0, MOST_NAMED), ...more].join('; ') : undefined;
}

/** A spinner on a terminal. In a log, a line whenever it says something new. */
function statusLine(session: Session): (text: string) => void {
  const { stderr, env } = session.terminal;
  const hasSpinner = stderr.isTTY && stderr.columns > 0 && env.TERM !== 'dumb' && !('CI' in env);
  let last: string | undefined;
  return (text) => {
    const withoutAges = text.replace(/\b\d+[smhd]\b/g, '');
    if (hasSpinner) session.progress.show(clip(printable(text), 2 * stderr.columns));
    else if (withoutAges !== last) notify(session, text);
    last = withoutAges;
  };
}

/** Ends as soon as all has been well for a while, or with the report once time has run out. */
export async function waitUntilWell(session: Session, lookout: Lookout, examine: Examine, waitMs: number) {
  const deadline = performance.now() + waitMs;
  const [tracker, show] = [new Tracker(), statusLine(session)];
  let calmSince: number | undefined;
  for (let patienceMs = PATIENCE_MS.first; ; patienceMs = PATIENCE_MS.later) {
    const isCalm = calmSince !== undefined && performance.now() - calmSince >= CALM_MS;
    const isLate = performance.now() >= deadline;
    // A watch can die without a sign, and a probe's result grows old: the last word goes to a fresh diagnosis.
    if (isCalm || (isLate && calmSince === undefined)) lookout.forget();
    const look = await lookout.look(examine, isCalm || isLate ? Infinity : patienceMs);
    const holdup = holdupOf(session, look, tracker);
    const reason = describe(holdup);
    if (!reason && isCalm) {
      notify(session, `All has been well for ${formatDuration(CALM_MS)}`);
      await printReport(session, look.outcome.report, false);
      return EXIT.well;
    }
    // A calm that has begun is seen through, even past the deadline.
    if (reason && isLate) return giveUp(session, look, holdup, `Gave up after ${formatDuration(waitMs)}: ${reason}`);
    calmSince = reason ? undefined : (calmSince ?? performance.now());
    show(reason ? `Waiting: ${reason}` : `Nothing is wrong or starting; that must hold for ${formatDuration(CALM_MS)}`);
    const nextDue = calmSince === undefined ? deadline : calmSince + CALM_MS;
    await lookout.pause({ isSettling: tracker.isSettling, atMostMs: nextDue - performance.now() });
  }
}

async function giveUp(session: Session, { outcome: { report }, lost }: Look, { awaited }: Holdup, why: string) {
  notify(session, why);
  const stale = lost ? [{ code: 'failed' as const, what: 'The latest changes', reason: lost }] : [];
  await printReport(session, { ...report, skipped: [...stale, ...report.skipped] }, false);
  return awaited.length > 0 ? EXIT.found : EXIT.blind;
}
