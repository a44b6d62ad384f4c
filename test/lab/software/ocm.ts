import { readdirSync } from 'node:fs';
import { program, type Cluster } from '../cluster.ts';
import { object } from '../manifests.ts';
import { eventually, start } from '../process.ts';
import type { Stage } from '../stage.ts';
import { applyForGood, readManifests, source } from './install.ts';

function applyCrds(cluster: Cluster, folder: string) {
  const files = readdirSync(source(folder)).filter((file) => file.endsWith('.crd.yaml') && !file.includes('addon'));
  return applyForGood(
    cluster,
    files.flatMap((file) => readManifests(`${folder}/${file}`)),
  );
}

/** Runs go/ocm until the stage closes, or until what this gives is called. */
async function runOcm(hub: Stage, ...args: string[]) {
  const { child, ended } = start([await program('ocm'), hub.cluster.kubeconfig, ...args], { seconds: 900 });
  const stop = () => (child.kill(), ended);
  hub.defer(stop);
  return stop;
}

/** Makes a cluster a hub of Open Cluster Management. */
export async function startHub(hub: Stage) {
  await applyCrds(hub.cluster, 'ocm/manifests/cluster-manager/hub/crds');
  await runOcm(hub);
}

/** Registers a member under its context's name, as the hub would on accepting it. Its agents are not started. */
export async function accept(hub: Stage, member: Cluster) {
  await applyCrds(member, 'ocm/manifests/klusterlet/managed');
  const lastTransitionTime = new Date().toISOString();
  const accepted = {
    type: 'HubAcceptedManagedCluster',
    status: 'True',
    reason: 'HubClusterAdminAccepted',
    message: '',
  };
  const registration = object('cluster.open-cluster-management.io/v1', 'ManagedCluster', member.context, {
    // The hub gives up on a member after five of these.
    spec: { hubAcceptsClient: true, leaseDurationSeconds: 4 },
    status: { conditions: [{ ...accepted, lastTransitionTime }] },
  });
  await hub.apply(object('v1', 'Namespace', member.context));
  await eventually(() => hub.apply(registration).then(() => true), { what: 'the hub to serve ManagedClusters' });
}

/** Gives a way to stop them. */
export function startAgents(hub: Stage, member: Cluster) {
  return runOcm(hub, member.context, member.kubeconfig);
}
