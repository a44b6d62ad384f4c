import { byHand, scale } from '../../actions/index.ts';
import {
  defineCheck,
  type Fault,
  formatLabels,
  fromObject,
  type ProposedFix,
  refOf,
  sameRef,
  type View,
} from '../../engine/index.ts';
import { impactOfEmpty } from '../../facts/dependents.ts';
import { keeperOf } from '../../facts/keeper.ts';
import { autoscalerOf, sleeperOf } from '../../facts/sleepers.ts';
import { services } from '../../facts/subjects/services.ts';
import { HorizontalPodAutoscaler, ScaledObject, type Service } from '../../k8s/kinds/index.ts';
import { selectedControllers, selectedPods } from '../../k8s/network/backends.ts';
import { type Controller, desiredPods, workloadRefOf } from '../../k8s/workload.ts';
import { count } from '../../text/index.ts';

function judge(view: View, service: Service, controller: Controller): Fault {
  const object = workloadRefOf(controller);
  const emptied = `so Service ${service.metadata.name} has no endpoints`;
  const common = { object, confidence: 'confirmed' as const };
  if (controller.kind === 'DaemonSet') {
    const selector = formatLabels(controller.spec?.template.spec?.nodeSelector);
    return {
      ...common,
      // A DaemonSet for hardware that the cluster lacks is idle by design.
      severity: view.scope.sweep ? 'info' : 'error',
      untilNeeded: {},
      summary: `No node qualifies for its pods, ${emptied}`,
      evidence: [fromObject(`desiredNumberScheduled is 0${selector && `; its nodeSelector is ${selector}`}`)],
      fixes: [byHand('Label a node for it, or correct its nodeSelector, affinity or tolerations')],
    };
  }
  const sleeper = sleeperOf(view, controller);
  const evidence = [
    fromObject(
      sameRef(object, refOf(controller))
        ? 'spec.replicas is 0'
        : `ReplicaSet ${controller.metadata.name} has 0 replicas`,
    ),
  ];
  if (sleeper) {
    const summary = `${sleeper} has scaled it to 0 replicas, ${emptied} for now`;
    return { ...common, severity: 'info', intended: true, summary, evidence, fixes: [] };
  }
  const autoscaler = autoscalerOf(view, object);
  const replicas = autoscaler?.spec?.minReplicas ?? 1;
  if (autoscaler)
    evidence.push(fromObject(`HorizontalPodAutoscaler ${autoscaler.metadata.name} stays off while it is 0`));
  const { namespace } = object;
  const seesAutoscalers = [HorizontalPodAutoscaler, ScaledObject].every((kind) => view.canRead(kind, { namespace }));
  // A controller that made the Service for another's workload, as for a canary, may be the one that scales it.
  const keeper = keeperOf(controller) ?? keeperOf(service);
  const scaleUp: ProposedFix = keeper
    ? byHand(`If it should run, ask for replicas through ${keeper}, which would undo scaling by hand`)
    : {
        summary: `If it was not stopped on purpose, scale it to ${count(replicas, 'replica')}`,
        risk: 'disruptive',
        actions: [scale(object, replicas)],
        change: `set replicas to ${replicas}`,
      };
  const impact = impactOfEmpty(view, service, { parked: controller });
  return {
    ...common,
    ...impact,
    summary: `It is scaled to 0 replicas, ${emptied}`,
    evidence: [...evidence, ...impact.evidence],
    unless: seesAutoscalers ? undefined : 'an autoscaler keeps it at zero on purpose',
    // The workload may be an old release, or a second writer to the same data.
    fixes: [{ ...scaleUp, risk: 'disruptive' }],
  };
}

export const scaledToZero = defineCheck({
  id: 'service-scaled-to-zero',
  title: 'The workload behind a Service is scaled to zero',
  explanation: `A Service selects a workload that has no replicas, and nothing else. It is an error where the Service is
    named, or a route, a caller, the API server, the cluster's DNS or a load balancer depends on it, and otherwise a note.
    It stays a note where KEDA, Knative or a like tool keeps it at zero and will bring it back.`,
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
