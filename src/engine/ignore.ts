import picomatch from 'picomatch/posix.js';
import type { KubeObject } from './kind.ts';
import { qualifiedName, type Ref } from './ref.ts';

const IGNORE_ANNOTATION = 'kubectl-doctor/ignore';

/** `--ignore ID[:OBJECT-GLOB]` */
export interface IgnoreRule {
  id: string;
  objects?: string;
  /** Why, where a project's file gives it. */
  reason?: string;
}

function spellings(object: Ref): string[] {
  const names = [object.name, qualifiedName(object)];
  return [...names, ...names.map((name) => `${object.kind}/${name}`)];
}

/** The glob may be written as NAME, NAMESPACE/NAME, KIND/NAME or KIND/NAMESPACE/NAME. */
function isIgnoredByRule(rules: readonly IgnoreRule[], id: string, object: Ref): boolean {
  return rules.some(
    (rule) =>
      rule.id === id &&
      (!rule.objects ||
        spellings(object).some((name) => picomatch.isMatch(name, rule.objects ?? '', { nocase: true }))),
  );
}

/** The annotation holds finding ids, separated by commas, or "*" for all. */
function isIgnoredByAnnotation(id: string, object: KubeObject | undefined): boolean {
  const ids = object?.metadata.annotations?.[IGNORE_ANNOTATION]?.split(/[\s,]+/) ?? [];
  return ids.includes(id) || ids.includes('*') || ids.includes('true');
}

/** By a rule that names it, or by the annotation of any of these objects. */
export function isIgnored(
  rules: readonly IgnoreRule[],
  id: string,
  object: Ref,
  annotated: (KubeObject | undefined)[],
) {
  return isIgnoredByRule(rules, id, object) || annotated.some((each) => isIgnoredByAnnotation(id, each));
}
