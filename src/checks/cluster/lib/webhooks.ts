import { fromObject, groupBy, isDefined, memoized, refOf, unique } from '../../../engine/index.ts';
import type { Command, Fault, ProposedFix } from '../../../engine/index.ts';
import { patch } from '../../../fixes/index.ts';
import type { Webhook, WebhookConfiguration } from '../../../k8s/kinds/index.ts';
import { listOf, MINUTE } from '../../../text/index.ts';
import { backendTrouble, type BackendTrouble, type ServiceAddress } from './backend.ts';
import { webhookKinds } from './subjects.ts';

/** The webhooks of one configuration that call the same Service and port. */
export interface Callers {
  configuration: WebhookConfiguration;
  hooks: Webhook[];
  trouble: BackendTrouble | undefined;
}

/** Undefined where they can't be read. */
export const allConfigurations = memoized((view) =>
  view.optional(() => view.each(webhookKinds, (kind) => view.list(kind)).flat()),
);

/** Webhooks that call a URL are left out, and so are those without rules, which are never called. */
export const callersIn = memoized((view, configuration: WebhookConfiguration): Callers[] => {
  const called = (configuration.webhooks ?? []).filter(
    ({ clientConfig, rules }) => clientConfig.service && rules?.length,
  );
  const byAddress = groupBy(called, ({ clientConfig: { service } }) =>
    [service?.namespace, service?.name, service?.port].join(),
  );
  return view
    .each([...byAddress.values()], (hooks) =>
      view.optional(() => ({
        configuration,
        hooks,
        trouble: backendTrouble(view, hooks[0].clientConfig.service ?? {}),
      })),
    )
    .filter(isDefined);
});

export const failsClosed = ({ failurePolicy }: Webhook) => failurePolicy !== 'Ignore';

export function patchHooks(
  { configuration, hooks }: Pick<Callers, 'configuration' | 'hooks'>,
  fields: object,
): Command {
  return patch(refOf(configuration), { webhooks: hooks.map(({ name }) => ({ name, ...fields })) });
}

export function readdress(callers: Callers, meant: ServiceAddress): Command {
  return patchHooks(callers, { clientConfig: { service: meant } });
}

export function failOpen(callers: Pick<Callers, 'configuration' | 'hooks'>): ProposedFix[] {
  const hooks = callers.hooks.filter(failsClosed);
  if (hooks.length === 0) return [];
  return [
    {
      summary: 'In an emergency, let requests through without it; set failurePolicy back to Fail afterwards',
      risk: 'disruptive',
      commands: [patchHooks({ ...callers, hooks }, { failurePolicy: 'Ignore' })],
      target: refOf(callers.configuration),
      change: 'set failurePolicy to Ignore',
    },
  ];
}

/** What all faults of a webhook share. `problem` completes "Its webhook ...". */
export function webhookFault({ configuration, hooks }: Callers, problem: string, fact: string): Omit<Fault, 'fixes'> {
  const closed = hooks.filter(failsClosed);
  const shown = closed.length > 0 ? closed : hooks;
  const rules = shown.flatMap(({ rules: own = [] }) => own);
  const resources = listOf(
    unique(rules.flatMap(({ resources: own = [] }) => own)).map((each) =>
      each.startsWith('*') ? 'all resources' : each,
    ),
  );
  const effect = closed.length > 0 ? `requests for ${resources} are refused` : `requests for ${resources} skip it`;
  const isLimited = shown.every(
    ({ namespaceSelector, objectSelector }) => Object.keys({ ...namespaceSelector, ...objectSelector }).length > 0,
  );
  const names = listOf(shown.map(({ name }) => name));
  return {
    object: refOf(configuration),
    key: fact,
    severity: closed.length > 0 ? 'error' : 'warning',
    confidence: 'confirmed',
    summary: `Its webhook ${problem}, so ${effect}`,
    evidence: [
      fromObject(fact),
      fromObject(
        `${names} has failurePolicy ${closed.length > 0 ? 'Fail' : 'Ignore'}${isLimited ? ', for what its selectors match' : ''}`,
      ),
    ],
    passOn: [
      fromObject(
        `Without it the webhook ${names} of ${configuration.kind} ${configuration.metadata.name} fails, so ${effect}`,
      ),
    ],
    grace: { since: configuration.metadata.creationTimestamp, ms: MINUTE },
  };
}
