import type { Change, Skipped } from '../../engine/index.ts';
import { PATIENCE_MS, type Rediagnose, type Round, type Watcher } from '../../gather/live/watcher.ts';
import { skippedLines, tally } from '../../report/wording.ts';
import { SECOND } from '../../text/index.ts';
import { BEHIND, describeMissing, diagnosedIn } from './round.ts';
import { Tracker } from './tracker.ts';

/** A watch that is fixed sooner is not worth a line. */
const QUIET_LOSS_MS = SECOND;
const MOST_REMEMBERED = 500;

type Notify = (text: string) => void;
type OnChange = (change: Change) => void;

/** Says what a watch cannot see: once, and again only after a change. */
class Caveats {
  readonly #notify: Notify;
  readonly #told = new Set<string>();
  #loss: { since: number; isTold: boolean } | undefined;
  #missing: string | undefined;

  constructor(notify: Notify) {
    this.#notify = notify;
  }

  tell(round: Round): void {
    this.#tellOfSight(round);
    if (round.lost) return;
    const missing = describeMissing(round);
    if (missing && !this.#missing) this.#notify(`${missing}; waiting for it`);
    if (!missing && this.#missing) this.#notify(`Found ${round.outcome.report.title}`);
    this.#missing = missing;
    if (!round.narrowed) this.#tellOnce('Skipped', round.outcome.report.skipped);
    const polled = round.passes.flatMap((pass) => pass.polled);
    this.#tellOnce(BEHIND, polled);
  }

  #tellOfSight({ lost, narrowed }: Round): void {
    const reason = lost ?? narrowed;
    if (!reason) {
      if (this.#loss?.isTold) this.#notify('Watching again');
      this.#loss = undefined;
      return;
    }
    const loss = (this.#loss ??= { since: performance.now(), isTold: false });
    if (loss.isTold || performance.now() - loss.since < QUIET_LOSS_MS) return;
    loss.isTold = true;
    this.#notify(`Blind for now, so nothing will ${lost ? 'appear or ' : ''}clear: ${reason}. Trying again`);
  }

  #tellOnce(label: string, gaps: readonly Skipped[]): void {
    const keyOf = ({ what }: Skipped) => `${label} ${what}`;
    const fresh = gaps.filter((gap) => !this.#told.has(keyOf(gap)));
    if (this.#told.size > MOST_REMEMBERED) this.#told.clear();
    for (const gap of gaps) this.#told.add(keyOf(gap));
    const distinct = [...new Map(fresh.map((gap) => [keyOf(gap), gap])).values()];
    for (const line of skippedLines(distinct)) this.#notify(`${label} ${line}`);
  }
}

/** Tells of findings as they appear and clear. It ends only by throwing, as when it is interrupted. */
export async function streamChanges(watcher: Watcher, rediagnose: Rediagnose, notify: Notify, onChange: OnChange) {
  const [tracker, caveats] = [new Tracker(), new Caveats(notify)];
  let hasBegun = false;
  for (;;) {
    const round = await watcher.round(rediagnose, hasBegun ? PATIENCE_MS.later : PATIENCE_MS.first);
    if (!round.lost && !hasBegun) {
      const { report, blind } = round.outcome;
      notify(
        `Watching ${report.title.replace(/^Everything /, 'everything ')}${blind ? '' : `: ${tally(report)} so far`}. Ctrl-C ends it`,
      );
      hasBegun = true;
    }
    caveats.tell(round);
    const changes = round.lost ? [] : tracker.update(diagnosedIn(round), performance.now());
    for (const change of changes) onChange(change);
    await watcher.pause({ isSettling: !round.lost && tracker.isSettling });
  }
}
