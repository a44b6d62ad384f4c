import { availabilityOf, defineCheck, refOf, type ProposedFix, type Ref } from '../../engine/index.ts';
import { kubectlOn } from '../../fixes/index.ts';
import { eventEvidence, eventsOf } from '../../k8s/events.ts';
import type { Event } from '../../k8s/kinds/index.ts';
import { addressesOf } from '../../k8s/network/addresses.ts';
import { clip, MINUTE } from '../../text/index.ts';
import { ingresses } from './lib/subject.ts';

const SUCCESS = /^(SuccessfullyReconciled|AddedOrUpdated)/;
/** Refusals by controllers that also announce success, so that one with no success after it still stands. */
const STANDING = /^(FailedBuildModel|FailedDeployModel|Rejected)$/;

const REMEDIES: { sign: RegExp; summary: string; step?: string; annotation?: string }[] = [
  {
    sign: /subnet/i,
    summary: 'Tag the subnets, or name them',
    step: 'On AWS, tag subnets in two zones with kubernetes.io/role/elb=1 (internal-elb for an internal one), or list them in alb.ingress.kubernetes.io/subnets.',
  },
  {
    sign: /AccessDenied|not authorized|UnauthorizedOperation|NoCredentialProviders|WebIdentityErr|Error 403/,
    summary: "Mend the controller's cloud permissions",
    step: "Give the controller's cloud identity the permission that the event names.",
  },
  {
    sign: /no certificate found|CertificateNotFound/i,
    summary: 'Give the load balancer a certificate',
    step: "Issue one for the host in the load balancer's region, or name one in alb.ingress.kubernetes.io/certificate-arn.",
  },
  {
    sign: /TargetGroup port is empty/,
    summary: 'Send traffic straight to the pods, as a ClusterIP Service needs',
    annotation: 'alb.ingress.kubernetes.io/target-type=ip',
  },
  {
    sign: /expected "NodePort" or "LoadBalancer"/,
    summary: 'Let the load balancer reach the Service',
    step: 'Annotate the Service with cloud.google.com/neg: \'{"ingress": true}\', or make it a NodePort.',
  },
  {
    sign: /static IP/i,
    summary: 'Reserve the static address',
    step: 'Reserve an address of the name in kubernetes.io/ingress.global-static-ip-name, as a global one.',
  },
  {
    sign: /quota|TooMany/i,
    summary: "Raise the cloud's quota",
    step: 'Raise the limit that the event names, or free some.',
  },
];

function remedyFor(ingress: Ref, { message = '' }: Event): ProposedFix {
  const { summary, step, annotation } = REMEDIES.find(({ sign }) => sign.test(message)) ?? {
    summary: 'Mend what the controller reports',
    step: "The controller's log has the whole error. It tries again by itself.",
  };
  const commands = annotation ? [kubectlOn(ingress, 'annotate', '--overwrite', annotation)] : [];
  const how = step ? { steps: [step] } : { change: `add the annotation ${annotation ?? ''}` };
  return { summary, risk: 'safe', commands, ...how };
}

export const rejected = defineCheck({
  id: 'ingress-rejected',
  title: 'The controller reports that it cannot apply an Ingress',
  explanation:
    'Cloud controllers and F5 NGINX say in events why they refuse an Ingress: no subnets, no permission, no certificate. ' +
    'It is an error while the Ingress has no address. For a named Ingress with an address it is a warning that changes are ' +
    'not applied. A warning event that a success followed is past, and a fault that shows in the Ingress itself is reported instead.',
  subject: ingresses,
  aspect: 'address',
  *run(view, ingress) {
    const addressed = addressesOf(ingress).length > 0;
    if (addressed && view.scope.sweep) return;
    const event = eventsOf(view, ingress)
      .filter(
        ({ source, reportingComponent }) =>
          !/cert-manager|external-dns|kyverno/.test(`${source?.component ?? ''} ${reportingComponent ?? ''}`),
      )
      .find(
        ({ type, reason = '' }) =>
          SUCCESS.test(reason) || (type === 'Warning' && !/Deprecat|PolicyViolation/.test(reason)),
      );
    if (!event || SUCCESS.test(event.reason ?? '') || (addressed && !STANDING.test(event.reason ?? ''))) return;
    const evidence = [eventEvidence(view, event)];
    const object = refOf(ingress);
    const restated = /secret|host.* taken/i.test(event.message ?? '');
    yield {
      object,
      severity: addressed ? 'warning' : 'error',
      confidence: 'likely',
      summary: `Its controller can't apply it: ${clip(event.message ?? '', 140)}`,
      evidence,
      fixes: [remedyFor(object, event)],
      grace: { since: event.firstTimestamp ?? event.eventTime, ms: MINUTE },
      dependsOn: [availabilityOf(object), ...(restated ? [{ ref: object, aspect: 'upkeep' as const }] : [])],
      passOn: evidence,
    };
  },
});
