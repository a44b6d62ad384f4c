import { byHand } from '../../actions/index.ts';
import { fromLog, fromObject, isDefined, memoized, refOf, View } from '../../engine/index.ts';
import { Pod, type ServicePort } from '../../k8s/kinds/index.ts';
import { readyPods } from '../../k8s/network/backends.ts';
import { applicationContainers, podPortOf, protocolOf } from '../../k8s/network/ports.ts';
import { podTarget } from '../../k8s/pods.ts';
import { podLog } from '../../k8s/probes/reads.ts';
import { capitalised } from '../../text/index.ts';
import type { Balancing, Hindrance } from './balancer.ts';
import { proxyReadingOf } from './proxy-behind.ts';
import { setAnnotation } from './settings.ts';

const RECENT_LINES = 20;

/** A bare connection, such as a TCP health check makes, leaves an empty header and means nothing. */
const BROKEN_HEADER = /broken header: "[^"]/;

/** The line that fills a pod's log where its clients send no header. */
function complaintOf(view: View, pod: Pod): string | undefined {
  const container = applicationContainers(pod)[0]?.name ?? '';
  const log = view.observe(podLog, { ...podTarget(pod), container }, { isExtra: true });
  const broken = log?.lines.slice(-RECENT_LINES).filter((line) => BROKEN_HEADER.test(line)) ?? [];
  return broken.length * 2 > Math.min(RECENT_LINES, log?.lines.length ?? 0) ? broken.at(-1) : undefined;
}

function mismatchOn(view: View, { service, balancer }: Balancing, pod: Pod, port: ServicePort): Hindrance | undefined {
  const reading = proxyReadingOf(view, service, podPortOf(port, pod) ?? 0);
  const { name, proxyProtocol } = balancer;
  const sends = proxyProtocol?.sends(port);
  const fault = { object: refOf(service), severity: 'error' as const };
  if (reading?.header === 'refused' && sends) {
    return {
      ...fault,
      confidence: 'confirmed',
      summary: `${capitalised(name)} sends the PROXY protocol, but ${reading.name} does not expect it`,
      evidence: [fromObject(`the Service's annotations turn it on for port ${port.port}`), fromObject(reading.text)],
      fixes: [reading.toggle, byHand("Turn the PROXY protocol off in the Service's annotations")],
    };
  }
  if (reading?.header !== 'required' || sends) return undefined;
  const complaint = complaintOf(view, pod);
  // What only passes packets on may have a proxy in front of it, which sends the header.
  if (sends === undefined && !complaint) return undefined;
  const send =
    sends === false &&
    proxyProtocol &&
    setAnnotation(service, proxyProtocol.key, proxyProtocol.on, `Have ${name} send the header`);
  return {
    ...fault,
    confidence: complaint && sends === false ? 'confirmed' : 'likely',
    unless: complaint ? undefined : 'the header is turned on outside Kubernetes, or sent by a proxy in front',
    summary: `${reading.name} expects the PROXY protocol, but ${name} does not send it`,
    evidence: [
      fromObject(reading.text),
      ...(send ? [fromObject(`the Service lacks ${proxyProtocol.key}: "${proxyProtocol.on}"`)] : []),
      ...(complaint ? [fromLog(complaint)] : []),
    ],
    fixes: [...(send ? [{ ...send, risk: 'disruptive' as const }] : []), reading.toggle],
  };
}

/** The PROXY protocol on one side only. `isUnknown` where the pods demand it, and nothing shows who sends it. */
export const proxyProtocolOf = memoized((view, balancing: Balancing): { obstacle?: Hindrance; isUnknown?: boolean } => {
  const { service, ingress, balancer } = balancing;
  const pod = ingress ? undefined : view.optional(() => readyPods(view, service))?.[0];
  if (!pod) return {};
  const ports = balancing.ports.filter((port) => protocolOf(port) === 'TCP');
  const isUnknown = ports.some((port) => {
    const header = proxyReadingOf(view, service, podPortOf(port, pod) ?? 0)?.header;
    const sends = balancer.proxyProtocol?.sends(port);
    return sends ? !header : sends === undefined && header === 'required';
  });
  return { obstacle: ports.map((port) => mismatchOn(view, balancing, pod, port)).find(isDefined), isUnknown };
});
