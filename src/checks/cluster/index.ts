import type { Area } from '../../engine/index.ts';
import { controlPlane } from '../../facts/subjects/control-plane.ts';
import { hosts, nodes } from '../../facts/subjects/nodes.ts';
import { apiBackendMissing } from './apiservice-backend-missing.ts';
import { apiServiceUnavailable } from './apiservice-unavailable.ts';
import { clusterCertificateExpired } from './certificate-expired.ts';
import { certificateExpiring } from './certificate-expiring.ts';
import { etcdSlow } from './control-plane-etcd-slow.ts';
import { leaderStopped } from './control-plane-leader-stopped.ts';
import { controlPlaneNotReady } from './control-plane-not-ready.ts';
import { replacementBlocked } from './deletion-blocks-replacement.ts';
import { heldByItsFinalizer } from './deletion-held-by-finalizer.ts';
import { namespaceStuck } from './deletion-namespace-stuck.ts';
import { podStuck } from './deletion-pod-stuck.ts';
import { volumeStillBound } from './deletion-volume-still-bound.ts';
import { budgetBlocksDrain, disruptionBudgets } from './disruption-budget-blocks-drain.ts';
import { budgetFailing } from './disruption-budget-failing.ts';
import { eventRepeating, repeatedWarnings } from './event-repeating.ts';
import { mountedCertificates } from './lib/certificates.ts';
import { deletions } from './lib/deletions.ts';
import { apiServices, webhookConfigurations } from './lib/subjects.ts';
import { nodeCutOff } from './node-cut-off.ts';
import { kubeletStopped } from './node-kubelet-stopped.ts';
import { nodeLosingPackets } from './node-losing-packets.ts';
import { nodeNotReady } from './node-not-ready.ts';
import { podsFailingOnNode } from './node-pods-failing.ts';
import { proxyStopped } from './node-proxy-stopped.ts';
import { nodeRestarted } from './node-restarted.ts';
import { runtimeStopped } from './node-runtime-stopped.ts';
import { podsOnBadNode } from './node-strands-pods.ts';
import { nodeUnderPressure } from './node-under-pressure.ts';
import { webhookBackendDown } from './webhook-backend-down.ts';
import { webhookBackendMissing } from './webhook-backend-missing.ts';
import { webhookBlocksItself } from './webhook-blocks-own-pods.ts';
import { webhookUntrusted } from './webhook-ca-unusable.ts';
import { webhookCallFailed } from './webhook-call-failed.ts';
import { webhookPortWrong } from './webhook-port-wrong.ts';
import { openWebhookSlow, webhookSlow } from './webhook-slow.ts';

export const clusterArea: Area = {
  subjects: [
    nodes,
    hosts,
    controlPlane,
    webhookConfigurations,
    apiServices,
    deletions,
    disruptionBudgets,
    mountedCertificates,
    repeatedWarnings,
  ],
  checks: [
    nodeNotReady,
    nodeUnderPressure,
    podsOnBadNode,
    nodeRestarted,
    kubeletStopped,
    runtimeStopped,
    proxyStopped,
    podsFailingOnNode,
    nodeCutOff,
    nodeLosingPackets,
    leaderStopped,
    controlPlaneNotReady,
    etcdSlow,
    webhookBackendMissing,
    webhookPortWrong,
    webhookBackendDown,
    webhookUntrusted,
    webhookBlocksItself,
    webhookCallFailed,
    webhookSlow,
    openWebhookSlow,
    apiBackendMissing,
    apiServiceUnavailable,
    namespaceStuck,
    heldByItsFinalizer,
    volumeStillBound,
    podStuck,
    replacementBlocked,
    budgetBlocksDrain,
    budgetFailing,
    clusterCertificateExpired,
    certificateExpiring,
    eventRepeating,
  ],
};
