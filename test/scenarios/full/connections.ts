import { app, client, networkPolicy, service, type Scenarios } from '../../lab/index.ts';

const web = [app('web'), service('web')];
const selects = (name) => ({ podSelector: { matchLabels: { app: name } } });

export default {
  'a cluster IP that was given up': {
    objects: [...web, client()],
    // Kubernetes hands out the start of the range last.
    run: 'tcp 10.96.0.77:80 --from client',
    finds: ['connection-address-vacant */*'],
    says: ['web:80'],
  },
  "the Service's port dialled at a node": {
    objects: [app('web'), service('web', { type: 'NodePort' }), client()],
    run: 'tcp 10.0.0.11:80 --from client',
    finds: ['connection-node-port-closed Service/web'],
    says: async (s) => [`10.0.0.11:${(await s.get('svc/web')).spec.ports[0].nodePort}`],
  },
  "the Service's port dialled at a pod": {
    objects: web,
    run: async (s) => `tcp ${await s.podIP('web')}:80`,
    finds: ['connection-pod-port-closed Deployment/web'],
  },
  "a slip in a policy's label": {
    objects: [...web, client(), networkPolicy('web', { ...selects('web'), ingress: [{ from: [selects('cleint')] }] })],
    run: 'svc web',
    finds: ['network-policy-label-mistyped NetworkPolicy/web'],
    status: 0,
    works: (s) => s.shows('netpol/web', '"client"'),
  },
  'an egress policy without DNS, over a pod that names the Service': {
    objects: [
      ...web,
      client({ container: { env: [{ name: 'WEB_URL', value: 'http://web:80' }] } }),
      networkPolicy('to-web', { ...selects('client'), policyTypes: ['Egress'], egress: [{ to: [selects('web')] }] }),
    ],
    run: 'svc web',
    finds: ['network-policy-omits-dns NetworkPolicy/to-web'],
    status: 0,
    works: (s) => s.shows('netpol/to-web', '"port":53'),
  },
  'a wrong target port, with probes off': {
    objects: [
      app('web', { container: { ports: [{ containerPort: 8080 }] } }),
      service('web', { ports: [{ port: 80, targetPort: 3000 }] }),
      client(),
    ],
    run: 'svc web --probe off',
    finds: ['service-target-port-undeclared Service/web'],
    status: 0,
    works: (s) => s.reach('web', 80),
  },
} satisfies Scenarios;
