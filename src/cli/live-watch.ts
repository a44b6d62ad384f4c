import { Tracker } from '../app/watch/tracker.ts';
import type { Skipped } from '../engine/index.ts';
import { renderChangeJson, renderChangeText } from '../report/changes.ts';
import { skippedLines, tally } from '../report/wording.ts';
import { SECOND } from '../text/index.ts';
import { PATIENCE_MS, type Examine, type Look, type Lookout } from './live-lookout.ts';
import { describeMissing, notify, sightingOf } from './live-notices.ts';
import { EXIT, print, type Session } from './session.ts';

/** A watch that is mended sooner is not worth a line. */
const QUIET_LOSS_MS = SECOND;
const MOST_REMEMBERED = 500;

/** Says what a watch cannot see: once, and again only after a change. */
class Caveats {
  readonly #session: Session;
  readonly #told = new Set<string>();
  #loss: { since: number; isTold: boolean } | undefined;
  #missing: string | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  tell(look: Look): void {
    this.#tellOfSight(look);
    if (look.lost) return;
    const missing = describeMissing(look);
    if (missing && !this.#missing) notify(this.#session, `${missing}; waiting for it`);
    if (!missing && this.#missing) notify(this.#session, `Found ${look.outcome.report.title}`);
    this.#missing = missing;
    if (!look.narrowed) this.#tellOnce('Skipped', look.outcome.report.skipped);
    this.#tellOnce(
      'Changes may show up to 15s late in',
      look.passes.flatMap(({ polled }) => polled),
    );
  }

  #tellOfSight({ lost, narrowed }: Look): void {
    const reason = lost ?? narrowed;
    if (!reason) {
      if (this.#loss?.isTold) notify(this.#session, 'Watching again');
      this.#loss = undefined;
      return;
    }
    const loss = (this.#loss ??= { since: performance.now(), isTold: false });
    if (loss.isTold || performance.now() - loss.since < QUIET_LOSS_MS) return;
    loss.isTold = true;
    notify(this.#session, `Blind for now, so nothing will ${lost ? 'appear or ' : ''}clear: ${reason}. Trying again`);
  }

  #tellOnce(label: string, gaps: readonly Skipped[]): void {
    const keyOf = ({ what }: Skipped) => `${label} ${what}`;
    const fresh = gaps.filter((gap) => !this.#told.has(keyOf(gap)));
    if (this.#told.size > MOST_REMEMBERED) this.#told.clear();
    for (const gap of gaps) this.#told.add(keyOf(gap));
    const distinct = [...new Map(fresh.map((gap) => [keyOf(gap), gap])).values()];
    for (const line of skippedLines(distinct)) notify(this.#session, `${label} ${line}`);
  }
}

async function stream(session: Session, lookout: Lookout, examine: Examine): Promise<never> {
  const render = session.settings.format === 'json' ? renderChangeJson : renderChangeText;
  const [tracker, caveats] = [new Tracker(), new Caveats(session)];
  let hasBegun = false;
  for (;;) {
    const look = await lookout.look(examine, hasBegun ? PATIENCE_MS.later : PATIENCE_MS.first);
    if (!look.lost && !hasBegun) {
      const { report, blind } = look.outcome;
      notify(session, `Watching ${report.title}${blind ? '' : `: ${tally(report)} so far`}. Ctrl-C ends it`);
      hasBegun = true;
    }
    caveats.tell(look);
    const changes = look.lost ? [] : tracker.update(sightingOf(look), performance.now());
    for (const change of changes) print(session, render(change, new Date(), session.style));
    await lookout.pause({ isSettling: !look.lost && tracker.isSettling });
  }
}

/** Prints findings as they appear and clear, until Ctrl-C or until the reader has gone. */
export async function watchFindings(session: Session, lookout: Lookout, examine: Examine): Promise<number> {
  const { stdout, signal } = session.terminal;
  let status: number = EXIT.interrupted;
  stdout.once('error', () => (status = EXIT.well));
  return stream(session, lookout, examine).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    return status;
  });
}
