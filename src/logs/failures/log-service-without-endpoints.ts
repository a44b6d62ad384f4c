import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, qualified, re } from '../rule.ts';
import { withFields } from './lib/ingress.ts';

export const serviceWithoutEndpoints: KnownFailure = {
  id: 'log-service-without-endpoints',
  title: 'A Service has no ready pods',
  explanation:
    'Its selector matches nothing, or the pods are not ready, so an ingress controller answers 503. It is normal for a moment during a first rollout.',
  signs: [
    ['does not have any active endpoint', re`Service "?${qualified('service')}`],
    ['no endpoints available for service', re`for service "(?:https?:)?${named('service')}`],
    ['endpoints not found', re`Cannot create service|Skipping service`],
    ['subset not found', re`Cannot create service`],
    ['no endpoints found', re`Skipping service`],
  ],
  refine: (names, text) => ({ service: withFields(names, text).service }),
  repeats: true,
  advise: ({ service }) => ({
    confidence: 'likely',
    summary: `${service ? `Service ${service}` : 'A Service'} has no ready pods`,
    fixes: [byHand("Make the Service's selector match its pods, and find why they are not ready")],
    ...about('Service', service),
  }),
};
