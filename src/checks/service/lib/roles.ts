import { labelValue, View } from '../../../engine/index.ts';
import { Pod, type Service } from '../../../k8s/kinds/index.ts';
import { isSlip } from '../../../k8s/network/label-slips.ts';
import { selectorOf } from '../../../k8s/network/ports.ts';
import { isActive } from '../../../k8s/pods.ts';
import { controllerAt, ownerOf } from '../../../k8s/workload.ts';

// Pods of one template may have roles, which a controller writes as labels while they run.

const LEADING = /^(?:master|primary|leader|active|writer|rw)$/i;
const FOLLOWING = /^(?:replicas?|slave|secondary|standby|follower|reader|ro|canary|preview)$/i;
const ROLE_KEY = /(?:master|primary|leader|active|standby|pod-name|pod-index)$/i;
/** Kubernetes and meshes add these to every pod. */
const ADDED =
  /(?:^|[./])(?:kubernetes\.io|istio\.io|linkerd\.io|amazonaws\.com)\/|hash$|generation$|^(?:job-name|controller-uid)$/;

/** The keys of the labels that were put on a running pod. */
export function addedLabels(view: View, pod: Pod): string[] {
  const template = view.optional(() => controllerAt(view, ownerOf(view, pod)))?.spec?.template?.metadata?.labels;
  return template
    ? Object.keys(pod.metadata.labels ?? {}).filter((key) => !Object.hasOwn(template, key) && !ADDED.test(key))
    : [];
}

export const namesRole = ([key, value]: [string, string]) =>
  ROLE_KEY.test(key) || LEADING.test(value) || FOLLOWING.test(value);

/** The label that a Service asks of pods which are otherwise its own. */
export interface VacantRole {
  key: string;
  value: string;
  pods: Pod[];
  /** The pods have said what they are, and none leads. */
  isLeaderless: boolean;
}

export function vacantRole(view: View, service: Service): VacantRole | undefined {
  const pairs = Object.entries(selectorOf(service) ?? {});
  const roles = pairs.flatMap(([key, value]): VacantRole[] => {
    const labels = Object.fromEntries(pairs.filter(([other]) => other !== key));
    const pods =
      pairs.length > 1 ? view.held(Pod, { namespace: service.metadata.namespace, labels }).filter(isActive) : [];
    const holder = pods.find(({ metadata }) => labelValue(metadata.labels, key) !== undefined);
    const held = labelValue(holder?.metadata.labels, key);
    const isRole = namesRole([key, value]) || (holder && addedLabels(view, holder).includes(key));
    if (pods.length === 0 || !isRole || (held !== undefined && isSlip(held, value))) return [];
    const leads = LEADING.test(value) || (value === 'true' && /(?:master|primary|leader|active)$/i.test(key));
    return [{ key, value, pods, isLeaderless: leads && held !== undefined }];
  });
  return roles[0];
}
