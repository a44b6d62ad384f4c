import { groupBy, indexBy, memoized, ref, type Ref, refKey, refOf, View } from '../../engine/index.ts';
import {
  DaemonSet,
  Deployment,
  HorizontalPodAutoscaler,
  Job,
  Node,
  PersistentVolumeClaim,
  Pod,
  refTo,
  Service,
  StatefulSet,
} from '../../k8s/kinds/index.ts';
import { type Alert, firingAlerts, isAboutNode } from '../../k8s/probes/numbers.ts';
import { ownerOf } from '../../k8s/workload.ts';
import { isOfNode } from '../nodes/reserves.ts';
import { namespaceToRead } from './budget.ts';
import { ofOwnCluster, storesInUse } from './stores.ts';

// The alerts that fire, by the object that each is about.

/** These fire to show that alerting works. */
const NO_FAULT = /^(?:Watchdog|DeadMansSwitch|InfoInhibitor)$/;

/** The first that an alert has names its object: a pod beside any of the others is the exporter's own. */
const KINDS_BY_LABEL = {
  persistentvolumeclaim: PersistentVolumeClaim,
  deployment: Deployment,
  statefulset: StatefulSet,
  daemonset: DaemonSet,
  job_name: Job,
};

function objectsOf(view: View, { labels }: Alert): Ref[] {
  const { namespace, pod: podName, service, horizontalpodautoscaler: autoscaler } = labels;
  for (const [key, kind] of Object.entries(KINDS_BY_LABEL)) if (labels[key]) return [ref(kind, namespace, labels[key])];
  if (autoscaler) {
    const target = view.optional(() => view.get(HorizontalPodAutoscaler, namespace, autoscaler))?.spec?.scaleTargetRef;
    return target ? [refTo(target, namespace)] : [];
  }
  const pod = podName ? view.optional(() => view.get(Pod, namespace, podName)) : undefined;
  if (pod) return [refOf(pod), ownerOf(view, pod)];
  const name = labels.workload ?? labels.app;
  if (name) return [Deployment, StatefulSet, DaemonSet].map((kind) => ref(kind, namespace, name));
  return service && !podName ? [ref(Service, namespace, service)] : [];
}

/** One that somebody has silenced in Alertmanager still fires in Prometheus, and is left out. */
const firingIn = memoized((view, namespace: string | undefined): readonly Alert[] => {
  const lists = view.each(storesInUse(view, view.scope), (store) => {
    const { alerts = [] } =
      view.observe(firingAlerts, { ...store, ...namespaceToRead(view, namespace) }, { isExtra: true }) ?? {};
    return ofOwnCluster(view, alerts, store.keeps);
  });
  const alike = groupBy(lists.flat(), ({ name, labels }) => JSON.stringify([name, { ...labels, cluster: undefined }]));
  return [...alike.values()].flatMap((same) =>
    NO_FAULT.test(same[0].name) || same.some(({ isSuppressed }) => isSuppressed) ? [] : same[0],
  );
});

const alertsByObject = memoized((view, namespace: string | undefined) => {
  const about = view.each(
    firingIn(view, namespace).filter((alert) => !isAboutNode(alert)),
    (alert) => ({ alert, objects: objectsOf(view, alert) }),
  );
  return indexBy(about, ({ objects }) => objects.map(refKey));
});

export function alertsOn(view: View, object: Ref): Alert[] {
  const index = alertsByObject(view, view.scope.namespace && object.namespace);
  return (index.get(refKey(object)) ?? []).map(({ alert }) => alert);
}

export const alertsOnNode = (view: View, node: Node): Alert[] =>
  firingIn(view, view.scope.namespace).filter((alert) => isAboutNode(alert) && isOfNode(alert.labels, node));
