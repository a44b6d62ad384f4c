// Small parts that the table and the rules build their advice from.

import { doctor } from '../fixes/commands.ts';
import { ref, type Ref } from '../engine/ref.ts';
import type { Command } from '../engine/report.ts';

export const SWEEP = doctor(undefined, '-A');

/** From "shop/web" or "web". */
export function objectNamed(kind: string, name: string): Ref {
  const slash = name.indexOf('/');
  return ref(kind, name.slice(0, Math.max(slash, 0)), name.slice(slash + 1));
}

const COMMANDS: Partial<Record<string, string>> = {
  Service: 'svc',
  Ingress: 'ingress',
  Pod: 'pod',
  HelmRelease: 'helm',
};

/** The object to change and the command that diagnoses it. Without a name, the command looks at all of that kind. */
export function about(kind: string, name: string | undefined): { object?: Ref; confirm: Command } {
  const command = COMMANDS[kind];
  if (!name) return { confirm: command ? doctor(undefined, command, '-A') : SWEEP };
  const object = objectNamed(kind, name);
  const target = command ? [command, object.name] : [`${kind.toLowerCase()}/${object.name}`];
  return { object, confirm: doctor(object.namespace, ...target) };
}
