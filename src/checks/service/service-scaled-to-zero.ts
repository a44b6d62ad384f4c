import { defineCheck, formatLabels, fromObject, refOf, type Fault, type View } from '../../engine/index.ts';
import { services } from '../../facts/subjects/services.ts';
import { byHand, kubectlOn } from '../../fixes/index.ts';
import { HorizontalPodAutoscaler, ScaledObject, type Service } from '../../k8s/kinds/index.ts';
import { selectedControllers, selectedPods } from '../../k8s/network/backends.ts';
import { desiredPods, type Controller } from '../../k8s/workload.ts';
import { count } from '../../text/index.ts';

/** The label or annotation by which each tool marks what it scales to zero. */
const SLEEPERS: Record<string, string> = {
  'serving.knative.dev/revision': 'Knative',
  'idling.alpha.openshift.io/idled-at': "OpenShift's idling",
  'downscaler/original-replicas': 'kube-downscaler',
  'sablier.enable': 'Sablier',
};

function autoscalerOf(view: View, { kind, metadata }: Controller): HorizontalPodAutoscaler | undefined {
  return view
    .held(HorizontalPodAutoscaler, { namespace: metadata.namespace })
    .find(({ spec }) => spec?.scaleTargetRef.kind === kind && spec.scaleTargetRef.name === metadata.name);
}

/** Who keeps it at zero on purpose, if anyone. */
function sleeperOf(view: View, controller: Controller): string | undefined {
  const { name, namespace, labels, annotations } = controller.metadata;
  const mark = Object.keys({ ...labels, ...annotations }).find((key) => Object.hasOwn(SLEEPERS, key));
  if (mark) return SLEEPERS[mark];
  const autoscaler = autoscalerOf(view, controller);
  if (autoscaler?.spec?.minReplicas === 0) return `HorizontalPodAutoscaler ${autoscaler.metadata.name}`;
  if (autoscaler?.metadata.ownerReferences?.some(({ kind }) => kind === 'ScaledObject')) return 'KEDA';
  const scaled = view.held(ScaledObject, { namespace }).some(({ spec }) => {
    const { kind = 'Deployment', name: target } = spec?.scaleTargetRef ?? {};
    return kind === controller.kind && target === name;
  });
  return scaled ? 'KEDA' : undefined;
}

function judge(view: View, service: Service, controller: Controller): Fault {
  const object = refOf(controller);
  const emptied = `so Service ${service.metadata.name} has no endpoints`;
  const common = { object, confidence: 'confirmed' as const };
  if (controller.kind === 'DaemonSet') {
    const selector = formatLabels(controller.spec?.template.spec?.nodeSelector);
    return {
      ...common,
      // A DaemonSet for hardware that the cluster lacks is idle by design.
      severity: view.scope.sweep ? 'info' : 'error',
      summary: `No node qualifies for its pods, ${emptied}`,
      evidence: [fromObject(`desiredNumberScheduled is 0${selector && `; its nodeSelector is ${selector}`}`)],
      fixes: [byHand('Label a node for it, or correct its nodeSelector, affinity or tolerations')],
    };
  }
  const sleeper = sleeperOf(view, controller);
  const evidence = [fromObject('spec.replicas is 0')];
  if (sleeper) {
    const summary = `${sleeper} has scaled it to 0 replicas, ${emptied} for now`;
    return { ...common, severity: 'info', intended: true, summary, evidence, fixes: [] };
  }
  const autoscaler = autoscalerOf(view, controller);
  const replicas = autoscaler?.spec?.minReplicas ?? 1;
  if (autoscaler)
    evidence.push(fromObject(`HorizontalPodAutoscaler ${autoscaler.metadata.name} stays off while it is 0`));
  const { namespace } = object;
  const seesAutoscalers = [HorizontalPodAutoscaler, ScaledObject].every((kind) => view.canRead(kind, { namespace }));
  const commands = [kubectlOn(object, 'scale', `--replicas=${replicas}`)];
  return {
    ...common,
    severity: 'error',
    summary: `It is scaled to 0 replicas, ${emptied}`,
    evidence,
    unless: seesAutoscalers ? undefined : 'an autoscaler keeps it at zero on purpose',
    fixes: [
      {
        summary: `Scale it to ${count(replicas, 'replica')}`,
        risk: 'safe',
        commands,
        change: `set replicas to ${replicas}`,
      },
    ],
  };
}

export const scaledToZero = defineCheck({
  id: 'service-scaled-to-zero',
  title: 'The workload behind a Service is scaled to zero',
  explanation: `A Service selects a workload that has no replicas, and nothing else. It is only a note where KEDA, Knative,
    an autoscaler with minReplicas 0 or a like tool does that on purpose. A parked workload that no Service needs is healthy.`,
  subject: services,
  aspect: 'availability',
  *run(view, service) {
    if (selectedPods(view, service).length > 0) return;
    const controllers = selectedControllers(view, service).filter(({ kind }) => kind !== 'Job');
    if (!controllers.every((controller) => desiredPods(controller) === 0)) return;
    // Any one of them would bring the Service back; the newest is the likeliest to be current.
    const [newest] = controllers.sort(
      (a, b) => Date.parse(b.metadata.creationTimestamp ?? '') - Date.parse(a.metadata.creationTimestamp ?? ''),
    );
    if (newest) yield judge(view, service, newest);
  },
});
