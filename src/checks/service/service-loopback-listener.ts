import { defineCheck, groupBy, hasLabels, type Fault, type View } from '../../engine/index.ts';
import { confidenceOf, sampleEvidence, surveyPorts, type Sample } from '../../facts/network/port-survey.ts';
import { services } from '../../facts/subjects/services.ts';
import { TILLER_LABELS, TILLER_PORT } from '../../k8s/helm/tiller.ts';
import { familyOf } from '../../k8s/network/addresses.ts';
import { podAddresses } from '../../k8s/pods.ts';
import { rebind } from './lib/rebind.ts';

export function loopbackFault(view: View, samples: [Sample, ...Sample[]]): Fault {
  const [first] = samples;
  if (isHardenedTiller(view, first)) {
    const summary = 'Tiller listens on loopback only, as Helm 2 advises, so only a port-forward reaches it';
    const seen = { confidence: confidenceOf(samples), evidence: sampleEvidence(samples) };
    return { ...seen, object: first.backend.owner, severity: 'info', intended: true, summary, fixes: [] };
  }
  const isIPv6 = familyOf(podAddresses(first.pod)[0] ?? '') === 'IPv6';
  // Without its sockets, an IPv4 listener in an IPv6 pod looks just the same.
  const mayBeIPv4 = isIPv6 && view.scope.probe !== 'deep';
  const where = mayBeIPv4 ? 'loopback or IPv4' : 'loopback (127.0.0.1)';
  return {
    object: first.backend.owner,
    key: String(first.podPort),
    severity: 'error',
    confidence: confidenceOf(samples),
    summary: `Port ${first.podPort} listens on ${where} only, so no other pod can reach it`,
    evidence: sampleEvidence(samples),
    fixes: [
      isIPv6
        ? rebind(view, first, /127\.0\.0\.1|localhost|0\.0\.0\.0/, '::')
        : rebind(view, first, /127\.0\.0\.1|localhost/, '0.0.0.0'),
    ],
  };
}

/** Helm 2 comes by port-forward, and advises this. Only someone who asks about the port itself needs to hear of it. */
function isHardenedTiller({ scope }: View, { pod, podPort }: Sample): boolean {
  return podPort === TILLER_PORT && hasLabels(pod.metadata.labels, TILLER_LABELS) && scope.port === undefined;
}

export const loopbackListener = defineCheck({
  id: 'service-loopback-listener',
  title: 'The pods behind a Service listen on loopback only',
  explanation: `The port answers from inside the pod, which is why kubectl port-forward works, but is refused at the
    pod's address, where a Service sends traffic. The program must listen on 0.0.0.0, or on :: for IPv6.

    Where a NetworkPolicy isolates the pod, a refusal may be the policy's doing, and behind a mesh's sidecar there is
    none to see. Then only --probe deep, which reads the pod's sockets, reports this.

    Tiller on localhost is Helm 2's own advice, so that is a note unless tcp asks about its port.`,
  subject: services,
  aspect: 'availability',
  run: (view, service) =>
    surveyPorts(view, service).flatMap(({ samples }) => {
      const bound = samples.filter(({ state }) => state === 'loopback');
      return [...groupBy(bound, ({ backend }) => backend).values()].map((alike) => loopbackFault(view, alike));
    }),
});
