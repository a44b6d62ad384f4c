import { getOrAdd } from './collections.ts';
import type { Cause } from './fold.ts';
import { refKey, type Ref } from './ref.ts';
import type { Hop } from './report.ts';
import type { Provenance } from './snapshot.ts';

/** What a sweep examined, by area. An area is incomplete where some of it could not be read. */
export class Areas {
  readonly #areas = new Map<string, { examined: Set<string>; incomplete: boolean }>();

  note(area: string, examined: readonly Ref[] = [], incomplete = false): void {
    const tally = getOrAdd(this.#areas, area, () => ({ examined: new Set<string>(), incomplete: false }));
    for (const target of examined) tally.examined.add(refKey(target));
    tally.incomplete ||= incomplete;
  }

  /** A line for each area that has anything in it. Files leave out whole areas, and manifests most of each. */
  lines(causes: readonly Cause[], origin: Provenance['origin']): Hop[] {
    const troubles = causes
      .filter(({ members }) => members[0].fault.severity !== 'info')
      .flatMap(({ members, symptoms }) => [...members, ...symptoms]);
    return [...this.#areas].flatMap(([label, { examined, incomplete }]): Hop[] => {
      const own = troubles.filter((at) => at.subject.area === label && examined.has(refKey(at.examined)));
      const troubled = new Set(own.map((at) => refKey(at.examined))).size;
      if (troubled > 0) {
        const status = own.some(({ fault }) => fault.severity === 'error') ? 'failed' : 'warning';
        return [
          { label, status, text: `${troubled} of ${examined.size} ${status === 'failed' ? 'failing' : 'at risk'}` },
        ];
      }
      if (examined.size === 0)
        return incomplete && origin === 'cluster' ? [{ label, status: 'untested', text: 'could not be read' }] : [];
      if (incomplete && origin !== 'manifests')
        return [{ label, status: 'untested', text: `${examined.size} checked in part` }];
      return [{ label, status: 'ok', text: `${examined.size} checked` }];
    });
  }
}
