import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
import { addAbortSignal, type Readable } from 'node:stream';
import { compareText, unique } from '../../engine/index.ts';
import { decode } from '../../text/decode.ts';
import { UserError } from '../../text/index.ts';
import { logAt } from './bundle-layout.ts';
import { LIMITS, tooLarge } from './limits.ts';

export const WHAT_IS_READ =
  '-f reads a snapshot, what kubectl get, describe or cluster-info dump prints, a support bundle, or manifests.';

export type Stdin = Readable & { isTTY?: boolean };

/** One file, or standard input. */
export interface Input {
  name: string;
  /** Found in a folder or an archive, where files that hold no objects are passed over. */
  found: boolean;
  /** It can be opened only once. */
  isStdin?: boolean;
  open(): Readable;
}

const OBJECT_FILE = /\.(ya?ml|json)(\.gz)?$/i;
const DUMPED_LOG = 'logs.txt';
/** Files that mark a folder as the source of manifests, and the command that renders it. */
const RENDERERS: [RegExp, string][] = [
  [/^Chart\.yaml$/, 'helm template'],
  [/^kustomization(\.ya?ml)?$/i, 'kubectl kustomize'],
];
const PROBLEMS: Partial<Record<string, string>> = {
  ENOENT: 'there is no such file or folder',
  ENOTDIR: 'there is no such file or folder',
  EACCES: 'permission denied',
};

export function unreadable(name: string, error: unknown): unknown {
  const { code = '', syscall, message, path = name } = error as NodeJS.ErrnoException;
  if (!syscall) return error;
  return new UserError(
    `Cannot read ${path}: ${PROBLEMS[code] ?? message}`,
    /^https?:\/\//.test(name) ? 'Download it first: -f opens no connection.' : 'Check the path, and who may read it.',
  );
}

export const slashed = (path: string): string => path.replaceAll(sep, '/');

/** Whether a file in a folder or an archive is read. */
export const isRead = (path: string): boolean =>
  OBJECT_FILE.test(path) || basename(path) === DUMPED_LOG || logAt(slashed(path)) !== undefined;

const fileInput = (name: string, found: boolean): Input => ({ name, found, open: () => createReadStream(name) });

/** Hidden entries are left out, and links to folders are not followed. */
async function filesUnder(root: string): Promise<string[]> {
  const files: string[] = [];
  const folders = [root];
  let seen = 0;
  for (const folder of folders) {
    const entries = await readdir(folder, { withFileTypes: true });
    if ((seen += entries.length) > LIMITS.entries) {
      throw new UserError(`${root} holds more than the limit of ${LIMITS.entries} files`, 'Name a folder inside it.');
    }
    for (const entry of entries.filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')) {
      const path = join(folder, entry.name);
      const renderer = RENDERERS.find(([mark]) => mark.test(entry.name))?.[1];
      if (renderer) {
        throw new UserError(
          `${folder} holds ${entry.name}, so its files are not yet the manifests that would be applied`,
          `Render it first: ${renderer} ${/^[./]/.test(folder) ? '' : './'}${folder} | kubectl doctor -f -`,
        );
      }
      if (entry.isDirectory()) folders.push(path);
      else if (!isRead(path)) continue;
      else if (entry.isFile() || (await stat(path).catch(() => undefined))?.isFile() !== false) files.push(path);
    }
  }
  return files.sort(compareText);
}

async function inputsAt(path: string, stdin: Stdin): Promise<Input[]> {
  if (path === '-') {
    if (!stdin.isTTY) return [{ name: 'standard input', found: false, isStdin: true, open: () => stdin }];
    throw new UserError(
      '-f - reads standard input, and nothing is piped into it',
      'Name a file, or use a pipe: helm template . | kubectl doctor -f -',
    );
  }
  if (!(await stat(path)).isDirectory()) return [fileInput(path, false)];
  const files = await filesUnder(path);
  if (files.length === 0) throw new UserError(`The folder ${path} holds no .yaml, .yml or .json file`, WHAT_IS_READ);
  return files.map((file) => fileInput(file, true));
}

export async function findInputs(paths: readonly string[], stdin: Stdin): Promise<Input[]> {
  const each = unique(paths).map((path) =>
    inputsAt(path, stdin).catch((error: unknown) => {
      throw unreadable(path, error);
    }),
  );
  return (await Promise.all(each)).flat();
}

/** What `cluster-info dump --output-directory` writes for each pod. */
export const isDumpedLog = ({ name, found }: Input): boolean => found && basename(name) === DUMPED_LOG;

/** An input that is an archive, and so has no lines of its own. */
export class Packed extends UserError {
  readonly format: string;

  constructor(name: string, format: string) {
    super(`${name} is a ${format} file`, 'Save it, and give -f its name.');
    this.format = format;
  }
}

function refusal(name: string, archive: { kind: string } | undefined): UserError {
  if (archive?.kind === 'tar' || archive?.kind === 'zip') return new Packed(name, archive.kind);
  return archive
    ? new UserError(`${name} is a ${archive.kind} file`, 'Unpack it first, and name the file or folder that it holds.')
    : new UserError(`${name} holds binary data, not YAML or JSON`, WHAT_IS_READ);
}

/** The lines of an input, some at a time. LF, CRLF and a lone CR each end one. */
export async function* linesOf(input: Input, signal?: AbortSignal): AsyncIterable<string[]> {
  const { name } = input;
  const bytes = signal ? addAbortSignal(signal, input.open()) : input.open();
  const gzip = { damaged: false };
  let pending = '';
  let afterReturn = false;
  let line = 1;
  try {
    const texts = decode(bytes, {
      onDamage: () => (gzip.damaged = true),
      refuse: (archive) => refusal(name, archive),
    });
    for await (const text of texts) {
      if (!text) continue;
      const lines = text.split(text.includes('\r') ? /\r*\n|\r/ : '\n');
      if (afterReturn && text.startsWith('\n')) lines.shift();
      afterReturn = text.endsWith('\r');
      lines[0] = pending + (lines[0] ?? '');
      pending = lines.pop() ?? '';
      line += lines.length;
      if (pending.length > LIMITS.document) throw tooLarge({ file: name, line }, 'document');
      if (lines.length > 0) yield lines;
    }
  } catch (error) {
    throw unreadable(name, error);
  }
  if (gzip.damaged) throw new UserError(`${name} is cut short or damaged: it does not unpack`, 'Get a fresh copy.');
  if (pending) yield [pending];
}
