/** Some of a cluster's nodes, by their position in its list. One bit each, so sets of thousands combine at once. */
export class NodeSet {
  readonly #words: Uint32Array;

  private constructor(words: Uint32Array) {
    this.#words = words;
  }

  static of(total: number, positions: Iterable<number>): NodeSet {
    const words = new Uint32Array(Math.ceil(total / 32));
    for (const at of positions) words[at >>> 5] = (words[at >>> 5] ?? 0) | (1 << at);
    return new NodeSet(words);
  }

  static where(total: number, test: (at: number) => boolean): NodeSet {
    const words = new Uint32Array(Math.ceil(total / 32));
    for (let at = 0; at < total; at++) if (test(at)) words[at >>> 5] = (words[at >>> 5] ?? 0) | (1 << at);
    return new NodeSet(words);
  }

  has(at: number): boolean {
    return ((this.#words[at >>> 5] ?? 0) & (1 << at)) !== 0;
  }

  and(other: NodeSet): NodeSet {
    return new NodeSet(this.#words.map((word, at) => word & (other.#words[at] ?? 0)));
  }

  or(other: NodeSet): NodeSet {
    return new NodeSet(this.#words.map((word, at) => word | (other.#words[at] ?? 0)));
  }

  minus(other: NodeSet): NodeSet {
    return new NodeSet(this.#words.map((word, at) => word & ~(other.#words[at] ?? 0)));
  }

  get isEmpty(): boolean {
    return this.#words.every((word) => word === 0);
  }

  get size(): number {
    let size = 0;
    for (let word of this.#words) for (; word !== 0; word &= word - 1) size++;
    return size;
  }

  /** In order. */
  positions(most = Infinity): number[] {
    const found: number[] = [];
    for (let at = 0; at < this.#words.length * 32 && found.length < most; at++) if (this.has(at)) found.push(at);
    return found;
  }
}
