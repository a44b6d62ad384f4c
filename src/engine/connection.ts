import { listOf, quoteCommand } from '../text/index.ts';
import { unique } from './collections.ts';
import type { Command, Fix } from './report.ts';

// Checks write commands without --context and --kubeconfig; `withConnection` adds them as the report is made.

export function doctor(namespace: string | undefined, ...args: string[]): Command {
  return ['kubectl', 'doctor', ...args, ...(namespace ? ['-n', namespace] : [])];
}

/** The flags, other than credentials, that chose this run's cluster and user: `[['--context', 'prod']]`. */
export type Connection = readonly (readonly [flag: string, value: string])[];

type Instructions = Pick<Fix, 'commands' | 'steps'>;

const HELM_2_FLAGS: Record<string, string> = { '--kubeconfig': '--kubeconfig', '--context': '--kube-context' };
const HELM_FLAGS: Record<string, string> = {
  ...HELM_2_FLAGS,
  '--server': '--kube-apiserver',
  '--as': '--kube-as-user',
  '--as-group': '--kube-as-group',
  '--certificate-authority': '--kube-ca-file',
  '--tls-server-name': '--kube-tls-server-name',
  '--insecure-skip-tls-verify': '--kube-insecure-skip-tls-verify',
};

// A boolean flag takes its value only after "=".
const toWords = (connection: Connection) =>
  connection.flatMap(([flag, value]) => (value === 'true' ? [`${flag}=true`] : [flag, value]));

/** Makes a kubectl command reach the cluster that this run did, wherever it is pasted. */
export function withConnection(command: Command, connection: Connection): Command {
  const [program = '', ...args] = command;
  if (program !== 'kubectl') return command;
  // kubectl finds a plugin only when its name comes first.
  return args[0] === 'doctor' ? [...command, ...toWords(connection)] : [program, ...toWords(connection), ...args];
}

/** Helm has no --cluster and no --user, so these become a context, which a first command adds to the kubeconfig. */
function helmWithConnection([program = '', ...args]: Command, connection: Connection) {
  const { '--cluster': cluster, '--user': user } = Object.fromEntries(connection);
  const given = (...flags: string[]) => connection.filter(([flag]) => flags.includes(flag));
  const context = cluster && user && `${user}@${cluster}-for-helm`;
  const replaced = given('--context', '--cluster', '--user');
  const chosen: Connection = context
    ? [...connection.filter((each) => !replaced.includes(each)), ['--context', context]]
    : connection;
  const names = args.includes('--tiller-namespace') ? HELM_2_FLAGS : HELM_FLAGS;
  const helm = [program, ...toWords(chosen.map(([flag, value]) => [names[flag] ?? flag, value])), ...args];
  const addContext = context
    ? [['kubectl', 'config', 'set-context', context, ...toWords(given('--kubeconfig', '--cluster', '--user'))]]
    : [];
  return { commands: [...addContext, helm], lacking: chosen.map(([flag]) => flag).filter((flag) => !names[flag]) };
}

/**
 * The commands of a fix, as they reach this run's cluster. Where Helm lacks one of the run's flags, it would act on
 * another cluster or as someone else: then there are steps in place of commands.
 */
export function connected({ commands, steps = [] }: Instructions, connection: Connection): Instructions {
  const all = commands.map((command) =>
    command[0] === 'helm'
      ? helmWithConnection(command, connection)
      : { commands: [withConnection(command, connection)], lacking: [] },
  );
  const lacking = unique(all.flatMap((each) => each.lacking));
  if (lacking.length === 0)
    return { commands: all.flatMap((each) => each.commands), ...(steps.length > 0 && { steps }) };
  const lead = `Helm has no ${listOf(lacking, 6, 'or')}. Switch to a context that needs none, then run`;
  return {
    commands: [],
    steps: [...steps, ...commands.map((command) => `${lead}: ${quoteCommand(command, 'posix')}`)],
  };
}

/** A command for the end of a sentence. It reaches this run's cluster too, and is quoted as for a POSIX shell. */
export function inlineCommand({ connection }: { connection: Connection }, command: Command): string {
  const { commands, steps } = connected({ commands: [command] }, connection);
  return steps?.[0] ?? commands.map((each) => quoteCommand(each, 'posix')).join(' && ');
}
