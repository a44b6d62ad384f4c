import type { V1Role, V1RoleBinding } from '@kubernetes/client-node';
import type { ObjectOf } from '../../engine/index.ts';
import { defineKind } from './define-kind.ts';

// Read only for a pod that was refused a right.
const rbac = { apiVersions: ['rbac.authorization.k8s.io/v1'], namespaced: true, onDemand: true };

export const Role = defineKind<V1Role>()({ ...rbac, kind: 'Role', plural: 'roles', keep: { rules: true } });
export type Role = ObjectOf<typeof Role>;

export const RoleBinding = defineKind<V1RoleBinding>()({
  ...rbac,
  kind: 'RoleBinding',
  plural: 'rolebindings',
  keep: {
    roleRef: true,
    // The other subjects are people.
    subjects: (all) =>
      all.map(({ kind, name, namespace }) => (kind === 'ServiceAccount' ? { kind, name, namespace } : { kind })),
  },
});
export type RoleBinding = ObjectOf<typeof RoleBinding>;

export const rbacKinds = [Role, RoleBinding];
