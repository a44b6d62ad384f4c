import { groupBy, hasLabels, isDefined, View } from '../../../engine/index.ts';
import { addressesGivenTo, ownSettings, serviceAt } from '../../../facts/calls/addresses.ts';
import { selects } from '../../../facts/calls/callee.ts';
import type { Numbers } from '../../../facts/numbers/series.ts';
import { CronJob, Pod } from '../../../k8s/kinds/index.ts';
import { QUEUE, QUEUE_LABELS, type Series } from '../../../k8s/metrics.ts';
import { allContainers } from '../../../k8s/pods.ts';
import { type Controller, controllersIn } from '../../../k8s/workload.ts';
import { holdsWord } from '../../../text/index.ts';

// Reads queues from a broker's numbers, and finds who should consume each.

export interface Queue {
  /** None where the broker counts all its queues together. */
  name?: string;
  source: string;
  waiting: Series;
  consumers?: Series;
  delivered?: Series;
}

const named = (pattern: string) => new RegExp(`^(?:${pattern})$`);
const [IS_WAITING, IS_CONSUMERS, IS_DELIVERED] = [named(QUEUE.waiting), named(QUEUE.consumers), named(QUEUE.delivered)];

const nameOf = ({ labels }: Series) => QUEUE_LABELS.map((key) => labels[key]).find(isDefined);
/** The series of one queue share their labels, and the first word of their names. */
const keyOf = (series: Series) =>
  [series.name.split('_')[0], nameOf(series), series.labels.vhost, series.labels.consumergroup].join();

/** Programs have queues of their own inside. One that says nothing of its consumers is taken for such. */
export function queuesIn(numbers: Numbers | undefined): Queue[] {
  return [...groupBy(numbers?.series ?? [], keyOf).values()].flatMap((alike) => {
    const all = (pattern: RegExp) => alike.filter(({ name }) => pattern.test(name));
    const waiting = all(/_ready$/).find(({ name }) => IS_WAITING.test(name)) ?? all(IS_WAITING)[0];
    const [[consumers], [delivered]] = [all(IS_CONSUMERS), all(IS_DELIVERED)];
    return numbers && waiting && (consumers ?? delivered)
      ? [{ name: nameOf(waiting), source: numbers.source, waiting, consumers, delivered }]
      : [];
  });
}

/** The same queue, in a later reading. */
export const queueAgain = (queue: Queue, numbers: Numbers | undefined): Queue | undefined =>
  queuesIn(numbers).find(({ waiting }) => keyOf(waiting) === keyOf(queue.waiting));

export interface Consumer {
  controller: Controller | CronJob;
  /** A setting or its own name has the queue's name. */
  isNamed: boolean;
}

/** The workloads beside a broker that are given its address. Those that serve no Service and name the queue are its likeliest consumers. */
export function clientsOfBroker(view: View, broker: Pod, queue: Queue): Consumer[] {
  const { namespace } = broker.metadata;
  const all = [
    ...controllersIn(view, namespace).filter(({ kind }) => kind !== 'Job'),
    ...view.held(CronJob, { namespace }),
  ];
  const clients = view.each(all, (controller): Consumer[] => {
    const template =
      (controller.kind === 'CronJob' ? controller.spec?.jobTemplate.spec?.template : controller.spec?.template) ?? {};
    const containers = allContainers(template);
    const addresses = view
      .each(containers, (container) => addressesGivenTo(view, namespace, template, container))
      .flat();
    const isClient = addresses.some(({ host }) => selects(serviceAt(view, namespace, template, host), broker));
    const words = [
      controller.metadata.name,
      ...containers.flatMap(ownSettings).flatMap(({ value }) => (value.includes('\n') ? [] : value)),
    ];
    const isNamed = words.some((value) => queue.name !== undefined && holdsWord(value, queue.name));
    const isBroker = hasLabels(broker.metadata.labels, template.metadata?.labels);
    // The broker's address may be in a Secret.
    return !isBroker && (isClient || isNamed || /worker|consumer/.test(controller.metadata.name))
      ? [{ controller, isNamed }]
      : [];
  });
  const found = clients.flat();
  return found.some(({ isNamed }) => isNamed) ? found.filter(({ isNamed }) => isNamed) : found;
}
