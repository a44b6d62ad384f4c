import { type Ref, View } from '../engine/index.ts';
import { HorizontalPodAutoscaler, ScaledObject } from '../k8s/kinds/index.ts';
import { type Controller, workloadRefOf } from '../k8s/workload.ts';
import { controllerWriting, keeperOf } from './keeper.ts';

/** The label or annotation by which each tool marks what it scales to zero. */
const SLEEPERS: Record<string, string> = {
  'serving.knative.dev/revision': 'Knative',
  'idling.alpha.openshift.io/idled-at': "OpenShift's idling",
  'downscaler/original-replicas': 'kube-downscaler',
  'sablier.enable': 'Sablier',
};
/** Any other such tool has to note that it did, or what to go back to. */
const ASLEEP =
  /(?:original|previous|prior|paused|last)[-_.]?(?:replica|scale)|replicas?[-_.]?before|idled|sleep(?:ing|[-_.]?mode)|asleep|hibernat|stopped|scaled?[-_.]?to[-_.]?zero/i;

export function autoscalerOf(view: View, { kind, name, namespace }: Ref): HorizontalPodAutoscaler | undefined {
  return view
    .held(HorizontalPodAutoscaler, { namespace })
    .find(({ spec }) => spec?.scaleTargetRef.kind === kind && spec.scaleTargetRef.name === name);
}

/** Who keeps it at zero on purpose, and will bring it back. */
export function sleeperOf(view: View, controller: Controller): string | undefined {
  const object = workloadRefOf(controller);
  const marks = Object.entries({ ...controller.metadata.labels, ...controller.metadata.annotations });
  const [mark] =
    marks.find(
      ([key, value]) => (Object.hasOwn(SLEEPERS, key) || ASLEEP.test(key)) && !/^(?:false|off)$/.test(value),
    ) ?? [];
  if (mark) return SLEEPERS[mark] ?? `The tool that wrote ${mark}`;
  const autoscaler = autoscalerOf(view, object);
  if (autoscaler?.spec?.minReplicas === 0) return `HorizontalPodAutoscaler ${autoscaler.metadata.name}`;
  if (autoscaler?.metadata.ownerReferences?.some(({ kind }) => kind === 'ScaledObject')) return 'KEDA';
  const scaled = view.held(ScaledObject, { namespace: object.namespace }).some(({ spec }) => {
    const { kind = 'Deployment', name } = spec?.scaleTargetRef ?? {};
    return kind === object.kind && name === object.name;
  });
  if (scaled) return 'KEDA';
  // An owner writes the number that it was given; any other controller chose it.
  return keeperOf(controller) ? undefined : controllerWriting(controller, 'spec.replicas');
}
