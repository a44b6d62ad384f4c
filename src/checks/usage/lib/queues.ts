import { groupBy, isDefined } from '../../../engine/index.ts';
import type { Numbers } from '../../../facts/numbers/series.ts';
import { QUEUE, QUEUE_LABELS, type Series } from '../../../k8s/metrics.ts';

// Reads queues from a broker's numbers, and finds who should consume each.

export interface Queue {
  /** None where the broker counts all its queues together. */
  name?: string;
  /** Kafka's consumer group, which has a backlog of its own in each topic. */
  group?: string;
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
    if (!numbers || !waiting) return [];
    const group = waiting.labels.consumergroup;
    const members = () =>
      numbers.series.find(({ name, labels }) => group && labels.consumergroup === group && IS_CONSUMERS.test(name));
    const [[consumers = members()], [delivered]] = [all(IS_CONSUMERS), all(IS_DELIVERED)];
    return (consumers ?? delivered)
      ? [{ name: nameOf(waiting), group, source: numbers.source, waiting, consumers, delivered }]
      : [];
  });
}

/** The same queue, in a later reading. */
export const queueAgain = (queue: Queue, numbers: Numbers | undefined): Queue | undefined =>
  queuesIn(numbers).find(({ waiting }) => keyOf(waiting) === keyOf(queue.waiting));
