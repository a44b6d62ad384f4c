import { byHand } from '../../fixes/index.ts';
import { about, objectNamed } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { qualified, re } from '../rule.ts';
import { withService } from './lib/load-balancer.ts';

export const loadBalancerRefused: KnownFailure = {
  id: 'log-load-balancer-refused',
  title: 'A provider cannot make a load balancer',
  explanation:
    'The cloud or MetalLB saw the Service and failed: no free address, a quota, missing rights, or subnets without the tags that it looks for.',
  signs: [
    ['failed to ensure load balancer'],
    ['error syncing load balancer'],
    ['IP allocation failed', re`allocateIP`],
    ['failed to allocate IP for', re`IP for "${qualified('service')}"`],
    ['auto-discover subnets', re`couldn't auto-discover (?<lacking>subnets)`],
  ],
  refine: withService,
  recovery: [['ensured load balancer'], ['ipAllocated']],
  recovers: ({ service }, { text }) => !service || text.includes(objectNamed('Service', service).name),
  advise: ({ service, lacking }) => ({
    summary: `The provider cannot make a load balancer${service ? ` for Service ${service}` : ''}`,
    fixes: [
      byHand(
        lacking
          ? 'Tag the subnets kubernetes.io/role/elb=1, or kubernetes.io/role/internal-elb=1'
          : "Mend what the provider's message names: its address pool, a quota, or its rights",
      ),
    ],
    ...about('Service', service),
  }),
};
