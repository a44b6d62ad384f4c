import type { Explanation } from '../engine/index.ts';
import { federationExplanations } from '../federation/index.ts';
import { logExplanations } from '../logs/explanations.ts';
import { clusterArea } from './cluster/index.ts';
import { connectionArea } from './connection/index.ts';
import { helmArea } from './helm/index.ts';
import { ingressArea } from './ingress/index.ts';
import { loadBalancerArea } from './load-balancer/index.ts';
import { preflightArea } from './preflight/index.ts';
import { schedulingArea } from './scheduling/index.ts';
import { serviceArea } from './service/index.ts';
import { storageArea } from './storage/index.ts';
import { workloadArea } from './workload/index.ts';

const areas = {
  Workloads: workloadArea,
  Scheduling: schedulingArea,
  Services: serviceArea,
  'Load balancers': loadBalancerArea,
  Connections: connectionArea,
  'Ingresses and Gateways': ingressArea,
  Storage: storageArea,
  Cluster: clusterArea,
  Helm: helmArea,
  Preflight: preflightArea,
};

export const subjects = Object.values(areas).flatMap((area) => area.subjects);
export const checks = Object.values(areas).flatMap((area) => area.checks);

/** Every finding id, under the headings of `explain` and the check reference. */
export const explanationsByArea: Record<string, readonly Explanation[]> = {
  ...Object.fromEntries(Object.entries(areas).map(([heading, area]) => [heading, area.checks])),
  Federation: federationExplanations,
  Logs: logExplanations,
};

export const explanations = Object.values(explanationsByArea).flat();
