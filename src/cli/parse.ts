import yargs, { type Argv } from 'yargs';
import manifest from '../../package.json' with { type: 'json' };
import { catalog } from '../app/catalog.ts';
import { findKind } from '../engine/index.ts';
import { nearest, UserError } from '../text/index.ts';
import { text, type Arguments } from './arguments.ts';
import type { CommandDefinition } from './command.ts';
import { commandNames, commands, nameOf } from './commands/index.ts';
import { commonFlags } from './flags.ts';

export type Parsed = { command: CommandDefinition; args: Arguments } | { output: string };

/** Leaves yargs once a command is chosen. It would go on to lay out that command's help, which nobody asked for. */
const CHOSEN = new Error('a command was chosen');

/** kubectl takes "-ojson" and "-nshop". */
function splitJoinedFlags(argv: readonly string[]): string[] {
  return argv.flatMap((word) => /^(-[nolfsc])=?(.+)$/s.exec(word)?.slice(1) ?? [word]);
}

function usageError(message: string, command: CommandDefinition | undefined): UserError {
  const name = command && commandNames.includes(nameOf(command)) ? `${nameOf(command)} ` : '';
  const help = `See: kubectl doctor ${name}--help`;
  const unknown = /^Unknown arguments?: ([^,]*)/.exec(message)?.[1];
  if (unknown !== undefined) {
    const near = nearest(unknown, Object.keys({ ...commonFlags, ...command?.options }));
    return new UserError(
      `Unknown flag ${unknown.length > 1 ? '--' : '-'}${unknown}`,
      near ? `Did you mean --${near}?` : help,
    );
  }
  const bare = /^Not enough arguments following: (.*)/.exec(message)?.[1];
  if (bare) return new UserError(`${bare.length > 1 ? '--' : '-'}${bare} needs a value`, help);
  const extra = /^Unknown commands?: (.*)/.exec(message)?.[1];
  if (extra) return new UserError(`Too many arguments: ${extra}`, help);
  if (!message.startsWith('Not enough non-option')) return new UserError(message, help);
  return new UserError(`An argument is missing: kubectl doctor ${command?.usage ?? ''}`, help);
}

function rejectUnknownCommand(args: Arguments): void {
  const word = text(args, 'type');
  if (word === undefined || word.includes('/') || findKind(catalog.kinds, word)) return;
  const near = nearest(word, commandNames);
  throw new UserError(
    `"${word}" is neither a command nor a type`,
    near ? `Did you mean: kubectl doctor ${near}` : `Name an object with its type, as deploy/${word}, or see --help.`,
  );
}

/** Each command has a line to itself, which a table of two columns would wrap. */
function epilogueOf({ examples, without }: CommandDefinition): string {
  return [
    'Examples:',
    ...examples.map(([words, purpose]) => `  # ${purpose}\n  ${`kubectl doctor ${words}`.trim()}`),
    '',
    ...(without?.includes('context') ? [] : ["kubectl's connection flags work too, such as --as: see --help-all."]),
    'Exit status: 0 all well, 1 faults found, 2 no diagnosis, 3 could not see.',
  ].join('\n');
}

const connectionFlags = Object.keys(commonFlags).filter((name) => commonFlags[name]?.hidden);

function describeCommand(parser: Argv, command: CommandDefinition, showsAll: boolean): Argv {
  const { usage, options = {}, without = [] } = command;
  // As an option that takes one value, a positional may be "-".
  for (const [, name = ''] of usage.matchAll(/[<[](\w+)/g))
    parser.option(name, { type: 'string', nargs: 1, hidden: true });
  const showsConnection = showsAll && !without.includes('context');
  for (const flag of [...without, ...(showsConnection ? [] : connectionFlags)]) parser.hide(flag);
  return parser.options(options).epilogue(epilogueOf(command));
}

export function parseArguments(argv: readonly string[], width: number): Parsed {
  let chosen: CommandDefinition | undefined;
  let parsed: Parsed = { output: '' };
  const words = splitJoinedFlags(argv);
  const showsAll = words.includes('--help-all');
  const parser = yargs()
    .scriptName('kubectl doctor')
    .locale('en')
    .parserConfiguration({
      'camel-case-expansion': false,
      'boolean-negation': false,
      'dot-notation': false,
      'parse-numbers': false,
      'parse-positional-numbers': false,
    })
    // yargs can't show a flag again once it is hidden, so each command hides its own.
    .options(Object.fromEntries(Object.entries(commonFlags).map(([name, flag]) => [name, { ...flag, hidden: false }])))
    .version(manifest.version)
    .alias('help', 'h')
    .option('help-all', { type: 'boolean', describe: 'Show help, with the connection flags' })
    .wrap(width)
    .strictOptions()
    .fail((message: string | null, error: Error | undefined) => {
      throw error instanceof UserError ? error : usageError(message ?? error?.message ?? '', chosen);
    });
  for (const command of commands) {
    parser.command({
      command: command.usage,
      aliases: command.aliases,
      describe: command.describe,
      builder: (inner) => describeCommand(inner, (chosen = command), showsAll),
      handler(args) {
        const extra = args._.slice(nameOf(command) === '$0' ? 0 : 1);
        if (nameOf(command) === '$0') rejectUnknownCommand(args);
        if (extra.length > 0) throw usageError(`Unknown command: ${extra.join(' ')}`, command);
        parsed = { command, args };
        throw CHOSEN;
      },
    });
  }
  try {
    parser.parseSync(showsAll ? [...words, '--help'] : words, {}, (_error, _args, output) => {
      // Every flag takes text, so yargs' notes on types only crowd the help.
      if (output) parsed = { output: `${output.replace(/\s*\[(string|boolean|default|required)\]/g, '')}\n` };
    });
  } catch (error) {
    if (error !== CHOSEN) throw error;
  }
  return parsed;
}
