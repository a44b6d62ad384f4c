import { typeName, type Command, type Ref } from '../engine/index.ts';

export function kubectl(namespace: string | undefined, ...args: string[]): Command {
  return ['kubectl', ...(namespace ? ['-n', namespace] : []), ...args];
}

/** `kubectl -n NAMESPACE VERB KIND NAME ...`; the verb may be two words, as "rollout undo" is. */
export function kubectlOn(object: Ref, verb: string, ...args: string[]): Command {
  return kubectl(object.namespace, ...verb.split(' '), typeName(object), object.name, ...args);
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
