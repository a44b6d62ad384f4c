import type { Catalog, Snapshot } from '../../engine/index.ts';
import { listOf, UserError } from '../../text/index.ts';
import type { Contents } from './contents.ts';
import { findInputs, isDumpedLog, linesOf, WHAT_IS_READ, type Input, type Stdin } from './inputs.ts';
import { readSnapshot, startsSnapshot } from './read-snapshot.ts';
import { Splitter } from './splitter.ts';

export interface FileOptions extends Pick<Catalog, 'kinds' | 'moreFields'> {
  stdin: Stdin;
  /** For manifests that name none. */
  namespace: string | undefined;
  signal?: AbortSignal;
}

type Lines = AsyncIterable<string[]>;

/** The first line that is not blank, and all the lines again. */
async function peek(lines: Lines): Promise<[string | undefined, Lines]> {
  const iterator = lines[Symbol.asyncIterator]();
  let blank = 0;
  let next = await iterator.next();
  for (; !next.done && !next.value.some((line) => line.trim()); next = await iterator.next())
    blank += next.value.length;
  const head = next.done ? [] : next.value;
  async function* again(): Lines {
    try {
      for (; blank > 0; blank -= 1000) yield Array<string>(Math.min(blank, 1000)).fill('');
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [head.find((line) => line.trim())?.trim(), again()];
}

function noObjects(name: string, firstLine: string | undefined): UserError {
  if (firstLine === undefined) return new UserError(`${name} is empty`, 'Check that the command that wrote it worked.');
  const isTable = /^(?:NAME|NAMESPACE|LAST SEEN) {2,}[A-Z]|^Name: {2,}/.test(firstLine);
  return isTable
    ? new UserError(`${name} holds what kubectl prints for people, not objects`, 'Save them with: kubectl get -o yaml')
    : new UserError(`${name} holds no Kubernetes object`, `${WHAT_IS_READ}\nFor a log: kubectl doctor logs FILE`);
}

async function readObjects(input: Input, firstLine: string | undefined, lines: Lines, contents: Contents) {
  const { name, found } = input;
  const before = contents.recognised + contents.logs.length;
  const splitter = new Splitter(name, contents);
  try {
    for await (const some of lines) for (const line of some) splitter.write(line);
    splitter.end();
  } catch (error) {
    // Text that does not even begin as YAML or JSON is no broken file, but another sort of file.
    const isOtherText = !/^(?:[#%{[]|-[ -]|["']?[\w.-]+["']?:(?: {0,1}\S|$))/.test(firstLine ?? '');
    const isFirst = contents.recognised + contents.logs.length === before;
    throw error instanceof UserError && isOtherText && isFirst && /not valid YAML/.test(error.message)
      ? noObjects(name, firstLine)
      : error;
  }
  if (!found && contents.recognised + contents.logs.length === before) throw noObjects(name, firstLine);
}

/** A log is only evidence, and may hold any bytes: one that can't be read does not stop the diagnosis. */
async function readDumpedLog(input: Input, contents: Contents, signal: AbortSignal | undefined): Promise<void> {
  const splitter = new Splitter(input.name, { onDocument: () => undefined, onLog: contents.onLog.bind(contents) });
  try {
    for await (const some of linesOf(input, signal)) for (const line of some) splitter.write(line);
    splitter.end();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    contents.caveats.push({ code: 'failed', what: input.name, reason: 'could not be read as a log' });
  }
}

/** Reads what `-f` names into one snapshot. */
export async function loadFiles(paths: readonly string[], options: FileOptions): Promise<Snapshot> {
  const inputs = await findInputs(paths, options.stdin);
  // Imported late: a snapshot needs neither the YAML parsers nor the API's types.
  const open = async () => new (await import('./contents.ts')).Contents(options);
  let contents: Contents | undefined;
  for (const input of inputs) {
    if (isDumpedLog(input)) {
      await readDumpedLog(input, (contents ??= await open()), options.signal);
      continue;
    }
    const [firstLine, lines] = await peek(linesOf(input, options.signal));
    if (!startsSnapshot(firstLine)) await readObjects(input, firstLine, lines, (contents ??= await open()));
    else if (inputs.length === 1) return readSnapshot(lines, input.name);
    else {
      throw new UserError(
        `${input.name} is a snapshot, which is one moment of one cluster and cannot be mixed with other files`,
        'Give it alone. To compare clusters: kubectl doctor federation -f A -f B',
      );
    }
  }
  if (!contents || (contents.found.length === 0 && !contents.listings.some(({ of }) => of))) {
    const names = listOf(paths.map((path) => (path === '-' ? 'standard input' : path)));
    throw new UserError(
      `There is no object of a kind that is checked in ${names}`,
      contents?.caveats[0]
        ? `${contents.caveats[0].what}: ${contents.caveats[0].reason}.`
        : 'Include the workloads, Services or Ingresses, as in: kubectl get all,ingress -o yaml',
    );
  }
  const { assemble } = await import('./assemble.ts');
  return assemble(contents, options.namespace);
}
