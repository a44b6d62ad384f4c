import { groupBy, isDefined, memoized, type Kind } from '../engine/index.ts';
import { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from '../k8s/kinds/index.ts';
import type { Webhook, WebhookConfiguration } from '../k8s/kinds/index.ts';
import { backendTrouble, type BackendTrouble } from './api-backends.ts';

export const webhookKinds: readonly Kind<WebhookConfiguration>[] = [
  ValidatingWebhookConfiguration,
  MutatingWebhookConfiguration,
];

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
