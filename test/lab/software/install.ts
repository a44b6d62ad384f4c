import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { setting, type Cluster } from '../cluster.ts';
import type { Manifest } from '../manifests.ts';

/** A path in a Go module that shell/programs.sh fetched, such as "metallb/config". */
export function source(path: string) {
  return `${setting('LAB_ROOT')}/sources/${path}`;
}

export function parseManifests(text: string) {
  return parseAllDocuments(text, { version: '1.1' }).flatMap((document) => document.toJS({ maxAliasCount: -1 }) ?? []);
}

export function readManifests(path: string) {
  return parseManifests(readFileSync(source(path), 'utf8'));
}

/** Puts a lab image in a workload, and makes its probes quick to pass and slow to fail on a busy machine. */
export function runFromLab(workload, image: string) {
  const [container] = workload.spec.template.spec.containers;
  container.image = `lab.test/${image}:1`;
  const patience = { timeoutSeconds: 10, failureThreshold: 30 };
  Object.assign(container.readinessProbe, { initialDelaySeconds: 0, periodSeconds: 1, ...patience });
  Object.assign(container.livenessProbe, patience);
  return container;
}

/** Applies objects that stay until the cluster ends. */
export async function applyForGood(cluster: Cluster, items: Manifest[]) {
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  await cluster.kubectl('apply --server-side --force-conflicts --validate=false -f -', { input });
}

/** Makes an installer run once for each cluster, however many tests ask. */
export function oncePerCluster(install: (cluster: Cluster) => Promise<void>) {
  const begun = new Map<string, Promise<void>>();
  return (cluster: Cluster) => {
    if (!begun.has(cluster.name)) begun.set(cluster.name, install(cluster));
    return begun.get(cluster.name) as Promise<void>;
  };
}
