import type { Container, PodTemplate, Service, ServicePort } from '../kinds/index.ts';
import { isMeshSidecar } from '../mesh.ts';
import { runningContainers } from '../pods.ts';

export type ContainerPort = NonNullable<Container['ports']>[number];

export function protocolOf(port: { protocol?: string }): string {
  return port.protocol ?? 'TCP';
}

export function isHeadless(service: Service): boolean {
  return service.spec?.clusterIP === 'None';
}

export function clusterIPsOf({ spec }: Service): string[] {
  return spec?.clusterIPs ?? (spec?.clusterIP ? [spec.clusterIP] : []);
}

/** The API server's default range. */
export function isNodePort(port: number): boolean {
  return port >= 30000 && port <= 32767;
}

/** The labels that a Service selects pods by. ExternalName ignores its selector, and an empty one is none. */
export function selectorOf({ spec }: Service): Record<string, string> | undefined {
  return spec?.type !== 'ExternalName' && Object.keys(spec?.selector ?? {}).length > 0 ? spec?.selector : undefined;
}

export function declaredPorts(template: PodTemplate): ContainerPort[] {
  return runningContainers(template).flatMap(({ ports }) => ports ?? []);
}

/** The containers that are the application's own. */
export function applicationContainers(template: PodTemplate): Container[] {
  return runningContainers(template).filter(({ name }) => !isMeshSidecar(name));
}

export function applicationPorts(template: PodTemplate): ContainerPort[] {
  return applicationContainers(template).flatMap(({ ports }) => ports ?? []);
}

export function targetOf(port: ServicePort): number | string {
  return port.targetPort || port.port;
}

/** A number stands for itself. A name needs a container port of that name and protocol. */
export function resolvePort(template: PodTemplate, target: number | string, protocol = 'TCP'): number | undefined {
  if (typeof target === 'number') return target;
  for (const { ports } of runningContainers(template)) {
    const named = ports?.find((port) => port.name === target && protocolOf(port) === protocol);
    if (named) return named.containerPort;
  }
  return undefined;
}

/** Where a Service's port leads on one pod. */
export function podPortOf(port: ServicePort, template: PodTemplate): number | undefined {
  return resolvePort(template, targetOf(port), protocolOf(port));
}

/** The ports that the kubelet's readiness probes dial on the pod's address. */
export function readinessPorts(template: PodTemplate): number[] {
  return runningContainers(template).flatMap(({ readinessProbe: probe }) => {
    const action = probe?.httpGet ?? probe?.tcpSocket ?? probe?.grpc;
    return action && !('host' in action && action.host) ? (resolvePort(template, action.port) ?? []) : [];
  });
}

export function describePort({ name, containerPort, protocol }: ContainerPort): string {
  return `${containerPort}${protocol && protocol !== 'TCP' ? `/${protocol}` : ''}${name ? ` (${name})` : ''}`;
}
