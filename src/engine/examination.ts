import type { Aspect, Check, Dependency, Fault, Subject } from './check.ts';
import { checks, subjects } from '../checks/index.ts';
import { getOrAdd, groupBy } from './collections.ts';
import { refKey, type Ref } from './ref.ts';
import type { View } from './view.ts';
import type { Agenda } from './agenda.ts';

export type AnySubject = Subject<unknown>;

/** A fault, and where it was found. */
export interface Raised {
  check: Check;
  fault: Fault;
  examined: Ref;
  /** What is down because `examined` is. */
  dependents: Ref[];
}

const ASPECTS: readonly Aspect[] = ['availability', 'address', 'upkeep'];
const checksBySubject = groupBy(checks, (check) => check.subject);

export function subjectsOf({ kind }: Ref): AnySubject[] {
  const claiming = (name: string) => subjects.filter(({ kinds }) => kinds.includes(name));
  const claimants = claiming(kind);
  return claimants.length > 0 ? claimants : claiming('*');
}

const appliesTo = (view: View, check: Check) => view.origin !== 'manifests' || check.onManifests === true;

/** False for a subject whose checks all need a status, where there are only manifests. */
export function hasChecks(view: View, subject: AnySubject): boolean {
  return checksBySubject.get(subject)?.some((check) => appliesTo(view, check)) ?? true;
}

/** Runs checks on objects, and on whatever their faults depend on. */
export class Examination {
  readonly raised: Raised[] = [];
  readonly #view: View;
  readonly #agenda: Agenda;
  readonly #begun = new Map<AnySubject, Map<string, readonly Aspect[]>>();
  readonly #items = new Map<AnySubject, Map<string, unknown>>();
  readonly #onSkip: (area: string) => void;

  constructor(view: View, agenda: Agenda, onSkip: (area: string) => void) {
    this.#onSkip = onSkip;
    this.#view = view;
    this.#agenda = agenda;
  }

  load(subject: AnySubject, target: Ref): unknown {
    const items = getOrAdd(this.#items, subject, () => new Map<string, unknown>());
    return getOrAdd(items, refKey(target), () => subject.load(this.#view, target));
  }

  examine(subject: AnySubject, target: Ref, aspects = ASPECTS): void {
    const begun = getOrAdd(this.#begun, subject, () => new Map<string, readonly Aspect[]>());
    const key = refKey(target);
    const earlier = begun.get(key) ?? [];
    const fresh = aspects.filter((aspect) => !earlier.includes(aspect));
    if (fresh.length === 0) return;
    begun.set(key, [...earlier, ...fresh]);

    const onSkip = () => this.#onSkip(subject.area);
    const begin = () => {
      const item = this.#watching(subject, () => this.load(subject, target));
      if (item === undefined) return;
      for (const check of checksBySubject.get(subject) ?? []) {
        if (!fresh.includes(check.aspect) || !appliesTo(this.#view, check)) continue;
        this.#agenda.attempt(`Check ${check.id}`, () => this.#run(check, target, item), onSkip);
      }
      if (!subject.dependencies || !fresh.includes('availability')) return;
      this.#agenda.add(subject.area, () => this.#follow(subject.dependencies?.(this.#view, item)));
    };
    this.#agenda.add(subject.area, begin, onSkip);
  }

  #run(check: Check, examined: Ref, item: unknown): void {
    for (const fault of this.#watching(check.subject, () => [...check.run(this.#view, item)])) {
      const raised: Raised = { check, fault, examined, dependents: [] };
      this.raised.push(raised);
      this.#follow(fault.dependsOn);
      if (check.aspect !== 'availability' || fault.severity !== 'error') continue;
      this.#agenda.add(check.subject.area, () => {
        raised.dependents = this.#dependents([check.subject], examined, [refKey(examined)]);
      });
    }
  }

  /** A check may go on without what it could not read, but then it has not seen all. A dump always lacks some. */
  #watching<T>({ area }: AnySubject, read: () => T): T {
    const before = this.#view.missed;
    try {
      return read();
    } finally {
      if (this.#view.missed > before && this.#view.origin === 'cluster') this.#onSkip(area);
    }
  }

  #follow(dependencies: readonly Dependency[] = []): void {
    for (const { ref, aspect } of dependencies) {
      for (const subject of subjectsOf(ref)) this.examine(subject, ref, [aspect]);
    }
  }

  #dependents(candidates: readonly AnySubject[], target: Ref, visited: readonly string[]): Ref[] {
    const view = this.#view;
    const direct = candidates
      .flatMap((subject) => {
        const item = subject.dependents && view.optional(() => this.load(subject, target));
        return item === undefined ? [] : (view.optional(() => subject.dependents?.(view, item)) ?? []);
      })
      .filter((dependent) => !visited.includes(refKey(dependent)));
    const further = view.each(direct, (next) => this.#dependents(subjectsOf(next), next, [...visited, refKey(next)]));
    return [...direct, ...further.flat()];
  }
}
