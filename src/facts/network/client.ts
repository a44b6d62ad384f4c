import { describeRef, type View } from '../../engine/index.ts';
import type { Pod } from '../../k8s/kinds/index.ts';
import { isMeshSidecar } from '../../k8s/mesh.ts';
import { isActive, isReady, podTarget, runningContainers } from '../../k8s/pods.ts';
import { dialFromOwnPod, dialFromPod, type Dialled } from '../../k8s/probes/network.ts';
import { workloadAt } from '../../k8s/workload.ts';
import { UserError } from '../../text/index.ts';

export type Outcome = Exclude<Dialled['outcome'], 'no-tool'>;

export const OUTCOME_WORDS: Record<Outcome, string> = {
  open: 'open',
  refused: 'refused',
  'timed-out': 'timed out',
  unreachable: 'unreachable',
  unresolved: 'does not resolve',
};

export const HOW_TO_DIAL = 'add --from POD or --probe deep';
const NO_TOOL = 'its image has no nc, bash, python, curl or wget; drop --from and add --probe deep';

/** The pod that `--from` names, or one of that workload's. */
export function clientPod(view: View): Pod | undefined {
  const { from } = view.scope;
  if (!from) return undefined;
  const workload = workloadAt(view, from);
  if (!workload)
    throw new UserError(
      `--from: there is no ${describeRef(from)}`,
      'Name a running pod, or a workload as deploy/NAME.',
    );
  const running = workload.pods.filter((pod) => isActive(pod) && pod.status?.phase === 'Running');
  const pod = running.find(isReady) ?? running[0];
  if (!pod)
    throw new UserError(
      `--from: ${describeRef(from)} has no running pod`,
      'Name another, or drop --from and add --probe deep.',
    );
  return pod;
}

/** Whether there is a pod to connect from: the user's, or one of our own. */
export function canDial({ scope }: View): boolean {
  return scope.from !== undefined || scope.probe === 'deep';
}

export function clientName(view: View): string {
  return view.optional(() => clientPod(view))?.metadata.name ?? 'a probe pod';
}

/** Connects from the client. Undefined where that was not possible. */
export function dial(view: View, namespace: string, host: string, port: number): Outcome | undefined {
  if (!canDial(view)) return undefined;
  const pod = clientPod(view);
  // A sidecar's own connections go around the mesh, so they would test another path.
  const containers = runningContainers(pod ?? {})
    .map(({ name }) => name)
    .filter((name) => !isMeshSidecar(name));
  const dialled = pod
    ? view.observe(dialFromPod, { ...podTarget(pod), containers, host, port })
    : view.observe(dialFromOwnPod, { namespace, host, port });
  if (dialled?.outcome !== 'no-tool') return dialled?.outcome;
  view.skip({
    code: 'not-tested',
    probe: (pod ? dialFromPod : dialFromOwnPod).id,
    what: `Connections from ${clientName(view)}`,
    reason: pod ? NO_TOOL : 'the probe image has no nc; name another with --probe-image',
  });
  return undefined;
}
