import {
  availabilityOf,
  defineCheck,
  fromObject,
  isBuiltIn,
  isKind,
  memoized,
  objectSubject,
  only,
  ref,
  refOf,
  sameRef,
} from '../../engine/index.ts';
import type { Fault, Ref, View } from '../../engine/index.ts';
import { nearestName } from '../../facts/config-names.ts';
import { byHand, patch } from '../../fixes/index.ts';
import {
  APIService,
  conditionOf,
  Deployment,
  HorizontalPodAutoscaler,
  kindNamed,
  LimitRange,
  refTo,
  StatefulSet,
} from '../../k8s/kinds/index.ts';
import { isActive, runningContainers } from '../../k8s/pods.ts';
import { admittedAmount } from '../../k8s/quota.ts';
import { controllerKinds, controllersIn, desiredPods, workloadAt } from '../../k8s/workload.ts';
import { clip, listOf, MINUTE } from '../../text/index.ts';

export const autoscalers = objectSubject(HorizontalPodAutoscaler, {
  area: 'Autoscalers',
  // To ask about a workload by name is to ask about its autoscaler too.
  kinds: [HorizontalPodAutoscaler, Deployment, StatefulSet],
  load(view, asked) {
    const { kind, namespace, name } = asked;
    if (kind === HorizontalPodAutoscaler.kind) return view.get(HorizontalPodAutoscaler, namespace, name);
    if (view.scope.sweep) return undefined;
    return view.held(HorizontalPodAutoscaler, { namespace }).find((each) => sameRef(targetOf(each), asked));
  },
});

const METRICS_APIS: Record<string, { name: string; provider: string }> = {
  Resource: { name: 'v1beta1.metrics.k8s.io', provider: 'metrics-server' },
  External: { name: 'v1beta1.external.metrics.k8s.io', provider: 'an external metrics adapter, such as KEDA' },
};
const CUSTOM_METRICS = {
  name: 'v1beta1.custom.metrics.k8s.io',
  provider: 'a custom metrics adapter, such as prometheus-adapter',
};

function targetOf({ metadata, spec }: HorizontalPodAutoscaler): Ref {
  const { apiVersion = '', kind = '', name = '' } = spec?.scaleTargetRef ?? {};
  // A wrong version of one of Kubernetes' own kinds still tells which was meant.
  return refTo({ kind, name, ...(!isBuiltIn({ apiVersion, kind }) && { apiVersion }) }, metadata.namespace);
}

function failing(autoscaler: HorizontalPodAutoscaler, type: string) {
  const condition = conditionOf(autoscaler, type);
  return condition?.status === 'False' ? condition : undefined;
}

const missingTarget = memoized((view, autoscaler: HorizontalPodAutoscaler): Fault | undefined => {
  const target = targetOf(autoscaler);
  const refusal = failing(autoscaler, 'AbleToScale');
  const said = refusal?.reason === 'FailedGetScale' ? [fromObject(clip(refusal.message ?? ''))] : [];
  const kind = controllerKinds.find((each) => isKind(target, each));
  const isMissing = kind && view.optional(() => !view.get(kind, target.namespace, target.name));
  const apiVersion = autoscaler.spec?.scaleTargetRef.apiVersion ?? '';
  // The condition may be out of date: a target that is there, under its right API, is scaled at the next try.
  const isThere = isMissing === false && apiVersion === 'apps/v1';
  if (isThere || (!isMissing && said.length === 0)) return undefined;

  const scalable = controllersIn(view, target.namespace).filter(
    (each) => each.kind !== 'Job' && each.kind !== 'DaemonSet',
  );
  const name = nearestName(
    target.name,
    scalable.map(({ metadata }) => metadata.name),
  );
  const right =
    isBuiltIn(target) && kindNamed(target.kind)
      ? only(scalable.filter(({ metadata }) => metadata.name === name))
      : undefined;
  const object = refOf(autoscaler);
  const scaleTargetRef = right && { apiVersion: 'apps/v1', kind: right.kind, name: right.metadata.name };
  const change = `set scaleTargetRef to apps/v1 ${right?.kind ?? ''} ${name ?? ''}`;
  return {
    object,
    severity: 'error',
    confidence: 'confirmed',
    summary: `Its target, ${target.kind} ${target.name}, ${isMissing ? 'does not exist' : "can't be found or scaled"}`,
    evidence: [fromObject(`scaleTargetRef is ${[apiVersion, target.kind, target.name].join(' ').trim()}`), ...said],
    fixes: scaleTargetRef
      ? [
          {
            summary: `Point it at ${scaleTargetRef.kind} ${scaleTargetRef.name}`,
            risk: 'disruptive',
            commands: [patch(object, { spec: { scaleTargetRef } })],
            change,
            isGuess: true,
          },
        ]
      : [byHand('Correct scaleTargetRef, or delete the autoscaler if its workload is gone')],
    grace: { since: autoscaler.metadata.creationTimestamp, ms: MINUTE },
  };
});

const missingRequests = memoized((view, autoscaler: HorizontalPodAutoscaler): Fault | undefined => {
  const measured = (autoscaler.spec?.metrics ?? []).flatMap(({ resource, containerResource }) => {
    const metric = resource ?? containerResource;
    return metric?.target.type === 'Utilization' ? [{ resource: metric.name, only: containerResource?.container }] : [];
  });
  const isWorking = conditionOf(autoscaler, 'ScalingActive')?.status === 'True';
  const workload =
    measured.length > 0 && !isWorking ? view.optional(() => workloadAt(view, targetOf(autoscaler))) : undefined;
  if (!workload || (workload.controller && desiredPods(workload.controller) === 0)) return undefined;
  // A pod shows the sidecars and the defaults that it was given.
  const pod = workload.pods.find(isActive);
  const ranges = pod ? [] : view.optional(() => view.list(LimitRange, { namespace: workload.ref.namespace }));
  const template = pod ?? workload.template;
  for (const { resource, only: named } of ranges ? measured : []) {
    const names = runningContainers(template)
      .filter((container) => (named ?? container.name) === container.name)
      .filter((container) => !admittedAmount(template.spec, container, { field: 'requests', resource }, ranges ?? []))
      .map(({ name }) => name);
    if (names.length === 0) continue;
    const said = failing(autoscaler, 'ScalingActive')?.message;
    return {
      object: workload.ref,
      severity: 'error',
      confidence: 'confirmed',
      summary: `Container ${listOf(names)} has no ${resource} request, so autoscaler ${autoscaler.metadata.name} can't compute its utilization`,
      evidence: [
        fromObject(`the autoscaler's target is a percentage of every container's ${resource} request`),
        ...(said ? [fromObject(`ScalingActive is False: ${clip(said)}`)] : []),
      ],
      fixes: [byHand(`Set resources.requests.${resource} on ${listOf(names)} to what it uses under normal load`)],
    };
  }
  return undefined;
});

function missingMetrics(view: View, autoscaler: HorizontalPodAutoscaler): Fault | undefined {
  const condition = failing(autoscaler, 'ScalingActive');
  // An autoscaler rests while its target is scaled to zero.
  if (!condition || condition.reason === 'ScalingDisabled') return undefined;
  const message = condition.message ?? '';
  const type = /^FailedGet(?:Container)?(\w+)Metric$/.exec(condition.reason ?? '')?.[1];
  const { name, provider } = METRICS_APIS[type ?? ''] ?? CUSTOM_METRICS;
  const api = ref(APIService, undefined, name);
  const isAbsent =
    /could not find the requested resource|no custom metrics API|no known available metric versions/.test(message);
  const isShared = isAbsent && view.held(HorizontalPodAutoscaler, { namespace: view.scope.namespace }).length > 1;
  return {
    object: isShared ? api : refOf(autoscaler),
    severity: 'error',
    confidence: 'confirmed',
    summary: isAbsent
      ? `Autoscaling has stopped: the cluster does not serve the metrics API ${name}`
      : `Can't compute how many replicas are needed: ${clip(message.split(': ').at(-1) ?? '', 160)}`,
    evidence: [fromObject(`${autoscaler.metadata.name}: ${condition.reason ?? ''}: ${clip(message, 400)}`)],
    fixes: [
      byHand(
        isAbsent
          ? `Install ${provider}`
          : type
            ? `Check the metric's name, and that ${provider} reports it`
            : 'Mend what the condition names',
      ),
    ],
    // A new pod has no metrics for its first minute or so.
    grace: { since: condition.lastTransitionTime, ms: (isAbsent ? 1 : 3) * MINUTE },
    dependsOn: [...(type ? [availabilityOf(api)] : []), ...(isAbsent ? [] : [availabilityOf(targetOf(autoscaler))])],
  };
}

const common = { subject: autoscalers, aspect: 'upkeep' } as const;
const listed = (fault: Fault | undefined) => (fault ? [fault] : []);

export const autoscalerChecks = [
  defineCheck({
    ...common,
    id: 'autoscaler-target-missing',
    title: "An autoscaler's target does not exist",
    explanation:
      'The name, kind or API version in scaleTargetRef matches no workload that can be scaled, so nothing is. Correct it, or delete an autoscaler that was left behind.',
    run: (view, autoscaler) => listed(missingTarget(view, autoscaler)),
  }),
  defineCheck({
    ...common,
    id: 'autoscaler-requests-missing',
    title: 'An autoscaler needs a request that a container lacks',
    explanation:
      "Utilization is use divided by request, over all of a pod's containers, sidecars included. If one has no request, the autoscaler shows <unknown> and does nothing. A limit, or a LimitRange's default, serves as the request.",
    run: (view, autoscaler) => listed(missingTarget(view, autoscaler) ? undefined : missingRequests(view, autoscaler)),
  }),
  defineCheck({
    ...common,
    id: 'autoscaler-without-metrics',
    title: 'An autoscaler gets no metrics',
    explanation:
      'The metrics API that it needs is not installed, or has no value for its metric. Where that API is registered but down, or the target has no working pods, the fault is reported there instead. An autoscaler whose target is scaled to zero is at rest, and no fault.',
    run: (view, autoscaler) =>
      listed(
        (missingTarget(view, autoscaler) ?? missingRequests(view, autoscaler))
          ? undefined
          : missingMetrics(view, autoscaler),
      ),
  }),
];
