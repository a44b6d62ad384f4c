import { groupOf, isKind, type Kind } from '../../engine/index.ts';

/** Each Kind that reads such an object, its own first. None where no check reads it. */
export function readingsOf(kinds: readonly Kind[], apiVersion: string, kind: string): readonly Kind[] {
  return kinds.filter((known) => isKind(known, { apiVersion, kind }));
}

/** Old versions whose fields differ from today's. */
export function isRemoved(apiVersion: string, kind: string): boolean {
  return apiVersion === 'extensions/v1beta1' || (apiVersion === 'networking.k8s.io/v1beta1' && kind === 'Ingress');
}

/** The built-in kind that "deployment", or a Deployment of "v1", stands for. Other groups may have any kinds. */
export function kindMeant(kinds: readonly Kind[], apiVersion: string, kind: string): Kind | undefined {
  if (!['', 'apps', 'batch', 'networking.k8s.io'].includes(groupOf(apiVersion))) return undefined;
  const letters = kind.normalize('NFKC').toLowerCase().replace(/\W/g, '');
  return kinds.find((known) => !known.custom && known.kind.toLowerCase() === letters);
}
