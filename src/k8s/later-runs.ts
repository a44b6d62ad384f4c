import { memoized, refKey, View, type KubeObject, type Metadata } from '../engine/index.ts';
import { Pod, type PodTemplate } from './kinds/index.ts';
import { isMeshSidecar } from './mesh.ts';
import { isReady, notReadySince } from './pods.ts';
import { controllerRefOf } from './workload.ts';

// Jobs and pods that do the same work again, under another name.

/** A number, a version, a commit, a generated suffix, or a word for another try. */
const RUN_MARK = /^(?:v?\d+|(?=.*\d)[a-z\d]{5,}|[b-df-hj-np-tv-z\d]{5}|again|retry|rerun|manual)$/;
const RUN_LABEL = /uid$|job-name$|version$|chart$|revision$|hash$|^run$/;

function stemOf(name: string): string {
  const parts = name.split(/[-.]/);
  return parts.slice(0, Math.max(1, parts.findLastIndex((part) => !RUN_MARK.test(part)) + 1)).join('-');
}

/** Runs that share one of these keys do the same work: the same programs, by the same name or with the same settings. */
export function workKeys({ name }: Metadata, { metadata, spec }: PodTemplate = {}): string[] {
  const containers = (spec?.containers ?? []).filter((container) => !isMeshSidecar(container.name));
  const programs = containers.map(({ image = '' }) => image.replace(/@.*|:[^/]*$/, '')).join();
  const labels = Object.entries(metadata?.labels ?? {}).filter(([key]) => !RUN_LABEL.test(key));
  const settings = containers.map(({ command, args, env, envFrom }) => [command, args, env, envFrom]);
  return [
    `${programs} ${stemOf(name)}`,
    ...(labels.length > 0 ? [programs + JSON.stringify([labels.sort(), settings])] : []),
  ];
}

/** For each key, when the newest of these runs was created. */
export function newestRuns<T extends KubeObject>(
  runs: readonly T[],
  keysOf: (run: T) => string[],
): Map<string, string> {
  const newest = new Map<string, string>();
  for (const run of runs) {
    const created = run.metadata.creationTimestamp ?? '';
    for (const key of keysOf(run)) if (created > (newest.get(key) ?? '')) newest.set(key, created);
  }
  return newest;
}

function podKeys(pod: Pod): string[] {
  const owner = controllerRefOf(pod);
  return [...workKeys(pod.metadata, pod), ...(owner ? [refKey(owner)] : [])];
}

const podsThatWork = memoized((view, namespace: string | undefined) =>
  newestRuns(
    view
      .held(Pod, { namespace })
      .filter((pod) => pod.spec?.restartPolicy !== 'Always' && (isReady(pod) || pod.status?.phase === 'Succeeded')),
    podKeys,
  ),
);

/** Whether a failed pod's work, or its owner's, has gone on since. */
export function hasSuccessor(view: View, pod: Pod): boolean {
  const newest = podsThatWork(view, pod.metadata.namespace);
  return podKeys(pod).some((key) => (newest.get(key) ?? '') >= (notReadySince(pod) ?? '~'));
}

/** Somebody's shell or single command, which ends with the status of whatever they typed last. */
export function wasRunByHand({ metadata: { name, labels = {} }, spec }: Pod): boolean {
  const isKubectls = labels['app.kubernetes.io/managed-by'] === 'kubectl-debug' || labels.run === name;
  return isKubectls || (spec?.containers ?? []).some(({ tty }) => tty);
}
