import { readdirSync } from 'node:fs';
import { app, object, service } from '../manifests.ts';
import { Namespace } from '../namespace.ts';
import { applyForGood, oncePerCluster, readManifests, source } from './install.ts';

export const GATEWAY_API = 'gateway.networking.k8s.io/v1';
const CRDS = 'gateway-api/config/crd/standard';
const RBAC = 'rbac.authorization.k8s.io';

const args = [
  '--entrypoints.web.address=:8000',
  '--entrypoints.websecure.address=:8443',
  '--global.checknewversion=false',
  '--ping',
  '--providers.providersthrottleduration=100ms',
  '--providers.kubernetesgateway',
  '--providers.kubernetesgateway.statusaddress.hostname=traefik.traefik.svc',
];

const ports = [
  { name: 'web', port: 80, targetPort: 8000 },
  { name: 'websecure', port: 443, targetPort: 8443 },
];

/** Gateway API's own CRDs, and Traefik for the GatewayClass "traefik". Pods reach it at traefik.traefik. */
export const installGateway = oncePerCluster(async (cluster) => {
  const crds = readdirSync(source(CRDS)).flatMap((file) => readManifests(`${CRDS}/${file}`));
  await Promise.all([applyForGood(cluster, crds), cluster.loadImage('traefik')]);
  await cluster.api.resource('GatewayClass', GATEWAY_API);
  const metadata = { namespace: 'traefik' };
  const readinessProbe = { httpGet: { port: 8080, path: '/ping' }, periodSeconds: 1, timeoutSeconds: 10 };
  await applyForGood(cluster, [
    object('v1', 'Namespace', 'traefik'),
    object(`${RBAC}/v1`, 'ClusterRoleBinding', 'traefik', {
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', name: 'default', ...metadata }],
    }),
    object(GATEWAY_API, 'GatewayClass', 'traefik', { spec: { controllerName: 'traefik.io/gateway-controller' } }),
    app('traefik', { image: 'lab.test/traefik:1', metadata, container: { args, readinessProbe } }),
    service('traefik', { ports }, metadata),
  ]);
  await new Namespace(cluster, 'traefik').rollout('deploy/traefik');
});
