// Which fields an expression reads, so that no more of an object is kept than is judged.
import type { ASTNode } from '@marcbachmann/cel-js';
import { bindingIn, partsOf } from './syntax.ts';

type Scope = ReadonlyMap<string, string | undefined>;

/** The field that a node stands for, if it is one. A path passes through lists. */
function fieldAt(node: ASTNode, scope: Scope, read: string[]): string | undefined {
  if (node.op === 'id') return scope.get(node.args);
  if (node.op === '.' || node.op === '.?') {
    const outer = fieldAt(node.args[0], scope, read);
    return outer && `${outer}.${node.args[1]}`;
  }
  const use = (part: ASTNode, within = scope) => {
    const field = fieldAt(part, within, read);
    if (field) read.push(field);
  };
  const binding = bindingIn(node);
  if (!binding) {
    for (const part of partsOf(node)) use(part);
    return undefined;
  }
  const source = fieldAt(binding.source, scope, read);
  for (const body of binding.bodies) use(body, new Map(scope).set(binding.variable, source));
  if (source && !read.some((field) => `${field}.`.startsWith(`${source}.`))) read.push(source);
  return binding.macro === 'filter' ? source : undefined;
}

/** Dotted paths, such as "spec.containers.image". */
export function fieldsReadBy(root: ASTNode): string[] {
  const read: string[] = [];
  const whole = fieldAt(root, new Map(['metadata', 'spec', 'status'].map((name) => [name, name])), read);
  return whole ? [...read, whole] : read;
}
