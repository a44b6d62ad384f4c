import type { V1Secret } from '@kubernetes/client-node';
import type { ObjectOf } from '../../engine/index.ts';
import { tlsFactsOf } from '../certificates.ts';
import { defineKind } from './define-kind.ts';

/** No value is ever kept. */
export const Secret = defineKind<V1Secret>()({
  kind: 'Secret',
  apiVersions: ['v1'],
  plural: 'secrets',
  namespaced: true,
  onDemand: true,
  keep: { type: true },
  derive: { keys: (raw) => Object.keys({ ...raw.data, ...raw.stringData }).sort(), tls: (raw) => tlsFactsOf(raw) },
});
export type Secret = ObjectOf<typeof Secret>;
