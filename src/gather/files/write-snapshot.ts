import { randomUUID } from 'node:crypto';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import {
  type Finding,
  type Kind,
  mapStrings,
  type Observation,
  secretHider,
  settingHider,
  type Snapshot,
} from '../../engine/index.ts';
import { isFieldReading } from '../../k8s/kinds/index.ts';
import { keepObject } from '../../k8s/settings.ts';
import { messageOf, UserError } from '../../text/index.ts';
import { type Header, SNAPSHOT_FORMAT, SNAPSHOT_VERSION, type SnapshotEntry } from './snapshot-format.ts';

const OWNER_ONLY = 0o600;
const CHUNK_LENGTH = 1 << 16;
const WRITTEN_BY_PROGRAMS = new Set(['lines', 'message', 'summary']);

function* entries(snapshot: Snapshot, observations: readonly Observation[]): Iterable<SnapshotEntry> {
  for (const read of snapshot.reads.values()) yield { read };
  for (const [of, store] of snapshot.stores) {
    for (const object of store.all()) {
      yield {
        of,
        object: isFieldReading(of) ? keepObject(object, snapshot.redactor) : object,
      };
    }
  }
  for (const observation of observations) yield { observation };
}

/** A snapshot, and what was found in it. */
export interface Saved {
  snapshot: Snapshot;
  kinds: readonly Kind[];
  findings?: readonly Finding[];
}

export function* snapshotText({ snapshot, kinds, findings = [] }: Saved): Iterable<string> {
  const held = kinds.filter(({ id }) => snapshot.stores.get(id)?.all().length);
  const fields = Object.fromEntries(held.map(({ id, fields }) => [id, snapshot.savedFields.get(id) ?? fields]));
  const header: Header = { format: SNAPSHOT_FORMAT, version: SNAPSHOT_VERSION, ...snapshot.provenance, fields };
  // The logs of a dump are masked when they are first read, and one may name a secret that another repeats.
  const observations = [...snapshot.observations.values()].map((observation) => ({ ...observation }));
  const mask = secretHider(snapshot.redactor, [snapshot]);
  const hide = settingHider(snapshot.redactor, [snapshot], findings);
  const masking = (key: string, value: unknown) => {
    const kept = WRITTEN_BY_PROGRAMS.has(key) ? mapStrings(value, hide) : value;
    return typeof kept === 'string' ? mask(kept) : kept;
  };
  let chunk = `${JSON.stringify(header, masking)}\n`;
  let end = 0;
  for (const entry of entries(snapshot, observations)) {
    end++;
    chunk += `${JSON.stringify(entry, masking)}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  yield `${chunk}${JSON.stringify({ end })}\n`;
}

/** Writes beside the target and then renames, so that the target is always whole. A name ending in .gz is compressed. */
export async function writeSnapshot(saved: Saved, path: string, signal?: AbortSignal) {
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  // Renaming would replace a device such as /dev/null.
  if (existing && !existing.isFile()) {
    throw new UserError(
      `Cannot write ${path}: it is ${existing.isDirectory() ? 'a folder' : 'not an ordinary file'}`,
      'Name a file, or - for standard output.',
    );
  }
  const temporary = join(dirname(target), `.${randomUUID()}.tmp`);
  try {
    const file = await open(temporary, 'wx', OWNER_ONLY);
    try {
      const text = Readable.from(snapshotText(saved));
      for await (const chunk of path.endsWith('.gz') ? text.pipe(createGzip()) : text) {
        signal?.throwIfAborted();
        await file.writeFile(chunk as string | Buffer);
      }
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    const cause = /^\w+: ([^,]+)/.exec(messageOf(error))?.[1] ?? messageOf(error);
    throw new UserError(
      `Cannot write ${path}: ${cause}`,
      'Name a file in a folder that exists and that you may write to.',
    );
  }
}
