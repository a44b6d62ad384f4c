import { clusterKinds } from './cluster.ts';
import { configurationKinds } from './configuration.ts';
import { helmKinds } from './helm.ts';
import { hubKinds } from './hubs.ts';
import type { Kind } from './kind.ts';
import { loadBalancerKinds } from './load-balancers.ts';
import { networkKinds } from './network.ts';
import { Pod } from './pod.ts';
import { routingKinds } from './routing.ts';
import { Secret } from './secret.ts';
import { storageKinds } from './storage.ts';
import { workloadKinds } from './workloads.ts';

export const kinds: readonly Kind[] = [
  Pod,
  Secret,
  ...workloadKinds,
  ...networkKinds,
  ...routingKinds,
  ...configurationKinds,
  ...storageKinds,
  ...clusterKinds,
  ...loadBalancerKinds,
  ...helmKinds,
  ...hubKinds,
];

/** Finds a kind by any of kubectl's spellings: "deploy", "Deployment", "deployments.apps", "deployment.v1.apps". */
export function kindNamed(spelling: string): Kind | undefined {
  const [name = '', ...qualifiers] = spelling.toLowerCase().split('.');
  const group = qualifiers.filter((part) => !/^v\d/.test(part)).join('.');
  return kinds.find(
    (kind) =>
      [kind.kind.toLowerCase(), kind.plural, ...(kind.aliases ?? [])].includes(name) &&
      (!group || kind.resource === `${kind.plural}.${group}`),
  );
}
