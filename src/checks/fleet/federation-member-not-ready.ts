import { byHand, inlineCommand, kubectl } from '../../actions/index.ts';
import { fromObject, refOf } from '../../engine/index.ts';
import { conditionOf, type Condition, type Registration } from '../../k8s/kinds/index.ts';
import { clip, MINUTE } from '../../text/index.ts';
import { placed, type FleetCheck, type HubOn } from './lib/fault.ts';
import type { Hub } from './lib/hubs/hub.ts';

const readiness = (member: Registration) =>
  conditionOf(member, 'Ready') ?? conditionOf(member, 'ManagedClusterConditionAvailable');

export function unreadyMembers(hub: Hub): Registration[] {
  return hub.registrations.filter(
    (registration) => !registration.metadata.deletionTimestamp && readiness(registration)?.status !== 'True',
  );
}

function troubleOf(registration: Registration): Condition | undefined {
  // KubeFed replaces Ready with one of these.
  const worse = ['ConfigMalformed', 'Offline'].map((type) => conditionOf(registration, type));
  return worse.find((condition) => condition?.status === 'True') ?? readiness(registration);
}

function adviceFor({ kind, metadata: { name }, spec }: Registration, trouble: Condition | undefined): string {
  if (spec?.hubAcceptsClient === false) return `Accept it on the hub: clusteradm accept --clusters ${name}`;
  if (kind === 'ManagedCluster' && trouble?.status !== 'False')
    return `Check that the klusterlet's agents run in ${name}, in open-cluster-management-agent, and can reach the hub`;
  if (spec?.syncMode === 'Pull') return `Check that karmada-agent runs in ${name}, and can reach the hub`;
  if (trouble?.type === 'ConfigMalformed' || /unauthorized|credential|x509|secret/i.test(trouble?.message ?? '')) {
    return `Renew the hub's credentials for ${name}, in the Secret that its spec.secretRef names`;
  }
  return `Check that the API server of ${name} is healthy, and that the hub can reach ${spec?.apiEndpoint ?? 'it'}`;
}

export const memberNotReady: FleetCheck<HubOn> = {
  id: 'federation-member-not-ready',
  title: 'A hub reports a member cluster as not ready',
  explanation:
    "The hub can't reach the member's API server, its credentials for it fail, or the member's agent has stopped " +
    'reporting. Nothing propagates there until it is ready again, so the objects that wait for it are listed as ' +
    'affected, and not as faults of their own. A member that has only just joined is a note.',
  run({ member, hub }) {
    return unreadyMembers(hub).map((registration) => {
      const { name, namespace, creationTimestamp } = registration.metadata;
      const trouble = troubleOf(registration);
      const waiting = hub.deliveries.filter(({ obstacles }) => obstacles.some(({ cluster }) => cluster === name));
      const said = [`${trouble?.type ?? ''} is ${trouble?.status ?? ''}`, trouble?.reason, trouble?.message];
      const details = inlineCommand(member, kubectl(namespace, 'describe', hub.resource, name));
      return {
        check: memberNotReady,
        member,
        object: refOf(registration),
        about: [registration],
        severity: 'error',
        confidence: 'confirmed',
        summary: `It is not ready, so ${hub.system} can send it nothing${trouble?.reason ? ` (${trouble.reason})` : ''}`,
        evidence: [
          fromObject(trouble ? clip(said.filter(Boolean).join(': '), 500) : 'it has never reported its state'),
        ],
        affects: waiting.map(({ source }) => placed(member, source)),
        fixes: [
          byHand(
            `Restore the hub's link to ${name}`,
            adviceFor(registration, trouble),
            `See all that the hub knows: ${details}`,
          ),
        ],
        grace: { since: trouble?.lastTransitionTime ?? creationTimestamp, ms: (trouble ? 1 : 5) * MINUTE },
      };
    });
  },
};
