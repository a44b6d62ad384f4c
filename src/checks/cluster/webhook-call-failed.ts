import { availabilityOf, defineCheck, ref, refOf, type Fault } from '../../engine/index.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { callersIn, failsClosed } from '../../facts/webhooks.ts';
import { byHand, knownError, quote, type KnownError } from '../../fixes/index.ts';
import { Service } from '../../k8s/kinds/index.ts';
import { refusedByWebhook, type FailedCall } from './lib/refused-pods.ts';
import { failOpen } from './lib/webhooks.ts';
import { renewBundle } from './webhook-ca-unusable.ts';

const UNTRUSTED = /signed by unknown authority|unable to (?:load root|parse bytes)/;
/** Objects tell whether these still hold. */
const SEEN_IN_STATE = /service \\?"[^"]+" not found|no endpoints available|no service port/;

const CAUSES: KnownError[] = [
  {
    pattern: /service \\?"([^"\\]+)\\?" not found/,
    cause: 'its Service $1 does not exist',
    remedy: "Ask the cluster's administrator to install it again, or to delete its leftover webhook configuration",
  },
  {
    pattern: /no endpoints available/,
    cause: 'its Service has no ready pod',
    remedy: "Ask the cluster's administrator to fix the webhook's pods",
  },
  {
    pattern: UNTRUSTED,
    cause: 'its caBundle does not vouch for its certificate',
    remedy: "Put the CA of the webhook's serving certificate in caBundle",
  },
  {
    pattern: /certificate has expired/,
    cause: 'its certificate has expired',
    remedy: "Renew the webhook's serving certificate, and restart its pods",
  },
  {
    pattern:
      /certificate is (?:valid for .*, not|not valid for any names, but wanted to match) ([\w.-]+)|relies on legacy Common Name/,
    cause: "its certificate is not for its Service's name",
    remedy: 'Issue a serving certificate that has SERVICE.NAMESPACE.svc among its DNS names',
  },
  {
    pattern: /HTTP response to HTTPS client|does not look like a TLS handshake/,
    cause: 'its port does not speak TLS',
    remedy: "Send the Service's traffic to the webhook's TLS port",
  },
  {
    pattern: /connection refused/,
    cause: 'the connection is refused',
    remedy: "Check that the webhook's pods listen on its Service's targetPort",
  },
  {
    pattern: /deadline exceeded|i\/o timeout|Client\.Timeout|no route to host|Address is not allowed/,
    cause: 'the API server gets no answer from it',
    remedy: "Let the control plane reach the webhook's pods on their own port",
    steps: [
      'Check NetworkPolicies in its namespace, and the firewall or security group between the control plane and the nodes',
      'A private GKE cluster allows only 443 and 10250 by default; on EKS with an overlay network the webhook needs hostNetwork',
    ],
  },
];

/** The fault of a webhook that could not be called, and that therefore `blocks` something. */
export function callFault(
  { name, error, found }: FailedCall,
  blocks: string,
): Partial<Fault> & Pick<Fault, 'summary' | 'fixes'> {
  const known = knownError(CAUSES, error);
  const cause = known?.cause ?? `it fails with ${quote(error.replace(/^Post "[^"]*": /, ''))}`;
  const summary = `The webhook ${name} ${blocks}, because ${cause}`;
  const fix = known?.fix ?? byHand("Read the webhook's log");
  if (!found) return { summary, fixes: [fix] };
  const { configuration, hook } = found;
  const { service } = hook.clientConfig;
  const mayBeItsService = service && !/x509|tls:/.test(error);
  return {
    object: refOf(configuration),
    summary,
    fixes: [UNTRUSTED.test(error) ? renewBundle(configuration) : fix, ...failOpen({ configuration, hooks: [hook] })],
    dependsOn: [refOf(configuration), ...(mayBeItsService ? [ref(Service, service.namespace, service.name)] : [])].map(
      availabilityOf,
    ),
  };
}

export const webhookCallFailed = defineCheck({
  id: 'webhook-call-failed',
  title: 'Pods cannot be created, because a webhook cannot be called',
  explanation:
    'The API server could not ask an admission webhook, and so refused the pod. Where objects show why, that is reported instead. ' +
    'Otherwise the error is explained: a certificate that is not trusted, a firewall, a closed port. Controllers back off for up ' +
    'to a quarter of an hour, so pods can still be missing after the webhook is fixed.',
  subject: workloads,
  aspect: 'availability',
  *run(view, workload) {
    const call = refusedByWebhook(view, workload);
    if (!call || call.isOwnBackend) return;
    const { name, error, found, evidence } = call;
    const isUp =
      found &&
      callersIn(view, found.configuration).some(({ hooks, trouble }) => hooks.includes(found.hook) && !trouble);
    const isFixed = found === null || (found && !failsClosed(found.hook)) || (isUp && SEEN_IN_STATE.test(error));
    if (isFixed) return;
    yield {
      object: workload.ref,
      key: name,
      severity: 'error',
      confidence: 'likely',
      evidence,
      passOn: evidence,
      ...callFault(call, 'keeps pods from being created'),
    };
  },
});
