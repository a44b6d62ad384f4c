import { helmOf, realTiller } from '../../lab/helm.ts';
import type { Scenarios } from '../../lab/index.ts';

export default {
  'a tiller that was scaled to zero': {
    objects: realTiller(),
    setup: (s) => s.kubectl('scale deploy/tiller-deploy --replicas=0'),
    settled: async (s) => (await s.ready('deploy/tiller-deploy')) && (await s.list('pods')).length === 0,
    run: 'helm --hold 1s',
    finds: ['tiller-down Deployment/tiller-deploy'],
    works: (s) => helmOf(2, s, 'version').then(Boolean, () => false),
  },
  'a tiller in another namespace than Helm is told': {
    objects: realTiller(),
    run: 'helm --hold 1s --tiller-namespace default',
    finds: ['tiller-elsewhere Cluster/*'],
    says: ['names default, but tiller runs in'],
  },
} satisfies Scenarios;
