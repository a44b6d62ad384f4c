import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import { about, objectNamed, SWEEP } from '../advice.ts';
import type { Names } from '../diagnosis.ts';
import type { KnownFailure } from '../known-failure.ts';
import { IS, named, qualified, re, type Sighting } from '../rule.ts';

// What the scheduler, the kubelet and controllers say of other pods, in their logs or in pasted events.

const POD = re`\bpod(?:${IS}|/| )${qualified('pod')}|\bpod/${named('bare')}|"pod": ?\{"name": ?"${named('name')}", ?"namespace": ?"${named('namespace')}`;

function podIn(text: string): string | undefined {
  const { pod, bare, name, namespace } = POD.exec(text)?.groups ?? {};
  return pod ?? bare ?? (name && namespace && `${namespace}/${name}`);
}

const withPod = (names: Names, text: string): Names => ({ ...names, pod: podIn(text) });
const samePod = ({ pod }: Names, { text }: Sighting) =>
  !pod || text.split(/[^\w.-]+/).includes(objectNamed('Pod', pod).name);
const thePod = (pod?: string) => (pod ? `Pod ${pod}` : 'A pod');

const OBSTACLES: [sign: RegExp, obstacle: string, fix: string][] = [
  [
    /unbound|volume node affinity|persistentvolumeclaim/i,
    'its volume is not bound or cannot be reached',
    'Find why the claim is not bound',
  ],
  [
    /anti-affinity/,
    'pod anti-affinity rules out the nodes',
    'Add a node, run fewer replicas, or make the rule a preference',
  ],
  [/pod affinity/, 'its pod affinity is unmet', 'Run the pods that it must be near, or make the rule a preference'],
  [/topology spread/, 'its topology spread cannot be met', 'Add nodes where they lack, or relax the constraint'],
  [/Insufficient|Too many pods/, 'no node has room for it', 'Lower its requests, or add a node'],
  [/free ports/, 'its host port is taken', 'Drop the hostPort, or add a node'],
  [/node affinity|node selector/, 'no node matches its selector or affinity', 'Label a node, or correct the selector'],
  [/taint/, 'the nodes have taints that it does not tolerate', 'Add a toleration, or mend the nodes'],
];

export const workloadFailures: KnownFailure[] = [
  {
    id: 'log-pod-unschedulable',
    title: 'The scheduler finds no node for a pod',
    explanation:
      'Each node is ruled out for a reason that the quoted line counts. A pod that is later assigned to a node is no fault.',
    signs: [['nodes are available', re`\b0/\d+ nodes are available`], ['pod has unbound']],
    refine: (_, text) => ({ pod: podIn(text), obstacle: OBSTACLES.find(([sign]) => sign.test(text))?.[1] }),
    identity: ['pod'],
    recovery: [['successfully assigned'], ['successfully bound pod']],
    recovers: samePod,
    advise: ({ pod, obstacle }) => ({
      summary: `${thePod(pod)} fits on no node${obstacle ? `: ${obstacle}` : ''}`,
      fixes: [byHand(OBSTACLES.find(([, known]) => known === obstacle)?.[2] ?? 'Remove one of the quoted obstacles')],
      ...about('Pod', pod),
    }),
  },
  {
    id: 'log-volume-not-provisioned',
    title: 'A claim gets no volume',
    explanation:
      'Its StorageClass is missing, or the provisioner is not running or fails. Its pods stay Pending, and an installer that waits for them hangs.',
    signs: [
      ['failed to provision volume', re`with StorageClass "${named('storageClass')}`],
      ['storageclass.storage.k8s.io', re`k8s\.io "${named('storageClass')}" not found`],
      ['waiting for a volume to be created'],
      ['no persistent volumes available for this claim'],
    ],
    recovery: [['successfully provisioned volume']],
    advise: ({ storageClass }) => ({
      confidence: storageClass ? 'confirmed' : 'likely',
      summary: `A claim gets no volume${storageClass ? ` from StorageClass ${storageClass}` : ''}`,
      fixes: [byHand('Give the claim a StorageClass that exists, and check that its provisioner runs')],
      confirm: doctor(undefined, 'preflight', '--probe', 'deep'),
    }),
  },
  {
    id: 'log-volume-not-mounted',
    title: 'A volume cannot be mounted',
    explanation:
      'The pod cannot start: a Secret or ConfigMap is missing, the storage is out of reach, or another node still holds the disk.',
    signs: [
      [
        'MountVolume.',
        re`failed for volume "${named('volume')}"(?!.{0,600}(?:failed to sync \w+ cache|not registered))`,
      ],
      ['multi-attach error', re`for volume "${named('volume')}"`],
    ],
    refine: withPod,
    repeats: true,
    recovery: [['started container'], ['attach succeeded']],
    recovers: samePod,
    advise: ({ pod, volume = '' }) => ({
      summary: `${thePod(pod)} cannot mount volume ${volume}`,
      fixes: [byHand('Create or free what the quoted line names')],
      ...about('Pod', pod),
    }),
  },
  {
    id: 'log-image-not-pulled',
    title: 'An image cannot be pulled',
    explanation:
      'The name or tag is wrong, the registry wants credentials or limits pulls, or the node cannot reach it.',
    signs: ['failed to pull image', 'back-off pulling image', 'failed to pull and unpack image'].map(
      (cue) => [cue, re`image "(?<image>\w[\w./:@-]{0,300})"`] as const,
    ),
    refine: withPod,
    identity: ['image'],
    recovery: [['successfully pulled image', re`image "(?<image>\w[\w./:@-]{0,300})"`]],
    advise: ({ image = '', pod }) => ({
      summary: `Image ${image} cannot be pulled`,
      fixes: [byHand("Correct the image's name, or give the pod a pull secret for its registry")],
      ...about('Pod', pod),
    }),
  },
  {
    id: 'log-pod-network-failed',
    title: 'A pod gets no network',
    explanation: "The node's network plugin is not running, is not set up, or has no address left to give.",
    signs: [['failed to setup network for sandbox'], ['cni plugin not initialized'], ['cni config uninitialized']],
    repeats: true,
    advise: () => ({
      summary: 'The network plugin cannot give pods a network',
      fixes: [byHand("Check the network plugin's pod on that node, and its free addresses")],
      confirm: SWEEP,
    }),
  },
  {
    id: 'log-pod-refused',
    title: 'A quota or Pod Security refuses a pod',
    explanation:
      "The namespace's ResourceQuota or Pod Security level rejects the pod, so it is never made. A warning that a pod would violate a level is not counted.",
    signs: [
      ['exceeded quota', re`exceeded quota: ${named('quota')}`],
      ['failed quota', re`failed quota: ${named('quota')}`],
      ['violates PodSecurity', re`forbidden: violates PodSecurity "(?<level>\w{1,20})`],
    ],
    repeats: true,
    advise: ({ quota, level = '' }) => ({
      summary: quota ? `ResourceQuota ${quota} refuses new objects` : `The Pod Security level ${level} refuses the pod`,
      fixes: [
        byHand(
          quota
            ? 'Set or lower the requests, or raise the quota'
            : "Change the pod's securityContext as the quoted line asks",
        ),
      ],
      confirm: SWEEP,
    }),
  },
];
