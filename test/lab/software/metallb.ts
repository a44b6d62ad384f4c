import type { Cluster } from '../cluster.ts';
import { object } from '../manifests.ts';
import { Namespace } from '../namespace.ts';
import { eventually } from '../process.ts';
import { applyForGood, oncePerCluster, readManifests, runFromLab } from './install.ts';

export const METALLB = 'metallb-system';

export function metalLbObject(kind: string, name: string, spec: object) {
  return object('metallb.io/v1beta1', kind, name, { metadata: { namespace: METALLB }, spec });
}

export async function awaitMetalLb(cluster: Cluster) {
  await new Namespace(cluster, METALLB).rollout('deploy/controller', 'ds/speaker');
  const pool = metalLbObject('IPAddressPool', 'trial', { addresses: ['10.0.0.99/32'] });
  const path = `/apis/metallb.io/v1beta1/namespaces/${METALLB}/ipaddresspools?dryRun=All`;
  await eventually(() => cluster.api.request('POST', path, pool), { what: "MetalLB's webhook to answer" });
}

/** MetalLB from its own manifest, with no pool. From 10.0.0.100 on, the nodes' network is free for pools. */
export const installMetalLb = oncePerCluster(async (cluster) => {
  const objects = readManifests('metallb/config/manifests/metallb-native.yaml');
  for (const workload of objects.filter(({ spec }) => spec?.template)) {
    const image = `metallb-${workload.metadata.name}`;
    runFromLab(workload, image);
    await cluster.loadImage(image);
  }
  await applyForGood(cluster, objects);
  // A kubelet notices a changed pod at once, but the new certificate in its Secret only within a minute.
  const home = new Namespace(cluster, METALLB);
  await eventually(() => home.shows('secret/metallb-webhook-cert', 'tls.crt'));
  await eventually(() => home.get('secret/memberlist'));
  await home.kubectl('annotate pods --all lab.test/refresh=yes');
  await awaitMetalLb(cluster);
});
