import { compareText, getOrAdd, groupBy } from './collections.ts';
import type { KubeObject } from './kind.ts';
import { labelValue } from './labels.ts';
import { fieldValue, matchesQuery, type Query } from './query.ts';

type Index = Map<unknown, KubeObject[]>;

const sortedValues = <Value>(map: Map<string, Value>, suffix = '') =>
  [...map].sort((a, b) => compareText(a[0] + suffix, b[0] + suffix)).map((entry) => entry[1]);

/** The objects of one kind. Answers are sorted by name, so the order in which objects arrived never shows. */
export class ObjectStore {
  /** By namespace, then name: a joined key would be built and hashed for each of a sweep's many look-ups. */
  readonly #objects = new Map<string, Map<string, KubeObject>>();
  readonly #indexes = new Map<string, Index>();
  #sorted: KubeObject[] | undefined;

  put(object: KubeObject): void {
    const { namespace = '', name } = object.metadata;
    getOrAdd(this.#objects, namespace, () => new Map<string, KubeObject>()).set(name, object);
    this.#forgetIndexes();
  }

  remove(namespace: string | undefined, name: string): void {
    const named = this.#objects.get(namespace ?? '');
    if (!named?.delete(name)) return;
    if (named.size === 0) this.#objects.delete(namespace ?? '');
    this.#forgetIndexes();
  }

  get(namespace: string | undefined, name: string): KubeObject | undefined {
    return this.#objects.get(namespace ?? '')?.get(name);
  }

  get size(): number {
    let size = 0;
    for (const named of this.#objects.values()) size += named.size;
    return size;
  }

  all(): readonly KubeObject[] {
    this.#sorted ??= sortedValues(this.#objects, '/').flatMap((named) => sortedValues(named));
    return this.#sorted;
  }

  select(query: Query): readonly KubeObject[] {
    const { namespace, name, labels = {}, fields = {} } = query;
    if (name !== undefined) {
      const object = this.get(namespace, name);
      return object ? [object] : [];
    }
    const narrowed = [
      ...Object.entries(labels).map(([key, value]) =>
        this.#lookUp(`label ${key}`, value, (object) => labelValue(object.metadata.labels, key)),
      ),
      ...Object.entries(fields).map(([path, value]) =>
        this.#lookUp(`field ${path}`, value, (object) => fieldValue(object, path) ?? ''),
      ),
    ];
    const inScope =
      namespace === undefined
        ? this.all()
        : this.#lookUp('namespace', namespace, (object) => object.metadata.namespace);
    if (narrowed.length === 0) return inScope;
    const fewest = narrowed.reduce((a, b) => (a.length <= b.length ? a : b), inScope);
    return fewest.filter((object) => matchesQuery(object, query));
  }

  #lookUp(index: string, value: string, valueOf: (object: KubeObject) => unknown): readonly KubeObject[] {
    return getOrAdd(this.#indexes, index, () => groupBy(this.all(), valueOf)).get(value) ?? [];
  }

  #forgetIndexes(): void {
    if (!this.#sorted) return;
    this.#sorted = undefined;
    this.#indexes.clear();
  }
}
