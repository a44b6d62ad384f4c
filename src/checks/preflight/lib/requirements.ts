import { ownKind, type Ref, type Subject } from '../../../engine/index.ts';
import type { TillerSearch } from '../../../facts/subjects/tillers.ts';
import type { Right } from '../../../k8s/probes/helm.ts';

/** What an install needs. Whatever is absent was not asked for. */
export interface Requirements {
  namespace: string;
  /** A semver range. */
  versions?: string;
  nodes?: number;
  /** In cores and bytes, over all its pods. */
  cpu?: number;
  memory?: number;
  /** Empty for the default one. */
  storageClass?: string;
  /** Empty for any. */
  ingressClass?: string;
  loadBalancer?: boolean;
  rights?: Right[];
  tillerNamespace?: TillerSearch['tillerNamespace'];
}

type PreflightRef = Ref & { requirements?: Requirements };

export function preflightRef(requirements: Requirements): PreflightRef {
  return { ...ownKind('Preflight'), name: 'preflight', requirements };
}

export const preflights: Subject<Requirements> = {
  area: 'Preflight',
  kinds: [ownKind('Preflight')],
  abstract: true,
  all: () => [],
  load: (_view, { requirements }: PreflightRef) => requirements,
};
