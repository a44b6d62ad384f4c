import { METRIC } from '../../../src/k8s/metrics.ts';
import { ago, NOW } from '../../support/diagnose.ts';
import { app, at } from '../calls/objects.ts';

export { app, at, commands, server, service, sweep, words } from '../calls/objects.ts';
export { METRIC };

export const Mi = 2 ** 20;

/** Samples that end now. */
export const samples = (values, everySeconds = 12) =>
  [values].flat().map((value, index, all) => [Date.parse(NOW) - (all.length - 1 - index) * everySeconds * 1000, value]);

/** "POD/CONTAINER", "POD:VOLUME", "POD", "node", or "disk" for the node's. */
function labelsOf(key) {
  const [, pod, sign, part] = /^([^/:]*)([/:]?)(.*)$/.exec(key);
  if (pod === 'node' || pod === 'disk') return pod === 'disk' ? { disk: 'nodefs' } : {};
  return { namespace: 'shop', pod, ...(part && { [sign === '/' ? 'container' : 'volume']: part }) };
}

/** Kubelets that give these numbers. Of a list, a first reading sees the first, and a second reading all. */
export function kubelet(numbers) {
  const all = Object.entries({ node: { [METRIC.nodeCpu]: 0.1 }, ...numbers }).flatMap(([key, metrics]) =>
    Object.entries(metrics).map(([name, values]) => ({ name, labels: labelsOf(key), points: samples(values) })),
  );
  const first = () => ({ series: all.map((series) => ({ ...series, points: series.points.slice(0, 1) })) });
  return {
    'kubelet-stats': first,
    cadvisor: first,
    'second-reading': ({ labels }) => ({
      series: all.filter((series) => series.labels.pod === (labels.pod ?? series.labels.pod)),
    }),
  };
}

const ADDRESS = { namespace: 'monitoring', service: 'prometheus', port: 9090 };

/** A Prometheus that answers each query with what `answer` gives, and has these alerts; an Alertmanager, where `managed` are given. */
export function monitoring({ answer = () => [], alerts = [], managed } = {}) {
  const stores = [
    { keeps: 'series', address: ADDRESS },
    ...(managed ? [{ keeps: 'alerts', address: { ...ADDRESS, service: 'alertmanager' } }] : []),
  ];
  return {
    'monitoring-services': () => ({ stores }),
    'store-query': (request) => ({ series: answer(request) }),
    alerts: ({ keeps }) => ({ alerts: keeps === 'alerts' ? managed : alerts }),
  };
}

export const limited = (name, limits, { container, env, ...options } = {}) =>
  app(name, env, { ...options, container: { resources: { limits, requests: { cpu: '10m' } }, ...container } });

/** One request a second for four minutes, each taking as many milliseconds as `msAt` says of its age. */
export const timed = (msAt, { route = '/cart', status = 200, from = 240 } = {}) =>
  Array.from({ length: from }, (_, index) =>
    at(from - index, JSON.stringify({ method: 'GET', path: route, status, duration_ms: msAt(from - index) })),
  ).join('');

export const QUICK = timed(() => 8);
export const slowLately = (ms) => timed((age) => (age <= 60 ? ms : 8));

export const node = (name, { zone, ...spec } = {}) => ({
  kind: 'Node',
  metadata: { name, labels: { ...(zone && { 'topology.kubernetes.io/zone': zone }) } },
  spec,
  status: {
    allocatable: { cpu: '4', memory: '8Gi' },
    conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: ago(9000) }],
  },
});

/** Puts each workload's pods on these nodes, in turn. */
export const spread = (objects, nodes = ['node1', 'node2']) =>
  objects
    .flat(Infinity)
    .map((each) =>
      each.kind === 'Pod'
        ? { ...each, spec: { ...each.spec, nodeName: nodes[Number(each.metadata.name.at(-1)) % nodes.length] } }
        : each,
    );

export const asked = ({ wants }, id) => wants.some(({ probe }) => probe?.id === id);
export const markOf = ({ path }, label) => path.find((hop) => hop.label === label)?.status;
