import { byHand } from '../../actions/index.ts';
import { availabilityOf, defineCheck, type Fault, fromMeasurement, refOf, View } from '../../engine/index.ts';
import { behind } from '../../facts/calls/called.ts';
import { whatSlows } from '../../facts/calls/waits.ts';
import { controlPlane } from '../../facts/subjects/control-plane.ts';
import { failsClosed, webhookKinds } from '../../facts/webhooks.ts';
import { Service, type Webhook, type WebhookConfiguration } from '../../k8s/kinds/index.ts';
import { METRIC } from '../../k8s/metrics.ts';
import { formatAmount } from '../../text/index.ts';
import { slowForApiServer } from './lib/api-times.ts';
import { isConcerned, webhookConfigurations } from './lib/subjects.ts';

const LEAST_SECONDS = 1;

function judgeHook(view: View, configuration: WebhookConfiguration, { name, clientConfig }: Webhook): Fault[] {
  const slow = slowForApiServer(
    view,
    `the time that webhook ${name} takes`,
    METRIC.webhookTime,
    { name },
    LEAST_SECONDS,
  );
  if (!slow) return [];
  const address = clientConfig.service;
  const service = address && view.optional(() => view.get(Service, address.namespace, address.name));
  const services = service ? [service] : [];
  return [
    {
      object: refOf(configuration),
      key: name,
      severity: 'warning',
      confidence: 'confirmed',
      unless: slow.isNow ? undefined : 'it has become quick again, since it was not called while it was watched',
      summary: `Its webhook ${name} takes ${formatAmount(slow.measurement.value, 'seconds')}, and every change that it judges waits that long`,
      measurements: [slow.measurement],
      evidence: [],
      passOn: [fromMeasurement(slow.measurement)],
      fixes: [
        byHand(
          `Give ${address ? `the pods of Service ${address.namespace}/${address.name}` : 'its server'} more CPU or replicas, or narrow its rules`,
        ),
      ],
      dependsOn: [availabilityOf(refOf(configuration)), ...behind(view, services), ...whatSlows(view, [], services)],
    },
  ];
}

const about = {
  id: 'webhook-slow',
  title: 'An admission webhook is slow',
  explanation: `The API server's metrics show that it takes over a second on average, and every change that it judges waits that long. One that
    fails open may be timing out, which shows nowhere else. It is folded into whatever is wrong with the workload that serves it.`,
  aspect: 'upkeep',
} as const;

export const webhookSlow = defineCheck({
  ...about,
  subject: webhookConfigurations,
  run: (view, configuration) =>
    view.each(configuration.webhooks ?? [], (hook) => judgeHook(view, configuration, hook)).flat(),
});

/** A namespace's sweep does not examine webhooks that fail open, and still waits for them. */
export const openWebhookSlow = defineCheck({
  ...about,
  subject: controlPlane,
  run(view) {
    const { namespace, sweep } = view.scope;
    if (namespace === undefined || !sweep) return undefined;
    const configurations = view.each(webhookKinds, (kind) => view.held<WebhookConfiguration>(kind)).flat();
    const hooks = configurations.flatMap((configuration) =>
      (configuration.webhooks ?? []).map((hook) => ({ configuration, hook })),
    );
    return view
      .each(hooks, ({ configuration, hook }) =>
        !failsClosed(hook) && isConcerned(view, hook, namespace) ? judgeHook(view, configuration, hook) : [],
      )
      .flat();
  },
});
