import type { Namespace } from './namespace.ts';
import { eventually } from './process.ts';

// A ready pod gets traffic only once a controller has made it an endpoint, and kube-proxy has written its rules.

export const isPodReady = ({ status }) =>
  status.conditions?.some((each) => each.type === 'Ready' && each.status === 'True');

/** Each Service that has a selector, with its ready endpoints. */
async function selectingServices(s: Namespace) {
  const [services, slices] = await Promise.all([s.list('services'), s.list('endpointslices')]);
  return services
    .filter(({ spec }) => spec.selector)
    .map(({ metadata, spec }) => {
      const own = slices.filter((slice) => slice.metadata.labels?.['kubernetes.io/service-name'] === metadata.name);
      const endpoints = own.flatMap(({ endpoints, ports, addressType }) =>
        (endpoints ?? []).filter(({ conditions }) => conditions.ready).map((each) => ({ ...each, ports, addressType })),
      );
      return { metadata, spec, endpoints };
    });
}

const servingPods = async (s: Namespace) =>
  (await s.list('pods')).filter((pod) => isPodReady(pod) && !pod.metadata.deletionTimestamp);

const selectedBy = ({ selector }, pods) =>
  pods.filter(({ metadata }) => Object.entries(selector).every(([key, value]) => metadata.labels?.[key] === value));

const natTables = ({ cluster }: Namespace) =>
  Promise.all(cluster.nodes.map((node) => cluster.onNode(node, 'iptables -w -t nat -S')));

/** Waits until every ready pod is an endpoint of the Services that select it. */
export async function awaitEndpoints(s: Namespace) {
  const areListed = async () => {
    const pods = await servingPods(s);
    return (await selectingServices(s)).every(({ spec, endpoints }) =>
      selectedBy(spec, pods).every(({ metadata }) =>
        endpoints.some(({ targetRef }) => targetRef?.uid === metadata.uid),
      ),
    );
  };
  await eventually(areListed, { what: 'the ready pods to become endpoints' });
}

const isProxiedOnEveryNode = ({ metadata, spec }) =>
  spec.clusterIP !== 'None' &&
  spec.internalTrafficPolicy !== 'Local' &&
  !metadata.labels?.['service.kubernetes.io/service-proxy-name'];

/** Waits until each node sends the Services' IPv4 traffic to their endpoints. */
export async function awaitProxyRules(s: Namespace) {
  const areWritten = async () => {
    const targets = (await selectingServices(s))
      .filter(isProxiedOnEveryNode)
      .flatMap(({ endpoints }) => endpoints.filter(({ addressType }) => addressType === 'IPv4'))
      .flatMap(({ addresses, ports }) => (ports ?? []).map(({ port }) => `--to-destination ${addresses[0]}:${port}`));
    return (await natTables(s)).every((rules) => targets.every((target) => rules.includes(target)));
  };
  await eventually(areWritten, { what: "kube-proxy's rules for the endpoints" });
}

/**
 * Waits until each node sends a Service's traffic where its spec and its pods now say, and nowhere else.
 * An old rule may still lead to an answer: a container outlives its pod, if that has no grace period.
 */
export async function awaitOnlyCurrentRules(s: Namespace, name: string) {
  const rule = new RegExp(`"${s.namespace}/${name}:([\\w-]+)".* --to-destination (\\S+)`, 'g');
  const areCurrent = async () => {
    const { spec } = await s.get(`service/${name}`);
    const wanted = selectedBy(spec, await servingPods(s)).flatMap((pod) =>
      spec.ports.flatMap(({ name: port, targetPort }) => {
        const named = pod.spec.containers.flatMap(({ ports }) => ports ?? []).find((each) => each.name === targetPort);
        const number = typeof targetPort === 'number' ? targetPort : named?.containerPort;
        return number ? `${port} ${pod.status.podIP}:${number}` : [];
      }),
    );
    const writtenIn = (rules) => [...rules.matchAll(rule)].map(([, port, target]) => `${port} ${target}`);
    return (await natTables(s)).every((rules) => writtenIn(rules).sort().join() === wanted.sort().join());
  };
  await eventually(areCurrent, { what: `kube-proxy's rules to be those of Service ${name} alone` });
}
