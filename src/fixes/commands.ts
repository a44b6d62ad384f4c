import type { Ref } from '../engine/ref.ts';
import type { Command } from '../engine/report.ts';
import { quoteCommand } from '../text/shell.ts';

// Checks write commands without --context and --kubeconfig; `withConnection` adds them as the report is made.

export function kubectl(namespace: string | undefined, ...args: string[]): Command {
  return ['kubectl', ...(namespace ? ['-n', namespace] : []), ...args];
}

/** `kubectl -n NAMESPACE VERB KIND NAME ...`; the verb may be two words, as "rollout undo" is. */
export function kubectlOn(object: Ref, verb: string, ...args: string[]): Command {
  return kubectl(object.namespace, ...verb.split(' '), object.kind.toLowerCase(), object.name, ...args);
}

export function doctor(namespace: string | undefined, ...args: string[]): Command {
  return ['kubectl', 'doctor', ...args, ...(namespace ? ['-n', namespace] : [])];
}

/** A strategic merge patch: lists of containers and ports merge by their keys. Built-in kinds only. */
export function patch(object: Ref, body: object): Command {
  return kubectlOn(object, 'patch', '-p', JSON.stringify(body));
}

export function mergePatch(object: Ref, body: object): Command {
  return kubectlOn(object, 'patch', '--type=merge', '-p', JSON.stringify(body));
}

export interface PatchStep {
  op: 'add' | 'remove' | 'replace' | 'test';
  path: string;
  value?: unknown;
}

export function jsonPatch(object: Ref, ...steps: PatchStep[]): Command {
  return kubectlOn(object, 'patch', '--type=json', '-p', JSON.stringify(steps));
}

/** A JSON Pointer to a field, with "/" and "~" in its keys escaped. */
export function pointer(...keys: (string | number)[]): string {
  return keys.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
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
