import { StringDecoder } from 'node:string_decoder';
import { createGunzip } from 'node:zlib';

type Bytes = AsyncIterable<Uint8Array>;

const SAMPLE_BYTES = 4096;
/** Small, since a piece may unpack to a thousand times its size. */
const GZIP_PIECE_BYTES = 8192;

const ARCHIVES = [
  { kind: 'zip', at: 0, magic: 'PK\x03\x04', unpack: 'unzip -p FILE' },
  { kind: 'zstd', at: 0, magic: '\x28\xb5\x2f\xfd', unpack: 'zstd -dc FILE' },
  { kind: 'xz', at: 0, magic: '\xfd7zXZ', unpack: 'xz -dc FILE' },
  { kind: 'bzip2', at: 4, magic: '1AY&SY', unpack: 'bzip2 -dc FILE' },
  { kind: 'tar', at: 257, magic: 'ustar', unpack: 'tar -xOf FILE' },
  { kind: 'systemd journal', at: 0, magic: 'LPKSHHRH', unpack: 'journalctl --file FILE' },
];

/** The first bytes, and the whole stream again. */
async function peek(bytes: Bytes): Promise<[Buffer, Bytes]> {
  const iterator = bytes[Symbol.asyncIterator]();
  const read: Uint8Array[] = [];
  for (let size = 0; size < SAMPLE_BYTES;) {
    const next = await iterator.next();
    if (next.done) break;
    read.push(next.value);
    size += next.value.length;
  }
  const head = Buffer.concat(read);
  async function* whole(): Bytes {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [head.subarray(0, SAMPLE_BYTES), whole()];
}

/** Unlike a pipeline, this keeps all that came before the damage in a cut file. */
async function* gunzip(bytes: Bytes, onDamage: () => void): Bytes {
  const unpacked: Buffer[] = [];
  const stream = createGunzip({ chunkSize: 65_536 }).on('data', (chunk: Buffer) => unpacked.push(chunk));
  const feed = (piece?: Uint8Array) =>
    new Promise<void>((resolve) => {
      stream.removeAllListeners('close').once('close', resolve);
      if (piece) stream.write(piece, (error) => !error && resolve());
      else stream.end();
    });
  stream.on('error', onDamage);
  for await (const chunk of bytes) {
    for (let at = 0; at < chunk.length; at += GZIP_PIECE_BYTES) {
      await feed(chunk.subarray(at, at + GZIP_PIECE_BYTES));
      yield* unpacked.splice(0);
      if (stream.closed) return;
    }
  }
  await feed();
  yield* unpacked;
}

function encodingOf(head: Buffer): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if (head[0] === 0xff && head[1] === 0xfe) return 'utf-16le';
  if (head[0] === 0xfe && head[1] === 0xff) return 'utf-16be';
  const mostlyZero = (parity: number) =>
    head.filter((byte, at) => at % 2 === parity && byte === 0 && head[at ^ 1] !== 0).length > head.length * 0.3;
  return mostlyZero(1) ? 'utf-16le' : mostlyZero(0) ? 'utf-16be' : 'utf-8';
}

export interface Mishaps {
  /** The gzip data is cut short or damaged; the text ends there. */
  onDamage: () => void;
  /** The error for what is not text: an archive, or other binary data. */
  refuse: (archive?: { kind: string; unpack: string }) => Error;
}

function refusal(head: Buffer, encoding: string, { refuse }: Mishaps): Error | undefined {
  const archive = ARCHIVES.find(({ at, magic }) => head.toString('latin1', at, at + magic.length) === magic);
  if (archive) return refuse(archive);
  // A log that was rotated by truncation begins with zeros.
  const sample = new TextDecoder(encoding).decode(head).replace(/\0{16,}/g, '');
  // eslint-disable-next-line no-control-regex
  const controls = sample.match(/[\0-\x06\x0e-\x1a\x1c-\x1f]/g)?.length ?? 0;
  if (controls < 3 || controls < sample.length * 0.04) return undefined;
  return refuse();
}

/** The text of a file in UTF-8 or UTF-16, gzipped or not. */
export async function* decode(input: Bytes, mishaps: Mishaps): AsyncIterable<string> {
  let [head, bytes] = await peek(input);
  if (head[0] === 0x1f && head[1] === 0x8b) [head, bytes] = await peek(gunzip(bytes, mishaps.onDamage));
  const encoding = encodingOf(head);
  const refused = refusal(head, encoding, mishaps);
  // StringDecoder is several times faster, but knows only one byte order.
  const utf8 = new StringDecoder();
  const utf16 = encoding === 'utf-8' ? undefined : new TextDecoder(encoding);
  for await (const chunk of bytes) {
    // Thrown in here so that the input is closed.
    if (refused) throw refused;
    yield utf16 ? utf16.decode(chunk, { stream: true }) : utf8.write(chunk);
  }
}
