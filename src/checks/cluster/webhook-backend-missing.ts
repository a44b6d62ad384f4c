import { defineCheck, describeRef, doctor, qualifiedName, refOf, sameRef } from '../../engine/index.ts';
import type { Command, ProposedFix, View } from '../../engine/index.ts';
import { describeCall, isUninstalled, type BackendTrouble, type ServiceAddress } from '../../facts/api-backends.ts';
import { allConfigurations, callersIn, failsClosed, type Callers } from '../../facts/webhooks.ts';
import { byHand, kubectlOn } from '../../fixes/index.ts';
import { latest, MINUTE } from '../../text/index.ts';
import { retriesAfter } from './lib/refused-pods.ts';
import { webhookConfigurations } from './lib/subjects.ts';
import { failOpen, patchHooks, readdress, webhookFault } from './lib/webhooks.ts';

/** A product's validating and mutating webhooks fail together, and are one finding. Those that refuse requests come first. */
function alike(view: View, callers: Callers, { service, kind }: BackendTrouble): [Callers, ...Callers[]] {
  const calls = ({ clientConfig }: Callers['hooks'][number]) => clientConfig.service?.name === service.name;
  const sharing = (allConfigurations(view, undefined) ?? []).filter(({ webhooks = [] }) => webhooks.some(calls));
  const [first = callers, ...rest] = view
    .each(sharing, (configuration) => callersIn(view, configuration))
    .flat()
    .filter(
      ({ trouble }) =>
        trouble?.kind === kind && sameRef(trouble.service, service) && trouble.fact === callers.trouble?.fact,
    )
    .sort((a, b) => Number(b.hooks.some(failsClosed)) - Number(a.hooks.some(failsClosed)));
  return [first, ...rest];
}

function removal(callers: Callers): Command {
  const { configuration, hooks } = callers;
  return hooks.length === configuration.webhooks?.length
    ? kubectlOn(refOf(configuration), 'delete')
    : patchHooks(callers, { $patch: 'delete' });
}

function correct(group: readonly Callers[], meant: ServiceAddress): ProposedFix {
  const change = `make it ${describeCall(meant)}`;
  return {
    summary: `Make it ${describeCall(meant)}`,
    risk: 'safe',
    commands: group.map((each) => readdress(each, meant)),
    change,
    isGuess: true,
  };
}

export const webhookBackendMissing = defineCheck({
  id: 'webhook-backend-missing',
  title: 'An admission webhook calls a Service that is gone',
  explanation:
    'Webhook configurations belong to no namespace, so they outlive an uninstall. With failurePolicy Fail every matching request ' +
    'is then refused; with Ignore it is a warning. Deleting the configuration comes first only where no workload or similar ' +
    'Service is left: it also ends whatever the webhook enforced.',
  subject: webhookConfigurations,
  aspect: 'availability',
  *run(view, configuration) {
    for (const callers of callersIn(view, configuration)) {
      const { trouble } = callers;
      if (trouble?.kind !== 'missing') continue;
      const { service, meant, survivor, fact } = trouble;
      const group = alike(view, callers, trouble);
      const remove: ProposedFix = {
        summary: 'If it was uninstalled for good, remove the webhook; what it enforced is then no longer checked',
        risk: 'destructive',
        commands: [
          ...group.map(removal),
          ...retriesAfter(
            view,
            group.flatMap(({ hooks }) => hooks),
          ),
        ],
        change: 'remove the webhook',
      };
      const restore = byHand(
        survivor
          ? `Create ${describeRef(service)} again, in front of ${describeRef(survivor)}`
          : `If it is still wanted, install what served ${qualifiedName(service)} again`,
      );
      yield {
        ...webhookFault(
          group[0],
          `calls the Service ${qualifiedName(service)}, which is ${meant ? 'not there' : 'gone'}`,
          fact,
        ),
        fixes: isUninstalled(trouble)
          ? [remove, restore]
          : [meant ? correct(group, meant) : restore, ...failOpen(group[0]), remove],
        affects: group.map((each) => refOf(each.configuration)),
      };
    }
  },
});

export const webhookPortWrong = defineCheck({
  id: 'webhook-port-wrong',
  title: 'An admission webhook calls a port that its Service lacks',
  explanation:
    "The port in clientConfig.service is the Service's port, 443 by default, and not the one that the container listens on.",
  subject: webhookConfigurations,
  aspect: 'availability',
  *run(view, configuration) {
    for (const callers of callersIn(view, configuration)) {
      const { trouble } = callers;
      if (trouble?.kind !== 'port') continue;
      const group = alike(view, callers, trouble);
      yield {
        ...webhookFault(
          group[0],
          `calls a port that the Service ${qualifiedName(trouble.service)} lacks`,
          trouble.fact,
        ),
        fixes: [
          trouble.meant
            ? correct(group, trouble.meant)
            : byHand("Set clientConfig.service.port to the Service's TLS port"),
        ],
        affects: group.map((each) => refOf(each.configuration)),
      };
    }
  },
});

export const webhookBackendDown = defineCheck({
  id: 'webhook-backend-down',
  title: "An admission webhook's Service has no ready endpoint",
  explanation:
    'The webhook is installed, but no pod serves it. What is wrong with its Service or workload is reported in its place. Deleting ' +
    'the configuration is not offered: the policy is still wanted.',
  subject: webhookConfigurations,
  aspect: 'availability',
  *run(view, configuration) {
    for (const callers of callersIn(view, configuration)) {
      const { trouble } = callers;
      if (trouble?.kind !== 'down') continue;
      const { service, fact, since, dependsOn } = trouble;
      const [first] = alike(view, callers, trouble);
      yield {
        ...webhookFault(first, `has no ready pod behind the Service ${qualifiedName(service)}`, fact),
        fixes: [
          { summary: 'Find out why', risk: 'safe', commands: [doctor(service.namespace, 'svc', service.name)] },
          ...failOpen(first),
        ],
        grace: { since: latest([since, configuration.metadata.creationTimestamp]), ms: MINUTE },
        dependsOn,
      };
    }
  },
});
