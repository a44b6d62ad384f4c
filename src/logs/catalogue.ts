import { apiMissing } from './failures/log-api-missing.ts';
import { apiUnavailable } from './failures/log-api-unavailable.ts';
import { certificateExpired } from './failures/log-certificate-expired.ts';
import { certificateRejected } from './failures/log-certificate-rejected.ts';
import { certificateUntrusted } from './failures/log-certificate-untrusted.ts';
import { certificateWrongName } from './failures/log-certificate-wrong-name.ts';
import { clientThrottled } from './failures/log-client-throttled.ts';
import { cloudRefused } from './failures/log-cloud-refused.ts';
import { connectionRefused } from './failures/log-connection-refused.ts';
import { connectionTimedOut } from './failures/log-connection-timed-out.ts';
import { crashLogged } from './failures/log-crash.ts';
import { databaseMissing } from './failures/log-database-missing.ts';
import { diskFull } from './failures/log-disk-full.ts';
import { dnsLoop } from './failures/log-dns-loop.ts';
import { dnsNotAnswering } from './failures/log-dns-not-answering.ts';
import { dnsRecordRefused } from './failures/log-dns-record-refused.ts';
import { dnsUpstreamUnreachable } from './failures/log-dns-upstream-unreachable.ts';
import { etcdFull } from './failures/log-etcd-full.ts';
import { fieldImmutable } from './failures/log-field-immutable.ts';
import { fileNotWritable } from './failures/log-file-not-writable.ts';
import { forbiddenLogged } from './failures/log-forbidden.ts';
import { helmFailed } from './failures/log-helm-failed.ts';
import { helmNameTaken } from './failures/log-helm-name-taken.ts';
import { helmObjectExists } from './failures/log-helm-object-exists.ts';
import { helmOperationPending } from './failures/log-helm-operation-pending.ts';
import { helmRefused } from './failures/log-helm-refused.ts';
import { helmUnfinished } from './failures/log-helm-unfinished.ts';
import { helmWaiting } from './failures/log-helm-waiting.ts';
import { hostUnreachable } from './failures/log-host-unreachable.ts';
import { imageNotPulled } from './failures/log-image-not-pulled.ts';
import { ingressBackendMissing } from './failures/log-ingress-backend-missing.ts';
import { ingressCertificateUnusable } from './failures/log-ingress-certificate-unusable.ts';
import { ingressClassIgnored } from './failures/log-ingress-class-ignored.ts';
import { ingressNotPropagated } from './failures/log-ingress-not-propagated.ts';
import { ingressReloadFailed } from './failures/log-ingress-reload-failed.ts';
import { leaderElectionLost } from './failures/log-leader-election-lost.ts';
import { loadBalancerRefused } from './failures/log-load-balancer-refused.ts';
import { loginRefused } from './failures/log-login-refused.ts';
import { memberClusterUnreachable } from './failures/log-member-cluster-unreachable.ts';
import { nameNotResolved } from './failures/log-name-not-resolved.ts';
import { outOfMemory } from './failures/log-out-of-memory.ts';
import { podNetworkFailed } from './failures/log-pod-network-failed.ts';
import { podRefused } from './failures/log-pod-refused.ts';
import { podUnschedulable } from './failures/log-pod-unschedulable.ts';
import { portForwardFailed } from './failures/log-port-forward-failed.ts';
import { portForwardLost } from './failures/log-port-forward-lost.ts';
import { portUnavailable } from './failures/log-port-unavailable.ts';
import { serverAtLimit } from './failures/log-server-at-limit.ts';
import { serviceWithoutEndpoints } from './failures/log-service-without-endpoints.ts';
import { streamRefused } from './failures/log-stream-refused.ts';
import { tillerMissing } from './failures/log-tiller-missing.ts';
import { tillerVersion } from './failures/log-tiller-version.ts';
import { tlsRequired } from './failures/log-tls-required.ts';
import { tlsToPlainPort } from './failures/log-tls-to-plain-port.ts';
import { tokenNotMounted } from './failures/log-token-not-mounted.ts';
import { unauthorizedLogged } from './failures/log-unauthorized.ts';
import { upstreamTooSlow } from './failures/log-upstream-too-slow.ts';
import { variableNotSet } from './failures/log-variable-not-set.ts';
import { volumeNotMounted } from './failures/log-volume-not-mounted.ts';
import { volumeNotProvisioned } from './failures/log-volume-not-provisioned.ts';
import { waitingForLoadBalancer } from './failures/log-waiting-for-load-balancer.ts';
import { webhookDenied } from './failures/log-webhook-denied.ts';
import { webhookUnreachable } from './failures/log-webhook-unreachable.ts';
import { wrongArchitecture } from './failures/log-wrong-architecture.ts';
import { ruleFor } from './known-failure.ts';
import type { Rule } from './rule.ts';
import { affinityChanges } from './rules/lib/affinity-changes.ts';
import { ansibleTasks } from './rules/lib/ansible-tasks.ts';
import { endlessWaits } from './rules/log-endless-wait.ts';
import { unfinishedRequests } from './rules/log-request-unfinished.ts';

/** A line counts for the first failure that it fits, so a webhook's refused connection is the webhook's. */
const knownFailures = [
  [webhookUnreachable, webhookDenied],
  [portForwardLost, portForwardFailed, streamRefused, tillerMissing, tillerVersion],
  [waitingForLoadBalancer, loadBalancerRefused],
  [ingressNotPropagated, memberClusterUnreachable],
  [
    ingressClassIgnored,
    ingressBackendMissing,
    serviceWithoutEndpoints,
    ingressCertificateUnusable,
    ingressReloadFailed,
    upstreamTooSlow,
  ],
  [podUnschedulable, volumeNotProvisioned, volumeNotMounted, imageNotPulled, podNetworkFailed, podRefused],
  [cloudRefused, forbiddenLogged, unauthorizedLogged, tokenNotMounted, loginRefused, apiMissing, apiUnavailable],
  [databaseMissing, serverAtLimit, tlsRequired],
  [helmOperationPending, helmNameTaken, helmObjectExists, fieldImmutable, helmRefused],
  [helmWaiting, helmFailed, helmUnfinished],
  [certificateExpired, certificateWrongName, certificateUntrusted, tlsToPlainPort, certificateRejected],
  [dnsNotAnswering, nameNotResolved, dnsLoop, dnsUpstreamUnreachable, dnsRecordRefused],
  [connectionRefused, connectionTimedOut, hostUnreachable, leaderElectionLost, etcdFull, clientThrottled],
  [variableNotSet, wrongArchitecture, portUnavailable, fileNotWritable, diskFull, outOfMemory, crashLogged],
].flat();

export const rules: readonly Rule[] = [
  ansibleTasks,
  affinityChanges,
  unfinishedRequests,
  ...knownFailures.map(ruleFor),
  endlessWaits,
];
