import {
  formatSelector,
  inScope,
  isKind,
  type Kind,
  type KubeObject,
  matchesSelector,
  objectSubject,
  type Ref,
  refOf,
  type Subject,
  type View,
} from '../../../engine/index.ts';
import { failsClosed, webhookKinds } from '../../../facts/webhooks.ts';
import { APIService, Namespace, type Webhook, type WebhookConfiguration } from '../../../k8s/kinds/index.ts';

/** Objects outside namespaces: all of them for -A, else those that concern the namespace. */
function concerning<T extends KubeObject>(
  view: View,
  kind: Kind<T>,
  concerns: (object: T, namespace: string) => boolean,
): Ref[] {
  const { namespace, selector } = view.scope;
  if (namespace === undefined || selector) return inScope(view, kind).map(refOf);
  return view
    .held(kind)
    .filter((object) => concerns(object, namespace))
    .map(refOf);
}

/** A namespace's sweep covers those that it serves. */
export const apiServices = objectSubject(APIService, {
  area: 'API services',
  all: (view) => concerning(view, APIService, ({ spec }, namespace) => spec?.service?.namespace === namespace),
});

const EVERYDAY_GROUPS = ['*', '', 'apps', 'batch', 'networking.k8s.io'];
const EVERYDAY_RESOURCES =
  /^(\*(\/\*)?|pods|services|configmaps|secrets|persistentvolumeclaims|deployments|statefulsets|jobs|ingresses)$/;

/** Whether the namespace serves a webhook, or can deploy nothing ordinary without it: a refused `apply` leaves no symptom. */
export function isConcerned(view: View, hook: Webhook, namespace: string): boolean {
  if (hook.clientConfig.service?.namespace === namespace) return true;
  const isUnconditional = !formatSelector(hook.objectSelector) && !hook.matchConditions?.length;
  const isEveryday = hook.rules?.some(
    ({ apiGroups = [], resources = [], scope }) =>
      scope !== 'Cluster' &&
      apiGroups.some((group) => EVERYDAY_GROUPS.includes(group)) &&
      resources.some((each) => EVERYDAY_RESOURCES.test(each)),
  );
  if (!isUnconditional || !isEveryday) return false;
  if (!formatSelector(hook.namespaceSelector)) return true;
  const own = view.optional(() => view.get(Namespace, undefined, namespace));
  return own !== undefined && matchesSelector(own.metadata.labels, hook.namespaceSelector);
}

export const webhookConfigurations: Subject<WebhookConfiguration> = {
  area: 'Webhooks',
  kinds: webhookKinds,
  all: (view) =>
    view
      .each(webhookKinds, (kind) =>
        concerning(view, kind, ({ webhooks = [] }, namespace) =>
          webhooks.some((hook) => failsClosed(hook) && isConcerned(view, hook, namespace)),
        ),
      )
      .flat(),
  load(view, target) {
    const kind = webhookKinds.find((each) => isKind(target, each));
    return kind && view.get(kind, undefined, target.name);
  },
};
