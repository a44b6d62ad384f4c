import type { ASTNode } from '@marcbachmann/cel-js';

/** A macro that names a value, as `list.exists(x, …)` and `cel.bind(x, value, …)` do. */
interface Binding {
  macro: string;
  variable: string;
  source: ASTNode;
  bodies: ASTNode[];
}

export function bindingIn(node: ASTNode): Binding | undefined {
  if (node.op !== 'rcall') return undefined;
  const [macro, receiver, [variable, ...rest]] = node.args;
  if (variable?.op !== 'id' || !/^(?:all|exists|exists_one|map|filter|bind)$/.test(macro)) return undefined;
  const [source = receiver, ...bodies] = macro === 'bind' ? rest : [receiver, ...rest];
  return { macro, variable: variable.args, source, bodies };
}

export function partsOf(node: ASTNode): ASTNode[] {
  if (node.op === 'value' || node.op === 'id') return [];
  return [node.args].flat(2).filter((part): part is ASTNode => typeof part !== 'string');
}
