import { setImage } from '../../../actions/index.ts';
import {
  describeRef,
  fromLog,
  fromObject,
  indexBy,
  isDefined,
  memoized,
  qualifiedName,
  refKey,
  refOf,
  uniqueBy,
  type Evidence,
  type ProposedFix,
  type Ref,
  type Skipped,
  type View,
} from '../../../engine/index.ts';
import { Pod, type Container, Service } from '../../../k8s/kinds/index.ts';
import { isReady, podTarget, runningContainers } from '../../../k8s/pods.ts';
import { podLog } from '../../../k8s/probes/reads.ts';
import { controllerRefOf, ownerOf } from '../../../k8s/workload.ts';
import { recognise } from '../../../logs/recognise.ts';
import { waitingForLoadBalancer } from '../../../signatures/topics/load-balancers.ts';
import { clip } from '../../../text/index.ts';

/** A controller that can't do its work until a Service has an address. */
export interface Waiter {
  workload: Ref;
  evidence: Evidence[];
  fixes: ProposedFix[];
}

const MOST_WORKLOADS = 3;
/** Where more Services than this wait, a sweep reads only the logs of what is told to publish an address. */
const MOST_PENDING = 50;
const LOGS_LEFT_OUT: Skipped = {
  code: 'limit',
  what: 'What waits for the pending load balancers',
  reason: `with more than ${MOST_PENDING} of them, a sweep does not read their pods' logs; name a Service to read its own`,
};
const PUBLISH_FLAG = /^--(?:publish-service|external-service|envoy-service-name|[\w.]*publishedservice)(?:=(.*))?$/i;
const DEADLOCKED_KONG = /^(.*\/kubernetes-ingress-controller):v?2\.0(?:\.\d+)?(-[\w-]+)?(?:@.*)?$/;

/** The Services whose address a container is told to copy to the Ingresses that it serves. */
function publishedBy({ command = [], args = [], env = [] }: Container): string[] {
  const words = [...command, ...args];
  const flagged = words.map((word, at) => {
    const match = PUBLISH_FLAG.exec(word);
    return match ? (match[1] ?? words[at + 1]) : undefined;
  });
  return [...flagged, env.find(({ name }) => name === 'CONTROLLER_PUBLISH_SERVICE')?.value].filter(isDefined);
}

const spellingsOf = ({ metadata }: Service) => [
  metadata.name,
  qualifiedName(metadata),
  `$(POD_NAMESPACE)/${metadata.name}`,
];
const publishes = (container: Container, service: Service) =>
  publishedBy(container).some((name) => spellingsOf(service).includes(name));
const publishersIn = memoized((view, namespace: string | undefined) =>
  indexBy(view.held(Pod, { namespace }), (pod) => runningContainers(pod).flatMap(publishedBy)),
);

const pendingIn = memoized(
  (view, namespace: string | undefined) =>
    view
      .held(Service, { namespace })
      .filter(({ spec, status }) => spec?.type === 'LoadBalancer' && !status?.loadBalancer?.ingress?.length).length,
);

function kongUpgrade(workload: Ref, { name, image = '' }: Container): ProposedFix {
  const [, repository, variant = ''] = DEADLOCKED_KONG.exec(image) ?? [];
  const summary = "Upgrade Kong's controller to 2.1.0 or later, which configures routes without an address";
  if (!repository) return { summary, risk: 'disruptive', actions: [] };
  const fixed = `${repository}:2.1.0${variant}`;
  return {
    summary,
    risk: 'disruptive',
    actions: [setImage(workload, name, fixed)],
    target: workload,
    change: `set the image of container ${name} to ${fixed}`,
  };
}

function waiterIn(view: View, service: Service, pod: Pod, container: Container): Waiter | undefined {
  const request = { ...podTarget(pod), container: container.name };
  const lines = view.observe(podLog, request, { suspect: true })?.lines ?? [];
  const names = [undefined, service.metadata.name, qualifiedName(service.metadata)];
  const logged = recognise(lines).find(
    (found) => found.signature === waitingForLoadBalancer && names.includes(found.names.service),
  );
  if (!logged && !publishes(container, service)) return undefined;

  const workload = ownerOf(view, pod);
  const who = describeRef(workload);
  const waits = logged
    ? fromLog(`${who} waits for this address: ${clip(logged.line)}`)
    : fromObject(`${who} publishes this address, so the Ingresses that it serves get none`);
  const isDeadlocked =
    DEADLOCKED_KONG.test(container.image ?? '') ||
    (logged?.line.includes('Kong') === true && lines.some((line) => /\brelease=v?2\.0\.\d/.test(line)));
  if (!isDeadlocked) return { workload, evidence: [waits], fixes: [] };
  const deadlock = "Kong's controller 2.0.x stops pushing configuration while it waits, so a Ready pod answers 404";
  return { workload, evidence: [waits, fromObject(deadlock)], fixes: [kongUpgrade(workload, container)] };
}

export function waitersOn(view: View, service: Service): Waiter[] {
  const { namespace } = service.metadata;
  const selector = service.spec?.selector;
  const publishers = spellingsOf(service).flatMap((name) => publishersIn(view, namespace).get(name) ?? []);
  const isOneOfMany = view.scope.sweep && pendingIn(view, view.scope.namespace) > MOST_PENDING;
  if (selector && isOneOfMany) view.skip(LOGS_LEFT_OUT);
  const selected = selector && !isOneOfMany ? view.held(Pod, { namespace, labels: selector }) : [];
  const running = [...publishers, ...selected]
    .filter((pod) => pod.status?.phase === 'Running')
    .sort((a, b) => Number(isReady(b)) - Number(isReady(a)));
  const containers = uniqueBy(running, (pod) => refKey(controllerRefOf(pod) ?? refOf(pod)))
    .slice(0, MOST_WORKLOADS)
    .flatMap((pod) => runningContainers(pod).map((container) => ({ pod, container })));
  const waiters = view.each(containers, ({ pod, container }) => waiterIn(view, service, pod, container));
  return uniqueBy(waiters.filter(isDefined), ({ workload }) => refKey(workload));
}
