import { memoized, type Ref, View } from '../../engine/index.ts';
import { Pod, Service, type ServicePort } from '../../k8s/kinds/index.ts';
import { backendsOf, portsInQuestion } from '../../k8s/network/backends.ts';
import { applicationContainers, podPortOf, protocolOf } from '../../k8s/network/ports.ts';
import { isReady, podTarget } from '../../k8s/pods.ts';
import { greeting } from '../../k8s/probes/network.ts';
import { SERVER_KINDS } from '../../vendors/servers.ts';
import { runs, textOfError } from '../calls/callee.ts';
import { type FailingCall, failingCallsTo } from '../calls/failing.ts';
import { hasTroubledCaller } from '../calls/troubled-callers.ts';
import { sampleOf } from './port-survey.ts';

// A port that takes connections says nothing of its program: the kernel accepts them for one that is frozen.

const MOST_ASKED = 3;
const OF_HTTP = 'OPTIONS * HTTP/1.0\r\n\r\n';

export interface SilentPort {
  pod: Pod;
  podPort: number;
  owner: Ref;
  protocol: string;
  /** The pod is known to run that server, or its callers fail. Otherwise the port's number may mislead. */
  isTelling: boolean;
}

/** The protocol to ask in. HTTP is asked only where callers time out, and no probe asks it already. */
function protocolAt(view: View, service: Service, port: ServicePort, pod: Pod, podPort: number) {
  const kind = SERVER_KINDS.find(
    ({ ports, question }) => question !== undefined && (ports.includes(podPort) || ports.includes(port.port)),
  );
  if (kind)
    return !view.scope.sweep || hasTroubledCaller(view, service)
      ? { protocol: kind.name, isKnown: runs(pod, kind) }
      : undefined;
  const isProbed = applicationContainers(pod).some(({ readinessProbe }) => readinessProbe?.httpGet);
  const waits = ({ call }: { call: FailingCall }) =>
    call.error.names.slow !== undefined && /http:\/\//.test(textOfError(call.error));
  return !isProbed && failingCallsTo(view, service).some(waits) ? { protocol: 'HTTP', isKnown: false } : undefined;
}

export const silentPortsOf = memoized((view, service: Service): SilentPort[] => {
  if (view.scope.probe === 'off' || view.origin !== 'cluster') return [];
  const targets = backendsOf(view, service).flatMap(({ owner, pods }) =>
    sampleOf(pods.filter(isReady), MOST_ASKED).flatMap((pod) =>
      portsInQuestion(view, service)
        .filter((port) => protocolOf(port) === 'TCP')
        .map((port) => ({ owner, pod, port, podPort: podPortOf(port, pod) })),
    ),
  );
  const silent = view.each(targets, ({ owner, pod, port, podPort }) => {
    const asked = podPort && protocolAt(view, service, port, pod, podPort);
    if (!asked) return [];
    const { protocol, isKnown } = asked;
    const question = SERVER_KINDS.find(({ name }) => name === protocol)?.question ?? OF_HTTP;
    const answer = view.observe(greeting, { ...podTarget(pod), port: podPort, question }, { suspect: true });
    return answer?.outcome === 'silent'
      ? { pod, podPort, owner, protocol, isTelling: isKnown || hasTroubledCaller(view, service) }
      : [];
  });
  return silent.flat();
});
