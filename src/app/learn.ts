import { observationKey, Snapshot, uniqueBy, type Catalog, type Kind } from '../engine/index.ts';
import { servedKind } from '../k8s/kinds/index.ts';
import { discovery, type Discovered } from '../k8s/probes/discovery.ts';
import { ApiError } from '../kube/api-error.ts';
import type { ApiClient } from '../kube/api.ts';

async function discoveredIn(source: ApiClient | Snapshot, signal?: AbortSignal): Promise<Discovered | undefined> {
  if (source instanceof Snapshot) {
    return source.observations.get(observationKey(discovery.id, {}))?.result as Discovered | undefined;
  }
  const [{ discover }, { explainFailure }] = await Promise.all([
    import('../probes/discovery.ts'),
    import('../kube/explain-failure.ts'),
  ]);
  try {
    return await discover(source, signal);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.failure === 'forbidden' || error.failure === 'not-found') return undefined;
    throw explainFailure(error, source);
  }
}

/**
 * Adds the kinds that a cluster serves, or that files hold, so that a type can be named as kubectl takes it. Where two
 * share a name, Kubernetes' own comes first, then one that is served and that we know, then any that is served.
 */
export async function learnKinds(
  catalog: Catalog,
  source: ApiClient | Snapshot,
  signal?: AbortSignal,
): Promise<Catalog> {
  const served = ((await discoveredIn(source, signal))?.kinds ?? []).map((address) => {
    const kind = servedKind(address);
    const names = [...(kind.aliases ?? []), ...(address.aliases ?? [])];
    return kind.untyped ? kind : { ...kind, aliases: names };
  });
  const ordered: Kind[] = [
    ...catalog.kinds.filter(({ custom }) => !custom),
    ...served.filter(({ untyped }) => !untyped),
    ...served,
    ...catalog.kinds,
  ];
  return { ...catalog, kinds: uniqueBy(ordered, ({ id }) => id) };
}
