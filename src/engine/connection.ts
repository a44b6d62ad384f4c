import { quoteCommand } from '../text/index.ts';
import type { Command } from './report.ts';

// Checks write commands without --context and --kubeconfig; `withConnection` adds them as the report is made.

export function doctor(namespace: string | undefined, ...args: string[]): Command {
  return ['kubectl', 'doctor', ...args, ...(namespace ? ['-n', namespace] : [])];
}

/** The flags, other than credentials, that chose this run's cluster and user: `[['--context', 'prod']]`. */
export type Connection = readonly (readonly [flag: string, value: string])[];

const HELM_FLAGS: Record<string, string> = {
  '--kubeconfig': '--kubeconfig',
  '--context': '--kube-context',
  '--server': '--kube-apiserver',
  '--as': '--kube-as-user',
  '--as-group': '--kube-as-group',
  '--certificate-authority': '--kube-ca-file',
  '--tls-server-name': '--kube-tls-server-name',
};

/** Makes a command reach the cluster that this run did, wherever it is pasted. */
export function withConnection(command: Command, connection: Connection): Command {
  const [program = '', ...args] = command;
  if (program === 'helm') {
    const flags = connection.flatMap(([flag, value]) => (HELM_FLAGS[flag] ? [HELM_FLAGS[flag], value] : []));
    return [program, ...flags, ...args];
  }
  if (program !== 'kubectl') return command;
  // A boolean flag takes its value only after "=".
  const flags = connection.flatMap(([flag, value]) => (value === 'true' ? [`${flag}=true`] : [flag, value]));
  // kubectl finds a plugin only when its name comes first.
  return args[0] === 'doctor' ? [...command, ...flags] : [program, ...flags, ...args];
}

/** A command for the middle of a sentence. It reaches this run's cluster too, and is quoted as for a POSIX shell. */
export function inlineCommand({ connection }: { connection: Connection }, command: Command): string {
  return quoteCommand(withConnection(command, connection), 'posix');
}
