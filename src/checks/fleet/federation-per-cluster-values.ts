import { listOf } from '../../text/index.ts';
import type { Comparison } from './lib/compare.ts';
import type { FleetCheck } from './lib/fault.ts';
import { evidenceOf, shortKey, tableOf } from './lib/side-by-side.ts';

export const perCluster: FleetCheck<Comparison> = {
  id: 'federation-per-cluster-values',
  title: 'An object has values of its own in each cluster',
  explanation:
    'A note. Host names, certificate ARNs, subnets, static addresses, selectors, the annotations of different ' +
    "clouds, and values that differ only by a region or by the cluster's name are usually meant to differ. So may " +
    'a target port that one cluster gives by name and another by number. They are shown so that you can spot a ' +
    'slip, and are never copied from one cluster to another.',
  run({ ref, copies, perCluster: settings }) {
    if (settings.length === 0) return undefined;
    return {
      check: perCluster,
      member: copies[0].member,
      object: ref,
      about: copies.map(({ object }) => object),
      severity: 'info',
      confidence: 'likely',
      summary: `It has values that may be meant to differ by cluster: ${listOf(settings.map(({ key }) => shortKey(key)))}`,
      evidence: settings.map(evidenceOf),
      table: tableOf(settings, copies),
      affects: [],
      fixes: [],
    };
  },
};
