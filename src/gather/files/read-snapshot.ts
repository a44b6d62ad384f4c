import { isRecord, Snapshot } from '../../engine/index.ts';
import type { Redactor } from '../../redact/index.ts';
import { UserError } from '../../text/index.ts';
import { sharingParts } from '../sharing.ts';
import { SNAPSHOT_FORMAT, SNAPSHOT_VERSION, type SnapshotEntry, type Header } from './snapshot-format.ts';
import { upgradeEntry, upgradeGap } from './upgrade-snapshot.ts';

type Fields = Record<string, unknown>;

const SAVE_AGAIN = 'Get a fresh copy, or save it again with: kubectl doctor snapshot FILE';
const FORMAT_MARK = new RegExp(`^\\{.*"format" *: *"${SNAPSHOT_FORMAT}"`);
const ORIGINS: readonly unknown[] = ['cluster', 'dump', 'manifests'];

export const startsSnapshot = (firstLine = ''): boolean => FORMAT_MARK.test(firstLine.slice(0, 1 << 20));

const isText = (value: unknown): value is string => typeof value === 'string';
const isTextOrAbsent = (value: unknown) => value === undefined || isText(value);
const isTextMap = (value: unknown) => value === undefined || (isRecord(value) && Object.values(value).every(isText));
const isGap = (value: unknown) => isRecord(value) && isText(value.what) && isText(value.reason);
const isListOf = (value: unknown, test: (item: unknown) => boolean) => Array.isArray(value) && value.every(test);

function parseLine(line: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(line.trim());
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function isHeader(value: Fields): value is Fields & Header {
  const {
    version,
    origin,
    context,
    namespace,
    takenAt,
    fields,
    caveats = [],
    unusedIn = [],
    datedBy = [],
    graceMs = 0,
    prometheus = 'off',
  } = value;
  return (
    typeof version === 'number' &&
    ORIGINS.includes(origin) &&
    isText(context) &&
    isTextOrAbsent(namespace) &&
    isText(takenAt) &&
    !Number.isNaN(Date.parse(takenAt)) &&
    typeof graceMs === 'number' &&
    graceMs >= 0 &&
    (prometheus === 'off' || isRecord(prometheus)) &&
    isListOf(caveats, isGap) &&
    [unusedIn, datedBy].every((names) => isListOf(names, (each) => typeof each === 'string')) &&
    isRecord(fields) &&
    Object.values(fields).every((paths) => isListOf(paths, isText))
  );
}

function isEntry(value: Fields): value is SnapshotEntry {
  const { read, of, object, observation, end } = value;
  if ('object' in value) {
    if (!isText(of) || !isRecord(object) || !isText(object.kind) || !isRecord(object.metadata)) return false;
    return isText(object.metadata.name) && isTextOrAbsent(object.metadata.namespace);
  }
  if ('read' in value) {
    if (!isRecord(read) || !isText(read.kind) || !isRecord(read.query)) return false;
    const { namespace, name, labels, fields } = read.query;
    return (
      [namespace, name].every(isTextOrAbsent) && [labels, fields].every(isTextMap) && (!read.gap || isGap(read.gap))
    );
  }
  if (!('observation' in value)) return typeof end === 'number';
  return isRecord(observation) && isText(observation.probe) && (!observation.gap || isGap(observation.gap));
}

function openSnapshot(header: Fields | undefined, name: string, redactor: Redactor): Snapshot | undefined {
  if (typeof header?.version === 'number' && header.version > SNAPSHOT_VERSION) {
    throw new UserError(
      `${name} has snapshot format ${header.version}, and this release reads up to ${SNAPSHOT_VERSION}`,
      'Upgrade with: kubectl krew upgrade',
    );
  }
  if (!header || !isHeader(header)) return undefined;
  const { origin, context, namespace, takenAt, graceMs, prometheus, datedBy, unusedIn, caveats, fields } = header;
  caveats?.forEach((caveat) => upgradeGap(caveat, 'assumed'));
  const snapshot = new Snapshot(
    { origin, context, namespace, takenAt, graceMs, prometheus, datedBy, unusedIn, caveats },
    redactor,
  );
  for (const [kind, paths] of Object.entries(fields)) snapshot.savedFields.set(kind, paths);
  return snapshot;
}

/** Takes the lines some at a time. Kinds and probes that this release does not know are kept, and never asked for. */
export async function readSnapshot(
  lines: AsyncIterable<string[]>,
  name: string,
  redactor: Redactor,
): Promise<Snapshot> {
  let snapshot: Snapshot | undefined;
  const share = sharingParts();
  let lineNumber = 0;
  let entries = 0;
  let ended = false;
  /** A line that could not be read. If it is the last, the file was cut there. */
  let broken: number | undefined;
  const damaged = (line: number, how: string) => new UserError(`${name}, line ${line}: ${how}`, SAVE_AGAIN);

  for await (const some of lines) {
    for (const line of some) {
      lineNumber++;
      if (!/\S/.test(line)) continue;
      if (broken) throw damaged(broken, 'the snapshot is damaged');
      if (ended) throw damaged(lineNumber, 'there is more after the end of the snapshot');
      const entry = parseLine(line);
      if (!snapshot) {
        snapshot = openSnapshot(entry, name, redactor);
        if (!snapshot) broken = lineNumber;
        continue;
      }
      if (!entry || !isEntry(entry)) {
        broken = lineNumber;
        continue;
      }
      upgradeEntry(entry);
      if ('object' in entry) snapshot.store(entry.of).put(share(entry.object));
      else if ('read' in entry) snapshot.addRead(entry.read);
      else if ('observation' in entry) snapshot.addObservation(entry.observation);
      else if (entry.end === entries) ended = true;
      else throw damaged(lineNumber, `the snapshot was saved with ${entry.end} entries, and has ${entries}`);
      entries++;
    }
  }
  if (snapshot && ended) return snapshot;
  throw damaged(broken ?? lineNumber, 'the snapshot is cut short');
}
