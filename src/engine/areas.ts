import { listOf } from '../text/index.ts';
import { getOrAdd, unique } from './collections.ts';
import type { Cause, Judged } from './fold.ts';
import { describeRef, refKey, type Ref } from './ref.ts';
import type { Hop } from './report.ts';
import type { View } from './view.ts';

const TOO_EARLY = 'not well, but too new to call a fault';

const isInGrace = ({ members }: Cause) => members[0].fault.inProgress === true;

/** A path that shows no trouble, though something on it is in its grace, gains a hop for that. */
export function withWaits(path: readonly Hop[], causes: readonly Cause[]): Hop[] {
  const showsTrouble = path.some(({ status }) => status === 'failed' || status === 'warning');
  const waiting = path.length === 0 || showsTrouble ? [] : causes.filter(isInGrace);
  const names = unique(waiting.map(({ members }) => describeRef(members[0].fault.object)));
  if (names.length === 0) return [...path];
  return [...path, { label: 'Waiting', status: 'warning', text: `${listOf(names)}: ${TOO_EARLY}` }];
}

/** What a sweep examined, by area. An area is incomplete where some of it could not be read or tested. */
export class Areas {
  readonly #areas = new Map<string, { examined: Set<string>; incomplete: boolean }>();

  note(area: string, examined: readonly Ref[] = [], incomplete = false): void {
    const tally = getOrAdd(this.#areas, area, () => ({ examined: new Set<string>(), incomplete: false }));
    for (const target of examined) tally.examined.add(refKey(target));
    tally.incomplete ||= incomplete;
  }

  /** A line for each area that has anything in it. Files leave out whole areas, and manifests most of each. */
  lines(causes: readonly Cause[], { origin, scope }: View): Hop[] {
    const troubles = causes
      .filter(({ members }) => members[0].fault.severity !== 'info')
      .flatMap(({ members, symptoms }) => [...members, ...symptoms]);
    const waits = causes.filter(isInGrace).flatMap(({ members, symptoms }) => [...members, ...symptoms]);
    return [...this.#areas].flatMap(([label, { examined, incomplete }]): Hop[] => {
      const isOwn = (at: Judged) => at.subject.area === label && examined.has(refKey(at.examined));
      const own = troubles.filter(isOwn);
      const troubled = new Set(own.map((at) => refKey(at.examined))).size;
      if (troubled > 0) {
        const status = own.some(({ fault }) => fault.severity === 'error') ? 'failed' : 'warning';
        return [
          { label, status, text: `${troubled} of ${examined.size} ${status === 'failed' ? 'failing' : 'at risk'}` },
        ];
      }
      const waiting = new Set(waits.filter(isOwn).map((at) => refKey(at.examined))).size;
      if (waiting > 0) return [{ label, status: 'warning', text: `${waiting} of ${examined.size} ${TOO_EARLY}` }];
      const how = scope.probe === 'off' ? ', with probes off' : '';
      if (examined.size === 0)
        return incomplete && origin === 'cluster' ? [{ label, status: 'untested', text: 'could not be read' }] : [];
      if (incomplete && origin !== 'manifests')
        return [{ label, status: 'untested', text: `${examined.size} checked in part${how}` }];
      return [{ label, status: 'ok', text: `${examined.size} checked` }];
    });
  }
}
