import { Namespace } from '../namespace.ts';
import { eventually } from '../process.ts';
import { applyForGood, oncePerCluster, parseManifests, runFromLab, source } from './install.ts';

export function servesMetrics(s: Namespace) {
  return s.cluster.api.request('GET', '/apis/metrics.k8s.io/v1beta1/nodes').then(Boolean, () => false);
}

export const installMetricsServer = oncePerCluster(async (cluster) => {
  const objects = parseManifests(await cluster.kubectl(['kustomize', source('metrics-server/manifests/base')]));
  const deployment = objects.find(({ kind }) => kind === 'Deployment');
  // The lab's kubelets sign their own certificates, as kubeadm's do.
  runFromLab(deployment, 'metrics-server').args.push('--kubelet-insecure-tls');
  await cluster.loadImage('metrics-server');
  await applyForGood(cluster, objects);
  await eventually(() => servesMetrics(new Namespace(cluster, 'kube-system')), { what: 'metrics-server to answer' });
});
