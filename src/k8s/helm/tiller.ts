import { hasLabels, memoized, refOf, unique, type Ref, type View } from '../../engine/index.ts';
import { Deployment, Pod, type Container, type PodTemplate } from '../kinds/index.ts';
import { isActive, isReady } from '../pods.ts';
import { ownerOf } from '../workload.ts';

export const TILLER_PORT = 44134;
/** How Helm 2 finds tiller's pod. */
export const TILLER_LABELS = { app: 'helm', name: 'tiller' };
export const USUAL_TILLER_NAMESPACE = 'kube-system';

export interface Tiller {
  namespace: string;
  /** The thing to change. */
  workload: Ref;
  deployment?: Deployment;
  template: PodTemplate;
  container?: Container;
  /** The one that Helm 2 would pick: the first that is ready. */
  pod?: Pod;
}

function isTiller({ metadata, spec }: Deployment): boolean {
  return metadata.name === 'tiller-deploy' || hasLabels(spec?.template.metadata?.labels, TILLER_LABELS);
}

function traces(view: View, namespace: string | undefined): { pods: Pod[]; deployments: Deployment[] } {
  const pods = () => view.held(Pod, { namespace, labels: TILLER_LABELS }).filter(isActive);
  const deployments = () => view.held(Deployment, { namespace }).filter(isTiller);
  view.each([pods, deployments], (read) => read());
  return { pods: pods(), deployments: deployments() };
}

/** Those with a tiller, among one namespace or all. */
export function tillerNamespaces(view: View, within: string | undefined): string[] {
  const { pods, deployments } = traces(view, within);
  return unique([...pods, ...deployments].map(({ metadata }) => metadata.namespace ?? ''));
}

export const tillerIn = memoized((view, namespace: string): Tiller | undefined => {
  const { pods, deployments } = traces(view, namespace);
  const pod = pods.find(isReady);
  const sample = pod ?? pods[0];
  const owner = sample && ownerOf(view, sample);
  const deployment = deployments.find(({ metadata }) => !owner || metadata.name === owner.name);
  const workload = owner ?? (deployment && refOf(deployment));
  const template = pod ?? deployment?.spec?.template ?? sample;
  if (!workload || !template) return undefined;
  const containers = template.spec?.containers ?? [];
  const container = containers.find(({ name }) => name === 'tiller') ?? containers[0];
  return { namespace, workload, deployment, template, container, pod };
});

function commandLine({ container }: Tiller): string {
  return [...(container?.command ?? []), ...(container?.args ?? [])].join(' ');
}

/** Tiller reads its switches from flags, or from variables that are not empty. */
function isSwitchedOn(tiller: Tiller, flag: string, variable: string): boolean {
  const given = tiller.container?.env?.find(({ name }) => name === variable);
  const isFlagged = new RegExp(String.raw`(^|\s)--?${flag}(=true)?(\s|$)`).test(commandLine(tiller));
  return isFlagged || Boolean(given?.value ?? given?.valueFrom);
}

export function verifiesClients(tiller: Tiller): boolean {
  return isSwitchedOn(tiller, 'tls-verify', 'TILLER_TLS_VERIFY');
}

export function usesTls(tiller: Tiller): boolean {
  return verifiesClients(tiller) || isSwitchedOn(tiller, 'tls', 'TILLER_TLS_ENABLE');
}

/** A common way to harden it: port-forwards still arrive, and nothing else does. */
export function listensOnLoopback(tiller: Tiller): boolean {
  return new RegExp(String.raw`(localhost|127\.0\.0\.1|\[::1\]):${TILLER_PORT}`).test(commandLine(tiller));
}

/** The resource that it keeps releases in; none for SQL and memory. */
export function storageOf(tiller: Tiller): string | undefined {
  const driver = /(?:^|\s)--?storage[= ](\w+)/.exec(commandLine(tiller))?.[1] ?? 'configmap';
  return ['configmap', 'secret'].includes(driver) ? `${driver}s` : undefined;
}

export function versionOf({ container }: Tiller): string | undefined {
  return /:v?(2\.\d+\.\d+)(?:[-@].*)?$/.exec(container?.image ?? '')?.[1];
}

export function accountOf({ template }: Tiller): string {
  return template.spec?.serviceAccountName ?? 'default';
}

/** If not, something else holds tiller's place, such as a proxy, and its silence proves nothing. */
export function runsTiller(tiller: Tiller): boolean {
  return /tiller/i.test(`${tiller.container?.image ?? ''} ${commandLine(tiller)}`);
}

/** Tiller's own rule: a client may be older, but of no later minor version. Pre-releases must match. */
export function servesClient(server: string, client: string): boolean {
  if ([server, client].some((version) => version.endsWith('unreleased'))) return true;
  if ([server, client].some((version) => version.includes('-'))) return server === client;
  return Number(client.split('.')[1]) <= Number(server.split('.')[1]);
}
