import { byHand } from '../../../actions/index.ts';
import {
  type Kind,
  memoized,
  type ObjectChange,
  type PlannedChange,
  type ProposedFix,
  refKey,
  refOf,
  unique,
  View,
} from '../../../engine/index.ts';
import { podOfTemplate, podsWanted } from '../../../facts/forecast/overlay.ts';
import { mountsOf, namespaceLabels } from '../../../facts/nodes/fleet.ts';
import { LimitRange, Node, Pod, ResourceQuota } from '../../../k8s/kinds/index.ts';
import { hasEnded, isReady, nodesOf } from '../../../k8s/pods.ts';
import { exact, parseQuantity } from '../../../k8s/quantity.ts';
import { isForAllPods, quotaDemand } from '../../../k8s/quota.ts';
import { DEFAULT_SCHEDULER, type Stage } from '../../../k8s/scheduling/placement.ts';
import type { Mount } from '../../../k8s/scheduling/refusal.ts';
import { describeObstacle, SchedulingTrial } from '../../../k8s/scheduling/trial.ts';
import { apparentOwnerOf, type Controller, desiredPods, isController } from '../../../k8s/workload.ts';
import { count } from '../../../text/index.ts';

// Plays the rollouts of a change against the quotas and the nodes, pod by pod.

const MOST_PLAYED = 500;

export interface QuotaStop {
  quota: ResourceQuota;
  resource: string;
  used: number;
  needed: number;
}

export interface PlayedRollout {
  controller: Controller;
  wanted: number;
  old: Pod[];
  /** How many pods of the new template run. */
  updated: number;
  maxSurge: number;
  maxUnavailable: number;
  quota?: QuotaStop;
  /** The claims of a new pod that may go to another node while an old pod runs. */
  sharedMounts?: readonly Mount[];
  unplaced?: { reasons: string[]; stage?: Stage };
}

const share = (limit: string | number, of: number, round: (amount: number) => number) =>
  typeof limit === 'number' ? limit : round((parseInt(limit, 10) * of) / 100);

function paceOf(controller: Controller, wanted: number): Pick<PlayedRollout, 'maxSurge' | 'maxUnavailable'> {
  if (controller.kind !== 'Deployment') return { maxSurge: 0, maxUnavailable: 1 };
  const { type, rollingUpdate: { maxSurge = '25%', maxUnavailable = '25%' } = {} } = controller.spec?.strategy ?? {};
  if (type === 'Recreate') return { maxSurge: 0, maxUnavailable: Infinity };
  const surge = share(maxSurge, wanted, Math.ceil);
  return { maxSurge: surge, maxUnavailable: share(maxUnavailable, wanted, Math.floor) || Number(surge === 0) };
}

/** The use of each quota, as pods come and go. */
function quotaLedger(view: View, namespace: string | undefined, pods: readonly Pod[]) {
  view.each([ResourceQuota, LimitRange], (kind: Kind) => view.held(kind, { namespace }));
  const ranges = view.held(LimitRange, { namespace });
  const rows = view
    .held(ResourceQuota, { namespace })
    .filter(isForAllPods)
    .flatMap((quota) =>
      Object.entries(quota.spec?.hard ?? {}).map(([resource, hard]) => {
        const counted = quota.status?.used?.[resource];
        const own = pods.filter((pod) => pod.metadata.namespace === namespace && !hasEnded(pod));
        const used = counted
          ? parseQuantity(counted)
          : own.reduce((sum, pod) => sum + quotaDemand(pod, resource, []), 0);
        return { quota, resource, hard: parseQuantity(hard), used };
      }),
    );
  return {
    stopOf(pod: Pod): QuotaStop | undefined {
      return rows
        .map((row) => ({ ...row, needed: quotaDemand(pod, row.resource, ranges) }))
        .find(({ used, needed, hard }) => needed > 0 && exact(used + needed) > hard);
    },
    count(pod: Pod, times: 1 | -1): void {
      for (const row of rows)
        row.used = exact(row.used + times * quotaDemand(pod, row.resource, times > 0 ? ranges : []));
    },
  };
}

/** The cluster's pods at the moment of the change: the overlay has them as they end up. */
function podsAtFirst(view: View, changes: readonly ObjectChange[]): Pod[] {
  const changed = new Set(changes.map(({ target }) => refKey(target)));
  const others = view
    .held(Pod, { namespace: view.scope.namespace })
    .filter((pod) => !changed.has(refKey(apparentOwnerOf(pod))));
  return [...others, ...changes.flatMap(({ oldPods = [] }) => oldPods as Pod[])];
}

export const playedRollouts = memoized((view, { objects }: PlannedChange): PlayedRollout[] => {
  const changes = objects.filter(({ oldPods }) => oldPods);
  const pods = podsAtFirst(view, changes);
  const namespaces = unique(changes.map(({ target }) => target.namespace));
  const ledgers = new Map(
    view.each(namespaces, (namespace) => [namespace, quotaLedger(view, namespace, pods)] as const),
  );
  const nodes = view.optional(() => view.list(Node)) ?? [];
  const trial = nodes.length > 0 ? new SchedulingTrial(nodes, pods, (name) => namespaceLabels(view, name)) : undefined;
  const leave = (pod: Pod) => {
    ledgers.get(pod.metadata.namespace)?.count(pod, -1);
    trial?.remove(pod);
  };

  const rollouts = view
    .each(changes, ({ after, oldPods = [], rollsOut }) => {
      if (!isController(after) || (after.kind === 'Job' && oldPods.length > 0)) return [];
      const wanted = Math.min(podsWanted(after), Math.max(MOST_PLAYED, oldPods.length));
      const pod = podOfTemplate(after, after.spec?.template ?? {}, 0);
      const mounts = mountsOf(view, pod);
      const isPlaced =
        after.kind !== 'DaemonSet' &&
        !pod.spec?.nodeName &&
        (pod.spec?.schedulerName ?? DEFAULT_SCHEDULER) === DEFAULT_SCHEDULER;
      const [old, updated] = rollsOut ? [[...oldPods] as Pod[], 0] : [[], Math.min(wanted, oldPods.length)];
      const played: PlayedRollout = { controller: after, wanted, old, updated, ...paceOf(after, wanted) };
      return { played, pod, isPlaced, mounts: Array.isArray(mounts) ? mounts : [] };
    })
    .flat();
  for (const { after, oldPods = [], rollsOut } of changes)
    if (!rollsOut)
      for (const pod of oldPods.slice(isController(after) ? (desiredPods(after) ?? Infinity) : 0)) leave(pod as Pod);

  const step = ({ played, pod, isPlaced, mounts }: (typeof rollouts)[number]): boolean => {
    const { controller, wanted, old, updated, maxSurge, maxUnavailable } = played;
    const ready = old.filter(isReady).length + updated;
    const next = old.find((each) => !isReady(each)) ?? (ready > wanted - maxUnavailable ? old.at(-1) : undefined);
    if (next) {
      old.splice(old.indexOf(next), 1);
      leave(next);
      return true;
    }
    if (updated >= wanted || old.length + updated >= wanted + maxSurge) return false;
    const ledger = ledgers.get(pod.metadata.namespace);
    played.unplaced = undefined;
    played.quota = ledger?.stopOf(pod);
    if (played.quota) return false;
    const labels = { ...pod.metadata.labels, 'pod-template-hash': 'new' };
    const result = isPlaced
      ? trial?.add({ ...pod, metadata: { ...pod.metadata, labels, name: `${pod.metadata.name}-${updated}` } }, mounts)
      : undefined;
    if (trial && result && !result.placed) {
      played.unplaced = { reasons: describeObstacle(trial.fleet, result.obstacle), stage: result.obstacle?.stage };
      return false;
    }
    const mayMove =
      result?.placed && (result.choices > 1 || !nodesOf(old).includes(result.placed.spec?.nodeName ?? ''));
    if (mayMove && updated === 0 && old.length > 0 && controller.kind === 'Deployment') played.sharedMounts = mounts;
    ledger?.count(pod, 1);
    played.updated++;
    return true;
  };
  // Controllers work side by side and try again, so one may get what another has freed.
  while (rollouts.filter(step).length > 0);
  return rollouts.map(({ played }) => played);
});

/** "would stop at 0 of 2 new pods" */
export function describeStop({ old, updated, wanted }: PlayedRollout): string {
  return old.length > 0
    ? `Its rollout would stop at ${updated} of ${count(wanted, 'new pod')}`
    : `It would get only ${updated} of ${count(wanted, 'pod')}`;
}

/** Where the old pods' own share is what lacks, replacing them first helps. */
export const replacingFirst = ({ controller, old, maxSurge }: PlayedRollout): ProposedFix[] =>
  controller.kind === 'Deployment' && old.length > 0 && maxSurge > 0
    ? [
        {
          ...byHand('Stop an old pod before each new one starts, if all the new ones then fit'),
          change: 'set maxSurge to 0 and maxUnavailable to 1',
          target: refOf(controller),
        },
      ]
    : [];
