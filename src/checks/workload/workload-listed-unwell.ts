import { defineCheck, fromObject, groupBy, inlineCommand, type Fault, type View } from '../../engine/index.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { byHand, kubectl } from '../../fixes/index.ts';
import { eventEvidence, eventsOf } from '../../k8s/events.ts';
import { conditionOf, type Pod } from '../../k8s/kinds/index.ts';
import { describePods, isOnlyListed, isReady } from '../../k8s/pods.ts';
import type { Workload } from '../../k8s/workload.ts';
import { recognise } from '../../logs/recognise.ts';
import { ageOf, earliest, MINUTE } from '../../text/index.ts';
import { lastResort } from './workload-not-ready.ts';

interface Meaning {
  status: RegExp;
  summary: string;
  fix: string;
  /** It may pass by itself within this time. */
  grace?: number;
}

const MEANINGS: Meaning[] = [
  {
    status: /ImagePull|ErrImage|InvalidImageName|ImageInspect/,
    summary: 'An image cannot be pulled',
    fix: "Check the image's name and tag, and the pull secret for its registry",
  },
  {
    status: /OOMKilled/,
    summary: 'A container is killed for using too much memory',
    fix: 'Raise its memory limit, or find what uses the memory',
  },
  {
    status: /CrashLoopBackOff|(?:^|:)(?:Error|Failed|ExitCode:\d+|Signal:\d+)$/,
    summary: 'A container crashes',
    fix: 'Read the log of its last run, with kubectl logs --previous',
  },
  {
    status: /ConfigError/,
    summary: 'A container cannot be set up',
    fix: 'Create the Secret, ConfigMap or key that it refers to, or fix its runAsNonRoot',
  },
  {
    status: /ContainerError|CannotRun|StartError|HookError/,
    summary: 'A container cannot be started',
    fix: 'Check its command and its mounts',
  },
  {
    status: /^Pending$/,
    summary: 'A pod is Pending',
    fix: 'Find why no node takes it: room, taints, selectors or an unbound claim',
    grace: MINUTE,
  },
  {
    status: /^Init:\d/,
    summary: 'An init container does not finish',
    fix: 'Read its log, and check that its volumes mount',
    grace: 5 * MINUTE,
  },
  {
    status: /^(?:ContainerCreating|PodInitializing)$/,
    summary: 'A pod does not start',
    fix: "Check its volumes, and its node's network plugin",
    grace: 5 * MINUTE,
  },
  {
    status: /^(?:Running|NotReady)$/,
    summary: 'A pod runs, but is not ready',
    fix: 'Check its readiness probe, and read its log',
    grace: 2 * MINUTE,
  },
  { status: /^(?:Unknown|NodeLost)$/, summary: "A pod's node does not report on it", fix: 'Check that node' },
];

const statusOf = (pod: Pod) => conditionOf(pod, 'Ready')?.reason ?? '';

/** A failed attempt is history once a later one has worked. */
function isPast(view: View, pod: Pod, { pods }: Workload): boolean {
  const age = ({ metadata }: Pod) => ageOf(metadata.creationTimestamp, view.now);
  const isLaterSuccess = (other: Pod) =>
    age(other) <= age(pod) && (isReady(other) || other.status?.phase === 'Succeeded');
  return pod.status?.phase === 'Failed' && pods.some(isLaterSuccess);
}

function faultOf(view: View, workload: Workload, meaning: Meaning, pods: [Pod, ...Pod[]]): Fault {
  const pod = pods.find((each) => eventsOf(view, each).length > 0) ?? pods[0];
  const warnings = eventsOf(view, pod).filter(({ type }) => type === 'Warning');
  // A probe's refused connection is no call of the program's.
  const messages = warnings.flatMap(({ reason, message = '' }) => (reason === 'Unhealthy' ? [] : message));
  const [known] = recognise(messages.toReversed());
  const telling = warnings.find(({ message = '' }) => !/^Back-off|^Error: \w+$/.test(message)) ?? warnings[0];
  const restarts = conditionOf(pod, 'Ready')?.message;
  const describe = kubectl(pod.metadata.namespace, 'describe', 'pod', pod.metadata.name);
  const since = earliest(pods.map(({ metadata }) => metadata.creationTimestamp));
  return {
    ...lastResort(workload),
    key: meaning.summary,
    ...(known && { shared: { cause: known.summary } }),
    summary: known?.summary ?? meaning.summary,
    evidence: [
      fromObject(`${describePods(pods)}: ${statusOf(pod)}${restarts ? `, ${restarts}` : ''}`),
      ...(telling ? [eventEvidence(view, telling)] : []),
    ],
    fixes: [
      known?.fixes[0] ?? byHand(meaning.fix, `For the cause, give the output of: ${inlineCommand(view, describe)}`),
    ],
    grace: meaning.grace ? { since, ms: meaning.grace } : undefined,
  };
}

export const listedUnwell = defineCheck({
  id: 'workload-listed-unwell',
  title: 'A pasted table or event shows pods that do not work',
  explanation:
    'A row of kubectl get pods gives a STATUS and nothing of the containers, so this says what that STATUS means, and adds what pasted events say. A pod that is starting is a note for some minutes, and a failed pod that a later one made good is no fault. kubectl describe pod, or the cluster itself, gives the cause.',
  subject: workloads,
  aspect: 'availability',
  run(view, workload) {
    const listed = workload.pods.filter((pod) => isOnlyListed(pod) && !isReady(pod) && !isPast(view, pod, workload));
    const byMeaning = groupBy(listed, (pod) => MEANINGS.find(({ status }) => status.test(statusOf(pod))));
    return view
      .each([...byMeaning], ([meaning, pods]) => (meaning ? [faultOf(view, workload, meaning, pods)] : []))
      .flat();
  },
});
