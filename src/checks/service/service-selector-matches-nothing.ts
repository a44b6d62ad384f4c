import {
  defineCheck,
  describeRef,
  formatLabels,
  fromObject,
  hasLabels,
  only,
  refOf,
  unique,
} from '../../engine/index.ts';
import type { Fault, Kind, Labels, View } from '../../engine/index.ts';
import { lastingLabels, setSelector } from '../../facts/network/selectors.ts';
import { services } from '../../facts/subjects/services.ts';
import { byHand } from '../../fixes/index.ts';
import { CronJob, Deployment, Pod, type Service } from '../../k8s/kinds/index.ts';
import { backendsOf, endpointsOf, selectedControllers } from '../../k8s/network/backends.ts';
import { isHeadless, selectorOf } from '../../k8s/network/ports.ts';
import { isActive } from '../../k8s/pods.ts';
import { controllerKinds, controllerRefOf } from '../../k8s/workload.ts';
import { listOf, MINUTE } from '../../text/index.ts';
import { intendedWorkloads, type Intended } from './lib/intended-workload.ts';

type Cause = Pick<Fault, 'severity' | 'confidence' | 'summary' | 'evidence' | 'fixes'>;

/** Operators keep Services for roles that no pod has now, and monitoring charts for control planes that a cloud hides. */
function mayBeEmptyByDesign(service: Service): boolean {
  return !!controllerRefOf(service) || (isHeadless(service) && service.metadata.namespace === 'kube-system');
}

function mistaken(service: Service, intended: Intended[]): Cause {
  const one = only(intended);
  const names = listOf(
    intended.map(({ owner }) => describeRef(owner)),
    3,
    'or',
  );
  return {
    severity: 'error',
    confidence: 'likely',
    summary: `The selector ${formatLabels(selectorOf(service))} matches no pod; ${names} was probably meant`,
    evidence: intended
      .slice(0, 3)
      .flatMap(({ owner, template, ownLabels }) => [
        `the pods of ${describeRef(owner)} have ${formatLabels(lastingLabels(template)) || 'no labels'}`,
        ...(hasLabels(ownLabels, selectorOf(service))
          ? [`the selector's labels are on the ${owner.kind} itself, not on its pod template`]
          : []),
      ])
      .map(fromObject),
    fixes: [
      one?.selector
        ? setSelector(service, one.selector, `Select ${formatLabels(one.selector)}`)
        : byHand("Set the selector to labels that only the right workload's pods have"),
    ],
  };
}

function abandoned(view: View, service: Service, selector: Labels): Cause {
  const { name, namespace = '' } = service.metadata;
  const elsewhere = unique(
    view
      .held(Pod, { labels: selector })
      .filter(isActive)
      .map(({ metadata }) => metadata.namespace ?? ''),
  );
  const where = listOf(elsewhere);
  const seesWorkloads = view.canRead(Deployment, { namespace });
  const moveIt = byHand(
    `A Service selects pods in its own namespace only: create ${name} in ${where}`,
    `To keep the name in ${namespace}, make this one an ExternalName for the new Service`,
  );
  return {
    severity: view.scope.sweep ? 'warning' : 'error',
    confidence: seesWorkloads ? 'confirmed' : 'likely',
    summary: `The selector ${formatLabels(selector)} matches no pod${seesWorkloads ? ', and no workload here has such labels' : ''}`,
    evidence: [
      fromObject(
        elsewhere.length > 0
          ? `pods with these labels run in namespace ${where}, not ${namespace}`
          : `no pod in ${namespace} has ${formatLabels(selector)}`,
      ),
    ],
    fixes: [
      ...(elsewhere.length > 0 ? [moveIt] : []),
      byHand('Deploy the workload that it is for, or delete the Service if that is gone for good'),
    ],
  };
}

export const selectorMatchesNothing = defineCheck({
  id: 'service-selector-matches-nothing',
  title: "A Service's selector matches no pod",
  explanation: `No pod, and no workload's template, has every label of the selector, so the Service has no endpoints.
    The workload that was meant is found by its labels, name and ports. A selector looks at the pods' labels, not at
    the Deployment's own.

    In a sweep, a Service with no likely workload is a warning, as it may be left over, and one that an operator keeps
    for a role that no pod has now is a note. Among manifests it is reported only where the workload is in them too.`,
  subject: services,
  aspect: 'availability',
  onManifests: true,
  *run(view, service) {
    const selector = selectorOf(service);
    if (!selector || backendsOf(view, service).length > 0) return;
    // What follows reads these one after another; asked for at once, they take one round.
    view.each([...controllerKinds, CronJob, Pod], (kind: Kind) =>
      view.held(kind, { namespace: service.metadata.namespace }),
    );
    if (selectedControllers(view, service).length > 0) return;
    const { namespace, creationTimestamp } = service.metadata;
    // Between its runs a CronJob has no pods, and a mesh or a person may add endpoints from elsewhere.
    const jobs = view.held(CronJob, { namespace }).map(({ spec }) => spec?.jobTemplate.spec?.template.metadata?.labels);
    if (jobs.some((labels) => hasLabels(labels, selector))) return;
    if (view.optional(() => endpointsOf(view, service))?.ready.some(({ targetRef }) => targetRef?.kind !== 'Pod'))
      return;

    const intended = mayBeEmptyByDesign(service) ? [] : intendedWorkloads(view, service);
    if (intended.length === 0 && view.origin === 'manifests') return;
    const cause = intended.length > 0 ? mistaken(service, intended) : abandoned(view, service, selector);
    yield {
      ...cause,
      object: refOf(service),
      severity: view.scope.sweep && mayBeEmptyByDesign(service) ? 'info' : cause.severity,
      grace: { since: creationTimestamp, ms: MINUTE },
    };
  },
});
