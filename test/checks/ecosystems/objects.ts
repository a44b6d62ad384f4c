import { ago, diagnose } from '../../support/diagnose.ts';
import { deployment, withEndpoints } from '../../support/network.ts';

export const DAY = 86400;

export const ownedBy = (apiVersion, kind, name) => ({
  ownerReferences: [{ apiVersion, kind, name, controller: true }],
});

/** A sweep of a cluster with the EndpointSlices that Kubernetes would write. */
export const sweep = (objects, options = {}) => diagnose(withEndpoints(objects), options);

export function ingress(name, to, metadata = {}) {
  const defaultBackend = { service: { name: to, port: { number: 80 } } };
  return {
    kind: 'Ingress',
    metadata: { name, ...metadata },
    spec: { defaultBackend },
    status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } },
  };
}

/** A Deployment whose running pods have labels and annotations that its template lacks. */
export function marked(name, { added = {}, annotations, ...options }) {
  const [workload, replicaSet, ...pods] = deployment(name, options);
  const mark = ({ metadata, ...pod }) => ({
    ...pod,
    metadata: { ...metadata, annotations, labels: { ...metadata.labels, ...added } },
  });
  return [workload, replicaSet, ...pods.map(mark)];
}

export function node(name, { ready = 'True', taints = [], pods = '110', ...spec } = {}) {
  const conditions = [{ type: 'Ready', status: ready, lastTransitionTime: ago(3000) }];
  return {
    kind: 'Node',
    metadata: { name },
    spec: { taints, ...spec },
    status: { conditions, allocatable: { cpu: '4', memory: '8Gi', pods } },
  };
}

export const commandsOf = ({ findings }) =>
  findings.flatMap(({ fixes }) => fixes.flatMap(({ commands }) => commands.map((command) => command.join(' '))));

export const textOf = ({ findings }) => JSON.stringify(findings);
