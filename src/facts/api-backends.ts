import { availabilityOf, describeRef, hasLabels, only, ref, refOf } from '../engine/index.ts';
import type { Dependency, Ref, View } from '../engine/index.ts';
import { Namespace, Pod, Service } from '../k8s/kinds/index.ts';
import { endpointsChangedAt, endpointsOf } from '../k8s/network/backends.ts';
import { selectorOf } from '../k8s/network/ports.ts';
import { controllersIn } from '../k8s/workload.ts';
import { latest, listOf } from '../text/index.ts';
import { servicesMeant } from './meant-service.ts';

/** How the API server is told to reach a webhook or an aggregated API. */
export interface ServiceAddress {
  namespace?: string;
  name?: string;
  port?: number;
}

export type BackendTrouble = { service: Ref; fact: string } & (
  | {
      kind: 'missing';
      /** The Service that was probably meant. */
      meant?: ServiceAddress;
      /** A workload that looks like the backend. With neither, it has been uninstalled. */
      survivor?: Ref;
    }
  | { kind: 'port'; meant?: ServiceAddress }
  | { kind: 'down'; since?: string; dependsOn: Dependency[] }
);

const GENERIC_WORDS = /-?\b(webhooks?|admission|service|svc|controller|manager|server|validating|mutating|api)\b/g;

/** The workloads that a Service selects, or else those that share its name. */
function workloadsBehind(view: View, { namespace, name }: Ref, service?: Service): Ref[] {
  const controllers = controllersIn(view, namespace).filter(({ kind }) => kind !== 'Job');
  const selector = service && selectorOf(service);
  const selected = controllers.filter(({ spec }) => selector && hasLabels(spec?.template?.metadata?.labels, selector));
  const stem = (text: string) =>
    text.replace(GENERIC_WORDS, '').replace(/^-/, '') || text.replace(/-(service|svc)$/, '');
  const namesakes = controllers.filter(({ metadata }) => {
    const [ours, theirs] = [stem(name), stem(metadata.name)];
    return `${ours}-`.startsWith(`${theirs}-`) || `${theirs}-`.startsWith(`${ours}-`) || metadata.name.includes(name);
  });
  return (selected.length > 0 ? selected : namesakes).map(refOf);
}

function missing(view: View, service: Ref, port: number): BackendTrouble {
  const { namespace = '', name } = service;
  const servesPort = ({ spec }: Service) => spec?.ports?.some((each) => each.port === port);
  const found = only(servicesMeant(view, service, { port }).filter(servesPort))?.metadata;
  // Operators made from one scaffold all call theirs the same, so such a name elsewhere means nothing.
  const moved = found && name.replace(GENERIC_WORDS, '') !== '' ? { namespace: found.namespace } : undefined;
  const meant = found?.namespace === namespace ? { name: found.name } : moved;
  const isNamespaceGone = view.optional(() => !view.get(Namespace, undefined, namespace));
  const fact = `${describeRef(service)} does not exist${isNamespaceGone ? ', nor does its namespace' : ''}`;
  return { kind: 'missing', service, fact, meant, survivor: workloadsBehind(view, service)[0] };
}

/** Why the API server cannot reach a Service, as far as objects tell. */
export function backendTrouble(
  view: View,
  { namespace, name = '', port = 443 }: ServiceAddress,
): BackendTrouble | undefined {
  const target = ref(Service, namespace, name);
  const service = view.get(Service, namespace, name);
  if (!service) return missing(view, target, port);
  if (service.spec?.type === 'ExternalName') return undefined;
  const ports = (service.spec?.ports ?? []).map((each) => each.port);
  if (!ports.includes(port)) {
    const secure = service.spec?.ports?.filter(
      (each) => /https|webhook/.test(each.name ?? '') || each.port % 1000 === 443,
    );
    const meant = only(ports) ?? only(secure ?? [])?.port;
    const fact = `${describeRef(target)} has port ${listOf(ports) || 'none'}, not ${port}`;
    return { kind: 'port', service: target, fact, meant: meant === undefined ? undefined : { port: meant } };
  }

  if (endpointsOf(view, service).ready.length > 0) return undefined;
  const selector = selectorOf(service);
  const behind = workloadsBehind(view, target, service);
  const isAbandoned =
    selector && controllersIn(view, namespace).length === 0 && view.list(Pod, { namespace }).length === 0;
  if (isAbandoned)
    return {
      kind: 'missing',
      service: target,
      fact: `${describeRef(target)} is left, but nothing runs in its namespace`,
    };
  return {
    kind: 'down',
    service: target,
    fact: `${describeRef(target)} has no ready endpoint`,
    since: latest([service.metadata.creationTimestamp, endpointsChangedAt(view, service)]),
    dependsOn: [target, ...behind].map(availabilityOf),
  };
}

export function isUninstalled(trouble: BackendTrouble | undefined): boolean {
  return trouble?.kind === 'missing' && !trouble.meant && !trouble.survivor;
}

/** "call port 8443", "call the Service guard" */
export function describeCall({ namespace, name, port }: ServiceAddress): string {
  return `call ${port ? `port ${port}` : name ? `the Service ${name}` : `the Service in ${namespace ?? ''}`}`;
}
