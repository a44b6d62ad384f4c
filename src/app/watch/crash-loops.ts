import { getOrAdd, isKind, refKey, refOf, type Ref, type Snapshot } from '../../engine/index.ts';
import { runTime } from '../../k8s/container-state.ts';
import { Job, Pod, type ContainerStatus } from '../../k8s/kinds/index.ts';
import { containerStatuses } from '../../k8s/pods.ts';
import { controllerRefOf } from '../../k8s/workload.ts';
import { ageOf, MINUTE, SECOND } from '../../text/index.ts';

/** A busy kubelet may go on calling a container running for this long after it has ended. */
const STATUS_LAG_MS = 15 * SECOND;
/** Taken as the length of the last run where the kubelet has removed that container, and with it `lastState`. */
const UNKNOWN_RUN_MS = MINUTE;

/** down: it waits for its next try. retrying: it runs again, and it is too early to tell whether it will last. */
type Turn = 'down' | 'retrying';

/** For each pod that keeps failing, and each of its owners: those pods by UID, and where in their loop they are. */
export type CrashLoops = ReadonlyMap<string, ReadonlyMap<string, Turn>>;

function turnOfContainer({ state, lastState, restartCount }: ContainerStatus, now: number): Turn | undefined {
  const exit = lastState?.terminated;
  if (state?.terminated) return state.terminated.exitCode !== 0 || exit ? 'down' : undefined;
  if (!exit && !restartCount) return undefined;
  if (!state?.running) return 'down';
  const lastRunMs = exit ? runTime(exit) : UNKNOWN_RUN_MS;
  return ageOf(state.running.startedAt, now) < 2 * lastRunMs + STATUS_LAG_MS ? 'retrying' : undefined;
}

function turnOfPod(pod: Pod, snapshot: Snapshot, now: number): Turn | undefined {
  if (pod.metadata.deletionTimestamp || pod.status?.phase === 'Succeeded') return undefined;
  const turns = containerStatuses(pod).map((status) => turnOfContainer(status, now));
  if (pod.status?.phase !== 'Failed') return turns.includes('retrying') ? 'retrying' : turns.find(Boolean);
  // A Job tries again in a new pod.
  const owner = controllerRefOf(pod);
  const job = owner && isKind(owner, Job) ? (snapshot.find(owner) as Job | undefined) : undefined;
  return job?.status?.active ? 'retrying' : undefined;
}

export function crashLoopsIn(snapshot: Snapshot): CrashLoops {
  const now = Date.parse(snapshot.provenance.takenAt);
  const loops = new Map<string, Map<string, Turn>>();
  for (const pod of snapshot.store(Pod.id).all() as readonly Pod[]) {
    const turn = turnOfPod(pod, snapshot, now);
    if (!turn) continue;
    const uid = pod.metadata.uid ?? pod.metadata.name;
    for (let owner: Ref | undefined = refOf(pod); owner;) {
      const pods = getOrAdd(loops, refKey(owner), () => new Map<string, Turn>());
      if (pods.has(uid)) break;
      pods.set(uid, turn);
      const object = snapshot.find(owner);
      owner = object && controllerRefOf(object);
    }
  }
  return loops;
}
