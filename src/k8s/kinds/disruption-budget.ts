import type { V1PodDisruptionBudget } from '@kubernetes/client-node';
import type { ObjectOf } from '../../engine/index.ts';
import { conditionMask, defineKind } from './define-kind.ts';
import { whole } from './fields.ts';

export const PodDisruptionBudget = defineKind<V1PodDisruptionBudget>()({
  kind: 'PodDisruptionBudget',
  apiVersions: ['policy/v1', 'policy/v1beta1'],
  plural: 'poddisruptionbudgets',
  aliases: ['pdb'],
  namespaced: true,
  keep: {
    spec: true,
    status: {
      conditions: conditionMask,
      ...whole('observedGeneration', 'disruptionsAllowed', 'currentHealthy', 'desiredHealthy', 'expectedPods'),
    },
  },
});
export type PodDisruptionBudget = ObjectOf<typeof PodDisruptionBudget>;
