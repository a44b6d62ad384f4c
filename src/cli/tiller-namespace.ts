import type { HelmQuestion } from '../checks/helm/lib/overview.ts';
import { UserError } from '../text/index.ts';
import { text, type Arguments } from './arguments.ts';
import { valueFlag } from './flags.ts';
import type { Session } from './session.ts';

export const tillerNamespaceFlag = valueFlag("Tiller's namespace; else TILLER_NAMESPACE, else kube-system");

export function tillerNamespaceOf(args: Arguments, { terminal }: Session): HelmQuestion['tillerNamespace'] {
  const flagged = text(args, 'tiller-namespace');
  const name = flagged ?? terminal.env.TILLER_NAMESPACE;
  if (!name) return undefined;
  const from = flagged ? '--tiller-namespace' : 'TILLER_NAMESPACE';
  if (/^[a-z\d]([a-z\d-]*[a-z\d])?$/.test(name)) return { name, from };
  throw new UserError(`${from} cannot be "${name}"`, 'Give the name of a namespace, such as kube-system.');
}
