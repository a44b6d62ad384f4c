import { PROVIDER_ERRORS } from '../../vendors/provider-errors.ts';
import { about, objectNamed } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { qualified, re } from '../rule.ts';
import { withInnerCause } from './lib/inner-cause.ts';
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
    ['auto-discover subnets', re`couldn't auto-discover subnets`],
  ],
  refine: withService,
  recovery: [['ensured load balancer'], ['ipAllocated']],
  recovers: ({ service }, { text }) => !service || text.includes(objectNamed('Service', service).name),
  advise: ({ service }, seen) => ({
    ...withInnerCause(
      `The provider cannot make a load balancer${service ? ` for Service ${service}` : ''}`,
      seen,
      PROVIDER_ERRORS,
      "Fix what the provider's message names: its address pool, its subnets, a quota, or its rights",
    ),
    ...about('Service', service),
  }),
};
