import { service, type Scenarios } from '../../lab/index.ts';

export default {
  'a Service that only the baseline has': {
    peers: ['west'],
    objects: [service('web')],
    run: (s) => `federation --contexts ${s.context},west --baseline ${s.context}`,
    finds: ['federation-object-missing Service/web'],
    status: 0,
    works: (s) => s.peers.west.get('svc/web'),
  },
} satisfies Scenarios;
