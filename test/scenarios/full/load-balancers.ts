import { isUnschedulable } from '../../lab/conditions.ts';
import { app, service, type Scenarios } from '../../lab/index.ts';

const balancer = (spec = {}) => service('web', { type: 'LoadBalancer', ...spec });
const hostPort = { container: { ports: [{ containerPort: 8080, hostPort: 18432 }] } };

/** The DaemonSet that k3s would make for a Service. */
function serviceLb({ namespace }, name) {
  const labels = { 'svccontroller.k3s.cattle.io/svcname': name, 'svccontroller.k3s.cattle.io/svcnamespace': namespace };
  return app(`svclb-${name}`, { kind: 'DaemonSet', labels, metadata: { labels }, ...hostPort });
}

export default {
  'a cloud that has begun, and says no more': {
    objects: [app('web'), balancer()],
    setup: (s) => s.warn('svc/web', 'EnsuringLoadBalancer', 'Ensuring load balancer', { type: 'Normal' }),
    run: 'svc web',
    finds: ['load-balancer-pending Service/web'],
  },
  "two Services on one port of k3s's ServiceLB": {
    objects: (s) => [app('web'), serviceLb(s, 'edge')],
    async setup(s) {
      await s.rollout('ds/svclb-edge', 'deploy/web');
      await s.apply(balancer({ ports: [{ port: 18432, targetPort: 8080 }] }), serviceLb(s, 'web'));
    },
    settled: isUnschedulable,
    run: 'svc web',
    finds: ['load-balancer-host-port-taken Service/web'],
    says: [/Service \S+edge already has port 18432/],
  },
} satisfies Scenarios;
