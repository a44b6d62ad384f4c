import { callRunners } from './calls.ts';
import { clusterRunners } from './cluster/index.ts';
import { discoveryRunners } from './discovery.ts';
import { helmRunners } from './helm/index.ts';
import { ingressRunners } from './ingress/index.ts';
import { networkRunners } from './network/index.ts';
import { numberRunners } from './numbers/index.ts';
import { readRunners } from './reads.ts';
import type { Runner } from './runner.ts';

export const runners: readonly Runner[] = [
  ...readRunners,
  ...callRunners,
  ...discoveryRunners,
  ...networkRunners,
  ...ingressRunners,
  ...clusterRunners,
  ...helmRunners,
  ...numberRunners,
];
