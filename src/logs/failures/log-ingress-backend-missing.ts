import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { qualified, re } from '../rule.ts';
import { aboutIngress, withFields } from './lib/ingress.ts';

export const ingressBackendMissing: KnownFailure = {
  id: 'log-ingress-backend-missing',
  title: 'An Ingress routes to a Service or port that does not exist',
  explanation:
    "The controller answers 503 or 404 for that path. An Ingress can name only a Service in its own namespace, by the Service's port and not the pod's.",
  signs: [
    ['error obtaining endpoints for service', re`for Service "${qualified('service')}": no object matching`],
    ['service not found', re`Cannot create service`],
    ['service port not found', re`service (?<lacking>port) not found`],
  ],
  refine: withFields,
  repeats: true,
  advise: ({ service = 'a Service', ingress, lacking }) => ({
    summary: lacking
      ? `The Ingress names a port that Service ${service} does not have`
      : `An Ingress routes to Service ${service}, which does not exist`,
    fixes: [byHand(`Correct the backend in the Ingress, or ${lacking ? 'add the port to' : 'create'} the Service`)],
    ...aboutIngress(ingress, service),
  }),
};
