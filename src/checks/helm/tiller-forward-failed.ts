import { availabilityOf, defineCheck, fromProbe, ref, type Fault } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import { TILLER_PORT } from '../../k8s/helm/tiller.ts';
import { Node } from '../../k8s/kinds/index.ts';
import { wholeCluster } from '../../facts/rights.ts';
import { isRefused, knockAt, tillers, tunnelTo } from '../../facts/subjects/tillers.ts';

interface KnownCause extends Pick<Fault, 'summary' | 'confidence'> {
  sign: RegExp;
  isOfNode: boolean;
  fix: string;
  step: string;
}

const CAUSES: readonly KnownCause[] = [
  {
    sign: /socat.{0,40}not found/i,
    isOfNode: true,
    confidence: 'confirmed',
    summary: 'It lacks socat, so no port-forward to tiller works',
    fix: 'Install socat on the node',
    step: 'Run "apt-get install socat" or "yum install socat" there, and on any node that tiller may move to',
  },
  {
    sign: /error dialing backend|no agent available|dial tcp \S+:10250|unable to upgrade connection: (unauth|forbid)/i,
    isOfNode: true,
    confidence: 'confirmed',
    summary: 'The API server cannot reach its kubelet, so no port-forward to tiller works',
    fix: 'Let the API server reach the kubelet',
    step: "Check the node's name and address, firewalls before port 10250, the kubelet's certificate, and any tunnel agent",
  },
  {
    sign: /upgrade request required|upgrade required/i,
    isOfNode: false,
    confidence: 'likely',
    summary: 'A proxy before the API server does not pass upgraded connections, so no port-forward to tiller works',
    fix: 'Let the proxy pass upgraded connections',
    step: 'Have it forward the Upgrade and Connection headers, or balance plain TCP',
  },
];

const NO_SPDY: Omit<KnownCause, 'sign'> = {
  isOfNode: false,
  confidence: 'confirmed',
  summary:
    "A proxy before the API server passes WebSockets but not SPDY, so Helm 2's port-forward fails while a recent kubectl's works",
  fix: 'Let the proxy pass SPDY',
  step: 'Have it forward "Upgrade: SPDY/3.1" too, or balance plain TCP. Until then, run kubectl port-forward to tiller, and give helm its address with --host',
};

const UNKNOWN_CAUSE: Omit<KnownCause, 'sign'> = {
  isOfNode: true,
  confidence: 'likely',
  summary: 'Port-forwards to tiller on this node fail',
  fix: 'Find where the port-forward stops',
  step: "It passes any proxy before the API server, the kubelet and the container runtime: read the last two's logs",
};

export const tillerForwardFailed = defineCheck({
  id: 'tiller-forward-failed',
  title: 'A port-forward never reaches tiller',
  explanation:
    "Helm 2's port-forward passes the API server, the kubelet and the container runtime. It fails where an older node lacks socat, the API server cannot reach the kubelet, or a proxy does not pass upgraded connections, or only WebSockets: Helm 2 uses SPDY, and so does this test. Tiller's Service may answer all the while.",
  subject: tillers,
  aspect: 'availability',
  *run(view, tiller) {
    const failed = (attempt: number) => {
      const tunnel = tunnelTo(view, tiller, attempt);
      return (tunnel?.outcome === 'failed' || tunnel?.outcome === 'unopened') && !isRefused(tunnel) && tunnel;
    };
    const tunnel = failed(1) && failed(2);
    if (!tunnel) return;
    const { message = '' } = tunnel;
    const { summary, confidence, isOfNode, fix, step } = tunnel.webSocketOpens
      ? NO_SPDY
      : (CAUSES.find(({ sign }) => sign.test(message)) ?? UNKNOWN_CAUSE);
    const node = ref(Node, undefined, tiller.pod?.spec?.nodeName ?? '');
    const failure = fromProbe(`Two port-forwards to tiller on ${TILLER_PORT}, which Helm 2 needs, failed: ${message}`);
    const otherWay = fromProbe(`${TILLER_PORT} is open on the pod's address, but Helm 2 does not go that way`);
    yield {
      object: isOfNode && node.name ? node : wholeCluster(view),
      severity: 'error',
      confidence,
      summary,
      evidence: [failure, ...(knockAt(view, tiller) === 'open' ? [otherWay] : [])],
      affects: [tiller.workload],
      fixes: [byHand(fix, step)],
      ...(isOfNode && tunnel.outcome === 'unopened' && { dependsOn: [availabilityOf(node)], passOn: [failure] }),
    };
  },
});
