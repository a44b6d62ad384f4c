import { availabilityOf, defineCheck, fromObject, only, ref, unique } from '../../engine/index.ts';
import { byHand, sourceOf } from '../../fixes/index.ts';
import { isBeingSetUp } from '../../k8s/container-state.ts';
import { eventEvidence, eventsOf } from '../../k8s/events.ts';
import { conditionOf, Node } from '../../k8s/kinds/index.ts';
import { describePods } from '../../k8s/pods.ts';
import { listOf } from '../../text/index.ts';
import { failingContainers } from './lib/symptoms.ts';
import { startingGrace } from './lib/trouble.ts';

interface Failure {
  words: RegExp;
  why: string;
  fix: string;
  /** The pod's spec is at fault, rather than its node. */
  ofPod?: boolean;
}

const NO_ADDRESS = 'no IP address is left for pods';

const FAILURES: Failure[] = [
  {
    words: /no IP addresses available in range/,
    why: NO_ADDRESS,
    fix: "Free addresses in the node's pod range: move pods off it, or clear leaked ones from /var/lib/cni/networks",
  },
  {
    words: /failed to assign an IP address to container|InsufficientFreeAddressesInSubnet/,
    why: 'the AWS VPC CNI has no IP address to give',
    fix: "Check the subnet's free addresses and the instance type's limit; add a subnet, or turn on prefix delegation",
  },
  {
    words:
      /No available addresses|no (?:more )?(?:free |available )?IPs? (?:currently )?available|range is full|not enough IPs|no (?:more )?free (?:affine )?blocks|Assigned 0 out of/i,
    why: NO_ADDRESS,
    fix: 'Add an address pool or a subnet to the network plugin, or widen the one that it has',
  },
  {
    words: /network-?attachment-?definition.*not found/i,
    why: 'a NetworkAttachmentDefinition that they name does not exist',
    fix: 'Create it, or correct the k8s.v1.cni.cncf.io/networks annotation',
    ofPod: true,
  },
  {
    words: /no runtime for "[^"]*" is configured|failed to find runtime handler|RuntimeHandler .* not supported/,
    why: 'their node lacks the handler of their RuntimeClass',
    fix: 'Install that runtime on the node, or give the RuntimeClass a nodeSelector for the nodes that have it',
    ofPod: true,
  },
  {
    words: /sandbox image|pulling image .*pause/,
    why: "the runtime can't pull its sandbox (pause) image",
    fix: "Make that image reachable from the node, or correct it in the runtime's settings",
  },
  {
    words: /network|cni/i,
    why: 'the network plugin fails to give pods an IP address',
    fix: "Check the network plugin's pod on the node, and its log",
  },
];

export const noSandbox = defineCheck({
  id: 'workload-sandbox-failed',
  title: 'A pod gets no sandbox or no IP address',
  explanation:
    "Before any container starts, the runtime makes the pod's sandbox and the network plugin gives it an address. That fails when the addresses are used up, the plugin is down, or the runtime handler is missing. Where one node is at fault, the finding is on the node. A failure that a retry got over is not reported.",
  subject: failingContainers,
  run(view, { workload, trouble: { pod, pods } }) {
    if (!isBeingSetUp(pod) || pod.status?.podIP || conditionOf(pod, 'PodReadyToStartContainers')?.status === 'True')
      return undefined;
    const event = eventsOf(view, pod).find(({ reason = '' }) =>
      /^(?:FailedCreatePodSandBox|NetworkNotReady|Pull(?:ing|ed))$/.test(reason),
    );
    if (event?.type !== 'Warning') return undefined;
    const failure = FAILURES.find(({ words }) => words.test(event.message ?? ''));
    const nodes = unique(pods.map(({ spec }) => spec?.nodeName ?? '')).map((name) => ref(Node, undefined, name));
    const node = failure && !failure.ofPod ? only(nodes) : undefined;
    const message = event.message?.replace(/^.*for sandbox "\w+": |^.*desc = /, '');
    return {
      object: node ?? sourceOf(workload),
      ...(failure && { shared: { cause: failure.why } }),
      severity: 'error',
      confidence: 'confirmed',
      summary: `Pods can't start${node ? ' here' : ''}: ${failure?.why ?? "the runtime can't create their sandbox"}`,
      evidence: [
        fromObject(`${describePods(pods)}: no sandbox and no IP address, on ${listOf(nodes.map(({ name }) => name))}`),
        eventEvidence(view, { ...event, message }),
      ],
      fixes: [byHand(failure?.fix ?? "Fix what the node's message names")],
      grace: startingGrace(pods),
      dependsOn: failure?.ofPod ? [] : nodes.slice(0, 3).map(availabilityOf),
    };
  },
});
