import { listOf } from '../text/index.ts';
import type { TaskOutcome } from './agenda.ts';
import { getOrAdd, unique } from './collections.ts';
import type { Cause } from './fold.ts';
import { describeRef, refKey, type Ref } from './ref.ts';
import type { Hop } from './report.ts';
import type { View } from './view.ts';
import type { WeighedFault } from './weigh.ts';

const TOO_EARLY = 'not working yet, but may still be starting';

const isInGrace = ({ members }: Cause) => members[0].fault.inProgress === true;

/** A path that shows no trouble, though something on it is in its grace, gains a hop for that. */
export function withWaits(path: readonly Hop[], causes: readonly Cause[]): Hop[] {
  const showsTrouble = path.some(({ status }) => status === 'failed' || status === 'warning');
  const waiting = path.length === 0 || showsTrouble ? [] : causes.filter(isInGrace);
  const names = unique(waiting.map(({ members }) => describeRef(members[0].fault.object)));
  if (names.length === 0) return [...path];
  return [...path, { label: 'Waiting', status: 'warning', text: `${listOf(names)}: ${TOO_EARLY}` }];
}

interface Tally {
  examined: Set<string>;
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

  record(area: string, key: string, outcome: TaskOutcome): void {
    if (outcome === 'failed') this.#tallyOf(area).failed.add(key);
    else if (outcome === 'incomplete') this.#tallyOf(area).isIncomplete = true;
  }

  get haveAllPassed(): boolean {
    return [...this.#tallies.values()].every(({ failed, isIncomplete }) => failed.size === 0 && !isIncomplete);
  }

  /** A line for each area that has anything in it. The causes that are shown say how grave a failure is. */
  lines(causes: readonly Cause[], { origin, scope }: View): Hop[] {
    const faultsOf = (some: readonly Cause[]) => some.flatMap(({ members, symptoms }) => [...members, ...symptoms]);
    const troubles = faultsOf(causes.filter(({ members }) => members[0].fault.severity !== 'info'));
    // What only threatens is failing, once something is down because of it.
    const felt = new Set(
      causes
        .filter(({ symptoms }) => symptoms.some(({ fault }) => fault.severity === 'error'))
        .flatMap(({ members }) => members),
    );
    const waits = faultsOf(causes.filter(isInGrace));
    return [...this.#tallies].flatMap(([label, { examined, failed, isIncomplete }]): Hop[] => {
      const line = (status: Hop['status'], text: string) => [{ label, status, text }];
      const isOwn = (at: WeighedFault) => at.subject.area === label && examined.has(refKey(at.examined));
      const share = (some: readonly WeighedFault[]) =>
        `${new Set(some.map((at) => refKey(at.examined))).size} of ${examined.size}`;
      const [own, waiting] = [troubles.filter(isOwn), waits.filter(isOwn)];
      if (own.some((each) => each.fault.severity === 'error' || felt.has(each)))
        return line('failed', `${share(own)} failing`);
      if (own.length > 0) return line('warning', `${share(own)} at risk`);
      if (waiting.length > 0) return line('warning', `${share(waiting)} ${TOO_EARLY}`);
      const unshown = [...failed].filter((key) => examined.has(key)).length;
      if (unshown > 0)
        return line('untested', `${unshown} of ${examined.size} not working, which is ignored or intended`);
      // Files leave out whole areas, and manifests most of each.
      if (examined.size === 0) return isIncomplete && origin === 'cluster' ? line('untested', 'not checked') : [];
      if (!isIncomplete) return line('ok', `${examined.size} checked`);
      return line('untested', `${examined.size} checked in part${scope.probe === 'off' ? ', with probes off' : ''}`);
    });
  }

  #tallyOf(area: string): Tally {
    return getOrAdd(this.#tallies, area, () => ({ examined: new Set(), failed: new Set(), isIncomplete: false }));
  }
}
