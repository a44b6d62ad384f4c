import type { V1Container, V1EnvVar, V1Pod, V1PodSpec, V1PodTemplateSpec } from '@kubernetes/client-node';
import type { ObjectOf } from '../../engine/index.ts';
import { maskArguments, maskCredentials, maskNamedValue } from '../../text/index.ts';
import { conditionMask, defineKind, keepAnnotations } from './define-kind.ts';
import { whole, type Kept, type NestedMask, type Wire } from './fields.ts';

function keepEnvironment(variables: Wire<V1EnvVar>[]): Wire<V1EnvVar>[] {
  return variables.map((variable) => {
    const value = variable.value && maskNamedValue(variable.name, variable.value);
    return value === variable.value ? variable : { ...variable, value };
  });
}

const probeMask = {
  ...whole('tcpSocket', 'grpc', 'initialDelaySeconds', 'periodSeconds', 'timeoutSeconds', 'failureThreshold'),
  httpGet: { ...whole('port', 'scheme', 'host'), path: maskCredentials },
  exec: { command: maskArguments },
};

const containerMask = {
  ...whole('name', 'image', 'imagePullPolicy', 'ports', 'resources', 'envFrom', 'restartPolicy', 'securityContext'),
  command: maskArguments,
  args: maskArguments,
  env: keepEnvironment,
  volumeMounts: whole('name', 'mountPath', 'subPath', 'readOnly'),
  readinessProbe: probeMask,
  livenessProbe: probeMask,
  startupProbe: probeMask,
} satisfies NestedMask<Wire<V1Container>>;

const podSpecMask = {
  ...whole('nodeName', 'nodeSelector', 'affinity', 'tolerations', 'topologySpreadConstraints', 'schedulingGates'),
  ...whole('schedulerName', 'priority', 'priorityClassName', 'preemptionPolicy', 'runtimeClassName', 'overhead'),
  ...whole('resources', 'resourceClaims', 'restartPolicy', 'serviceAccountName', 'imagePullSecrets', 'readinessGates'),
  ...whole('hostNetwork', 'hostPID', 'hostIPC', 'securityContext', 'enableServiceLinks'),
  ...whole('hostname', 'subdomain', 'hostAliases', 'dnsPolicy', 'dnsConfig', 'terminationGracePeriodSeconds'),
  containers: containerMask,
  initContainers: containerMask,
  volumes: {
    ...whole('name', 'configMap', 'secret', 'persistentVolumeClaim', 'hostPath', 'emptyDir', 'nfs'),
    projected: { sources: whole('configMap', 'secret') },
    ephemeral: { volumeClaimTemplate: whole('spec') },
    csi: whole('driver'),
  },
} satisfies NestedMask<Wire<V1PodSpec>>;

export const podTemplateMask = {
  metadata: { labels: true, annotations: keepAnnotations },
  spec: podSpecMask,
} satisfies NestedMask<Wire<V1PodTemplateSpec>>;

const stateMask = {
  running: true,
  waiting: { reason: true, message: maskCredentials },
  terminated: { ...whole('exitCode', 'signal', 'reason', 'startedAt', 'finishedAt'), message: maskCredentials },
} as const;

const containerStatusMask = {
  ...whole('name', 'ready', 'started', 'restartCount'),
  state: stateMask,
  lastState: stateMask,
};

export const Pod = defineKind<V1Pod>()({
  kind: 'Pod',
  apiVersions: ['v1'],
  plural: 'pods',
  aliases: ['po'],
  namespaced: true,
  numerous: true,
  keep: {
    spec: podSpecMask,
    status: {
      ...whole('phase', 'reason', 'podIP', 'podIPs', 'hostIP', 'startTime', 'nominatedNodeName'),
      message: maskCredentials,
      conditions: conditionMask,
      containerStatuses: containerStatusMask,
      initContainerStatuses: containerStatusMask,
    },
  },
});

export type Pod = ObjectOf<typeof Pod>;
export type PodSpec = NonNullable<Pod['spec']>;
export type Container = PodSpec['containers'][number];
export type ContainerStatus = NonNullable<NonNullable<Pod['status']>['containerStatuses']>[number];
export type ContainerProbe = NonNullable<Container['readinessProbe']>;
/** A Pod is a PodTemplate too. */
export type PodTemplate = Kept<Wire<V1PodTemplateSpec>, typeof podTemplateMask>;
