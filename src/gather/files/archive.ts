import { on } from 'node:events';
import { Readable } from 'node:stream';
import { Parser, type ReadEntry } from 'tar';
import { openPromise } from 'yauzl';
import { messageOf, UserError } from '../../text/index.ts';
import { isRead, type Input } from './inputs.ts';
import { LIMITS } from './limits.ts';

/** An archive that can't be read to its end. What came before stands. */
export class Damaged extends UserError {}

/** Refuses an archive by what it declares, before that is unpacked. */
function limiter(archive: string): (size: number) => void {
  let [entries, bytes] = [0, 0];
  return (size) => {
    const past =
      ++entries > LIMITS.entries
        ? `${LIMITS.entries} files`
        : (bytes += size) > LIMITS.archive && `${LIMITS.archive / 2 ** 20} MB`;
    if (past)
      throw new UserError(`${archive} holds more than the limit of ${past}`, 'Unpack it, and name a folder inside it.');
  };
}

const isWanted = (path: string) => isRead(path) && !/(?:^|\/)(?:\.[^/.]|__MACOSX)/.test(path);

async function* inTar(archive: Input): AsyncIterable<Input> {
  const count = limiter(archive.name);
  const parser = new Parser({ strict: true });
  let current: ReadEntry | undefined;
  // The entry that is being read would wait for ever.
  parser.on('error', () => current?.end());
  const entries = on(parser, 'entry', { close: ['end'] }) as AsyncIterable<[ReadEntry]>;
  const source = archive.open().on('error', (error) => parser.abort(error));
  source.pipe(parser);
  try {
    for await (const [entry] of entries) {
      current = entry;
      count(entry.size);
      const open = () => Readable.from(entry, { objectMode: false });
      if (/File$/.test(entry.type) && isWanted(entry.path))
        yield { name: `${archive.name}/${entry.path}`, found: true, open };
      entry.resume();
    }
  } finally {
    source.destroy();
  }
}

async function* inZip({ name }: Input): AsyncIterable<Input> {
  const count = limiter(name);
  const zip = await openPromise(name, { autoClose: false });
  try {
    const wanted = [];
    for await (const entry of zip.eachEntry()) {
      count(entry.uncompressedSize);
      if (isWanted(entry.fileName)) wanted.push(entry);
    }
    for (const entry of wanted) {
      const bytes = async function* () {
        try {
          yield* await zip.openReadStreamPromise(entry);
        } catch (error) {
          throw new UserError(`it does not unpack: ${messageOf(error)}`, 'Get a fresh copy.');
        }
      };
      yield {
        name: `${name}/${entry.fileName}`,
        found: true,
        open: () => Readable.from(bytes(), { objectMode: false }),
      };
    }
  } finally {
    zip.close();
  }
}

/** The files of an archive that are read, one after another. Nothing is written to disk. */
export async function* filesIn(archive: Input, format: string): AsyncIterable<Input> {
  try {
    yield* format === 'zip' ? inZip(archive) : inTar(archive);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new Damaged(`${archive.name} is cut short or damaged: ${messageOf(error)}`, 'Get a fresh copy.');
  }
}
