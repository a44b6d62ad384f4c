import type { Area } from '../../engine/index.ts';
import { callers } from '../../facts/calls/subject.ts';
import { addressGone } from './call-address-gone.ts';
import { blockedByPolicy } from './call-blocked-by-policy.ts';
import { configStale } from './call-config-stale.ts';
import { callDatabaseMissing } from './call-database-missing.ts';
import { errorRepeats } from './call-error-repeats.ts';
import { callFailing } from './call-failing.ts';
import { failureStopped } from './call-failure-stopped.ts';
import { forbiddenCall } from './call-forbidden.ts';
import { hostWrong } from './call-host-wrong.ts';
import { callLoginRefused } from './call-login-refused.ts';
import { portWrong } from './call-port-wrong.ts';
import { callRejected } from './call-rejected.ts';
import { requestsFailing } from './call-requests-failing.ts';
import { resourceLacking } from './call-resource-lacking.ts';
import { routeWrong } from './call-route-wrong.ts';
import { callServerAtLimit } from './call-server-at-limit.ts';
import { settingUnused } from './call-setting-leads-nowhere.ts';
import { callSlow } from './call-slow.ts';
import { tlsFailing } from './call-tls-failing.ts';
import { withoutClusterDns } from './call-without-cluster-dns.ts';
import { forFailingContainers } from './lib/failing-container.ts';
import { containerBlockedByPolicy } from './workload-blocked-by-policy.ts';
import { dependencyMissing } from './workload-dependency-missing.ts';
import { dialsItself } from './workload-dials-itself.ts';
import { containerWithoutClusterDns } from './workload-without-cluster-dns.ts';

export const callsArea: Area = {
  subjects: [callers],
  // The more exact cause comes first.
  checks: [
    configStale,
    addressGone,
    hostWrong,
    portWrong,
    withoutClusterDns,
    blockedByPolicy,
    forbiddenCall,
    callLoginRefused,
    callDatabaseMissing,
    callServerAtLimit,
    tlsFailing,
    resourceLacking,
    callRejected,
    callFailing,
    errorRepeats,
    requestsFailing,
    routeWrong,
    callSlow,
    failureStopped,
    settingUnused,
    ...[dialsItself, dependencyMissing, containerWithoutClusterDns, containerBlockedByPolicy],
    ...[forbiddenCall, callLoginRefused, callDatabaseMissing, callServerAtLimit, tlsFailing].map((check) =>
      forFailingContainers(check, [check]),
    ),
  ],
};
