import { escapeUnprintable } from './printable.ts';

/** `powershell` is Windows PowerShell 5.1, which drops an argument's double quotes unless they are escaped; `pwsh` is 7. */
export type Shell = 'posix' | 'powershell' | 'pwsh';

export function shellOf(platform: string, env: Record<string, string | undefined>): Shell {
  if (platform !== 'win32' || env.MSYSTEM) return 'posix';
  return /\\PowerShell\\7/i.test(env.PSModulePath ?? '') ? 'pwsh' : 'powershell';
}

const hasUnprintable = (word: string) => escapeUnprintable(word, () => '') !== word;

function posixWord(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** dash has no $'...', and $(...) drops a word's last line breaks. So printf writes the whole line, and eval runs it. */
function posixLine(command: readonly string[]): string {
  const line = command.map(posixWord).join(' ');
  if (!hasUnprintable(line)) return line;
  const octal = (character: string) =>
    [...new TextEncoder().encode(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  return `eval "$(printf '${escapeUnprintable(line.replace(/[\\'%!]/g, octal), octal)}')"`;
}

function powerShellWord(word: string, shell: Shell): string {
  if (/^(--?[a-z][a-z-]*(=\w+)?|[a-z][\w=:./-]*|\d+)$/i.test(word)) return word;
  const passed = shell === 'powershell' ? word.replace(/(?<!\\)(\\*)"/g, '$1$1\\"') : word;
  // PowerShell takes curly quotes for straight ones.
  if (!hasUnprintable(passed)) return `'${passed.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
  const literal = passed.replace(/[`$"\u201c-\u201e]/g, '`$&');
  return `"${escapeUnprintable(literal, (character) => `$([char]${character.charCodeAt(0)})`)}"`;
}

/** One line that the shell reads back as exactly these arguments. */
export function quoteCommand(command: readonly string[], shell: Shell): string {
  return shell === 'posix' ? posixLine(command) : command.map((word) => powerShellWord(word, shell)).join(' ');
}
