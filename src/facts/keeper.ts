import type { KubeObject } from '../engine/index.ts';
import { writersOf } from '../k8s/writes.ts';

// Who made an object, where that was a controller and not a person.

/** These write what a person wrote elsewhere, so their objects hold people's mistakes. */
const DEPLOY_TOOL =
  /helm|tiller|kubectl|kustomize|argo-?cd|flux|fleet|kapp|terraform|opentofu|pulumi|skaffold|tilt|tanka|timoni|ansible|spinnaker|cdk8s|garden$|devspace|werf|config-?(?:sync|management)|manual/i;
const MANAGED_BY = /(?:^|[/.-])managed[-_]?by/i;
const CONTROLLER = /operator|controller|manager$|scaler|keda|flagger|kube-green/i;

/** The controller that last wrote a field, by its name as a field manager. */
export function controllerWriting(object: KubeObject, path: string): string | undefined {
  const manager = writersOf(object, path).at(-1)?.manager ?? '';
  return CONTROLLER.test(manager) && !DEPLOY_TOOL.test(manager) ? manager : undefined;
}

/** The controller that made or manages an object, as a report names it. What it wrote is as it meant it. */
export function keeperOf(object: KubeObject): string | undefined {
  const { ownerReferences = [], labels = {}, annotations = {} } = object.metadata;
  const owner = ownerReferences.find(({ controller }) => controller) ?? ownerReferences[0];
  if (owner) return `${owner.kind} ${owner.name}`;
  if (labels['addonmanager.kubernetes.io/mode'] === 'Reconcile') return "the platform's add-on manager";
  const named = labels['app.kubernetes.io/managed-by'];
  if (named && !DEPLOY_TOOL.test(named)) return named;
  const mark = Object.keys({ ...labels, ...annotations }).find(
    (key) => MANAGED_BY.test(key) && /^(?!app\.kubernetes\.io\/).+\//.test(key) && !DEPLOY_TOOL.test(key),
  );
  if (mark) return `the controller of ${mark.split('/')[0] ?? ''}`;
  const [maker] = object.metadata.writes ?? [];
  return maker && CONTROLLER.test(maker.manager) && !DEPLOY_TOOL.test(maker.manager) ? maker.manager : undefined;
}
