import { availabilityOf, defineCheck, isKind, refOf } from '../../engine/index.ts';
import type { ProposedFix, Ref, View } from '../../engine/index.ts';
import { conditionEvidence, outageGrace, outageOf, wasStopped } from '../../facts/node-state.ts';
import { knownError, kubectl, kubectlOn, quote, type KnownError } from '../../fixes/index.ts';
import { DaemonSet, Pod, type Node } from '../../k8s/kinds/index.ts';
import { isActive, isReady } from '../../k8s/pods.ts';
import { progressOf } from '../../k8s/rollout-progress.ts';
import { controllerRefOf, ownerOf, workloadAt } from '../../k8s/workload.ts';
import { nodes } from './lib/subjects.ts';

const NO_NETWORK = /NetworkPluginNotReady|NetworkReady=false|cni (?:plugin|config)|^NetworkUnavailable/i;
const NETWORK_PLUGIN = /calico|canal|cilium|flannel|weave|antrea|kindnet|kube-router|kube-ovn|ovnkube|aws-node$|cni/;

const CAUSES: KnownError[] = [
  {
    pattern: /stopped posting|never posted/,
    cause: 'its kubelet does not report',
    remedy: 'Bring the machine or its kubelet back',
    steps: [
      'Check that the machine is on, and can reach the API server',
      'On it, read `journalctl -u kubelet`: a full disk, swap or an expired certificate are common causes',
      'Then run `systemctl restart kubelet`',
    ],
  },
  {
    pattern: NO_NETWORK,
    cause: 'it has no pod network',
    remedy: 'Install a network plugin, or fix its pod on this node',
    steps: [
      'A network plugin, such as Calico, Cilium or Flannel, runs as a DaemonSet and writes /etc/cni/net.d on each node',
    ],
  },
  {
    pattern: /PLEG is not healthy|container runtime (?:is down|status check|not ready)/,
    cause: 'its container runtime does not answer',
    remedy: 'Restart the container runtime on the machine',
    steps: ['Read `journalctl -u containerd` (or crio), and check the load and the disk'],
  },
  {
    pattern: /node is shutting down/,
    cause: 'it is shutting down',
    remedy: 'Start the machine again, or delete the Node if it is gone for good',
  },
];

function failingNetworkPlugins(view: View, node: Node): Ref[] {
  return view
    .held(Pod, { fields: { 'spec.nodeName': node.metadata.name } })
    .filter((pod) => isActive(pod) && !isReady(pod))
    .flatMap((pod) => controllerRefOf(pod) ?? [])
    .filter(({ kind, name }) => kind === 'DaemonSet' && NETWORK_PLUGIN.test(name));
}

function writeOff(node: Ref): ProposedFix {
  return {
    summary: 'Only if the machine is surely off: release its pods and volumes, and remove the taint once it is back',
    risk: 'destructive',
    commands: [kubectlOn(node, 'taint', 'node.kubernetes.io/out-of-service=nodeshutdown:NoExecute')],
  };
}

/** The pods on a stopped node that nobody waits for, and their workloads: those of the node itself, and those replaced. */
function leftOver(view: View, node: Node): Ref[] {
  const pods = view.held(Pod, { namespace: view.scope.namespace, fields: { 'spec.nodeName': node.metadata.name } });
  const isLeftOver = (pod: Pod, owner: Ref) => {
    if (isKind(owner, DaemonSet) || pod.metadata.ownerReferences?.some(({ kind }) => kind === 'Node')) return true;
    const workload = view.optional(() => workloadAt(view, owner));
    const progress = workload && progressOf(workload);
    return !!progress && progress.ready >= progress.desired;
  };
  return view
    .each(pods, (pod) => {
      const owner = ownerOf(view, pod);
      return isLeftOver(pod, owner) ? [refOf(pod), owner] : [];
    })
    .flat();
}

export const nodeNotReady = defineCheck({
  id: 'node-not-ready',
  title: 'A node is not ready',
  explanation:
    'Its kubelet has stopped reporting, or reports that the container runtime or the pod network does not work. Pods there get no ' +
    'traffic, and are replaced elsewhere after five minutes, except those of StatefulSets. A cordon alone is no fault, and a node ' +
    'that is being added or removed is a note for five minutes. One that was shut down or drained is a note until a pod waits for it.',
  subject: nodes,
  aspect: 'availability',
  *run(view, node) {
    const outage = outageOf(node);
    if (!outage) return;
    const object = refOf(node);
    const said = `${outage.type ?? ''} ${outage.message ?? ''}`;
    const isSilent = outage.status === 'Unknown';
    const known = knownError(CAUSES, isSilent ? 'stopped posting' : said);
    const describe: ProposedFix = {
      summary: 'Read its conditions and events',
      risk: 'safe',
      commands: [kubectl(undefined, 'describe', 'node', object.name)],
    };
    const isStopped = wasStopped(node);
    const why = known?.cause ?? (outage.message && `its kubelet reports ${quote(outage.message)}`);
    const lacksNetwork = !isSilent && NO_NETWORK.test(said);
    yield {
      object,
      // A network plugin is installed once for all nodes, whereas machines fail one by one.
      ...(lacksNetwork && {
        shared: { cause: 'network', summary: 'It and other nodes are not ready, because they have no pod network' },
      }),
      ...(isStopped && view.scope.sweep
        ? { severity: 'info', untilNeeded: { except: leftOver(view, node) } }
        : { severity: 'error' }),
      confidence: 'confirmed',
      summary: `It is ${isStopped ? 'out of use and ' : ''}not ready${why ? `, because ${why}` : ''}`,
      evidence: [conditionEvidence(view, outage)],
      fixes: [known?.fix ?? describe, ...(isSilent ? [writeOff(object)] : [])],
      grace: outageGrace(node, outage, view.now),
      dependsOn: lacksNetwork ? failingNetworkPlugins(view, node).map(availabilityOf) : [],
      passOn: [{ source: 'object', text: `Node ${object.name} is not ready without it` }],
    };
  },
});
