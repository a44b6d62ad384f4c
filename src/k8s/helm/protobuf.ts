/** The fields of one protobuf message, by number: just enough to read Helm 2's releases without their schema. */
export class Message {
  readonly #fields: { number: number; value: number | Buffer }[] = [];

  /** Throws on bytes that are no message. */
  constructor(bytes: Buffer = Buffer.alloc(0)) {
    let at = 0;
    const varint = () => {
      let value = 0;
      for (let scale = 1; ; scale *= 128) {
        const byte = bytes.readUInt8(at++);
        value += (byte & 127) * scale;
        if (byte < 128) return value;
      }
    };
    while (at < bytes.length) {
      const tag = varint();
      const [number, wireType] = [Math.floor(tag / 8), tag % 8];
      if (wireType === 0) {
        this.#fields.push({ number, value: varint() });
        continue;
      }
      if (wireType !== 2) throw new Error('a release has only numbers, text and messages');
      const length = varint();
      this.#fields.push({ number, value: bytes.subarray(at, (at += length)) });
    }
  }

  #values(number: number): (number | Buffer)[] {
    return this.#fields.filter((field) => field.number === number).map(({ value }) => value);
  }

  number(number: number): number | undefined {
    return this.#values(number).find((value) => typeof value === 'number');
  }

  /** A repeated enum, packed or not. Each of its values must fit one byte. */
  enums(number: number): number[] {
    return this.#values(number).flatMap((value) => (typeof value === 'number' ? [value] : [...value]));
  }

  text(number: number): string {
    return this.#values(number)[0]?.toString() ?? '';
  }

  messages(number: number): Message[] {
    return this.#values(number).flatMap((value) => (typeof value === 'number' ? [] : [new Message(value)]));
  }

  message(number: number): Message {
    return this.messages(number)[0] ?? new Message();
  }
}
