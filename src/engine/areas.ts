import { listOf, uncapitalised } from '../text/index.ts';
import type { TaskOutcome } from './agenda.ts';
import { getOrAdd, unique } from './collections.ts';
import { touchedBy } from './finding.ts';
import type { Cause } from './fold.ts';
import { describeRef, refKey, type Ref } from './ref.ts';
import type { Hop } from './report.ts';
import type { View } from './view.ts';
import type { WeighedFault } from './weigh.ts';

const TOO_EARLY = 'not working yet, but may still be starting';

const isInGrace = ({ members }: Cause) => members[0].fault.inProgress === true;

const isTrouble = ({ members }: Cause) => members[0].fault.severity !== 'info';
const faultsOf = (causes: readonly Cause[]) => causes.flatMap(({ members, symptoms }) => [...members, ...symptoms]);
const hasError = (cause: Cause) => faultsOf([cause]).some(({ fault }) => fault.severity === 'error');

/** A path that shows no trouble gains a hop for what was found off it, or is still in its grace. */
export function withTroubleOffPath(path: readonly Hop[], causes: readonly Cause[]): Hop[] {
  if (path.length === 0 || path.some(({ status }) => status === 'failed' || status === 'warning')) return [...path];
  const troubles = causes.filter(isTrouble);
  const worst = troubles.find(hasError) ?? troubles[0];
  // Ticks alone would read as if all were well.
  if (worst && path.some(({ status }) => status === 'ok')) {
    const [{ fault, check }] = worst.members;
    const text = `${describeRef(fault.object)}: ${uncapitalised(check.title)}`;
    return [...path, { label: 'Cause', status: hasError(worst) ? 'failed' : 'warning', text }];
  }
  const names = unique(causes.filter(isInGrace).map(({ members }) => describeRef(members[0].fault.object)));
  if (names.length === 0) return [...path];
  return [...path, { label: 'Waiting', status: 'warning', text: `${listOf(names)}: ${TOO_EARLY}` }];
}

interface Tally {
  examined: Set<string>;
  /** Those of them that gave nothing to judge by, and the words for that. */
  silent?: { count: number; text: string };
  /** The objects on which a task failed. */
  failed: Set<string>;
  isIncomplete: boolean;
}

/** How the tasks of each area ended. An area has a tick only where all of them passed. */
export class Areas {
  readonly #tallies = new Map<string, Tally>();

  /** Lists an area, and what a sweep examines in it. */
  list(area: string, examined: readonly Ref[] = []): void {
    const tally = this.#tallyOf(area);
    for (const target of examined) tally.examined.add(refKey(target));
  }

  countSilent(area: string, count: number, text: string): void {
    if (count > 0) this.#tallyOf(area).silent = { count, text };
  }

  record(area: string, key: string, outcome: TaskOutcome): void {
    if (outcome === 'failed') this.#tallyOf(area).failed.add(key);
    else if (outcome === 'incomplete') this.#tallyOf(area).isIncomplete = true;
  }

  get haveAllPassed(): boolean {
    return [...this.#tallies.values()].every(({ failed, isIncomplete }) => failed.size === 0 && !isIncomplete);
  }

  /** A line for each area that has anything in it. The causes that are shown say how grave a failure is. */
  lines(causes: readonly Cause[], withIgnored: readonly Cause[], { origin, scope }: View): Hop[] {
    const troubles = faultsOf(causes.filter(isTrouble));
    const affected = this.#affectedOnly(faultsOf(withIgnored.filter((cause) => isTrouble(cause) && hasError(cause))));
    // What only threatens is failing, once something is down because of it.
    const felt = new Set(
      causes
        .filter(({ symptoms }) => symptoms.some(({ fault }) => fault.severity === 'error'))
        .flatMap(({ members }) => members),
    );
    const waits = faultsOf(causes.filter(isInGrace));
    return [...this.#tallies].flatMap(([label, { examined, failed, isIncomplete, silent }]): Hop[] => {
      const line = (status: Hop['status'], text: string) => [{ label, status, text }];
      const isOwn = (at: WeighedFault) => at.subject.area === label && examined.has(refKey(at.examined));
      const share = (some: readonly WeighedFault[]) =>
        `${new Set(some.map((at) => refKey(at.examined))).size} of ${examined.size}`;
      const [own, waiting] = [troubles.filter(isOwn), waits.filter(isOwn)];
      if (own.some((each) => each.fault.severity === 'error' || felt.has(each)))
        return line('failed', `${share(own)} failing`);
      if (own.length > 0) return line('warning', `${share(own)} at risk`);
      const hit = affected.get(label);
      if (hit) return line('warning', `${hit} of ${examined.size} affected by a fault elsewhere`);
      if (waiting.length > 0) return line('warning', `${share(waiting)} ${TOO_EARLY}`);
      const unshown = [...failed].filter((key) => examined.has(key)).length;
      if (unshown > 0)
        return line('untested', `${unshown} of ${examined.size} not working, which is ignored or intended`);
      // Files leave out whole areas, and manifests most of each.
      if (examined.size === 0) return isIncomplete && origin === 'cluster' ? line('untested', 'not checked') : [];
      if (isIncomplete)
        return line('untested', `${examined.size} checked in part${scope.probe === 'off' ? ', with probes off' : ''}`);
      if (!silent) return line('ok', `${examined.size} checked`);
      const judged = examined.size - silent.count;
      return judged > 0
        ? line('ok', `${judged} checked; ${silent.count} more ${silent.text}`)
        : line('untested', `not tested: ${silent.count} of ${examined.size} ${silent.text}`);
    });
  }

  /** By area, how many objects an error takes down that have no fault of their own. Each counts in its first area. */
  #affectedOnly(faults: readonly WeighedFault[]): Map<string, number> {
    const told = new Set(faults.flatMap(({ examined, fault }) => [refKey(examined), refKey(fault.object)]));
    const keys = faults.flatMap(touchedBy).map(refKey);
    const tallies = [...this.#tallies];
    const counts = new Map<string, number>();
    for (const key of new Set(keys)) {
      const area = told.has(key) ? undefined : tallies.find(([, { examined }]) => examined.has(key))?.[0];
      if (area) counts.set(area, (counts.get(area) ?? 0) + 1);
    }
    return counts;
  }

  #tallyOf(area: string): Tally {
    return getOrAdd(this.#tallies, area, () => ({ examined: new Set(), failed: new Set(), isIncomplete: false }));
  }
}
