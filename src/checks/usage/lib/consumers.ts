import { hasLabels, only, View } from '../../../engine/index.ts';
import { addressesGivenTo, ownSettings, serviceAt } from '../../../facts/calls/addresses.ts';
import { selects } from '../../../facts/calls/callee.ts';
import { sleeperOf } from '../../../facts/sleepers.ts';
import { CronJob, Pod, type PodTemplate } from '../../../k8s/kinds/index.ts';
import { servicesSelecting } from '../../../k8s/network/backends.ts';
import { allContainers } from '../../../k8s/pods.ts';
import { type Controller, controllersIn, desiredPods } from '../../../k8s/workload.ts';
import { holdsWord } from '../../../text/index.ts';
import type { Queue } from './queues.ts';

// Who should consume a queue, going by the settings of the workloads beside its broker.

export interface Consumers {
  /** All that it may be. */
  candidates: Controller[];
  /** The one that it is. */
  consumer?: Controller;
  /** The setting that shows it; none where it is only the one client that is stopped. */
  word?: string;
  /** What starts a consumer when it sees fit. */
  sleeper?: string;
}

const templateOf = (each: Controller | CronJob): PodTemplate =>
  (each.kind === 'CronJob' ? each.spec?.jobTemplate.spec?.template : each.spec?.template) ?? {};

/** A script is code, and no setting. */
function isGiven(each: Controller | CronJob, word: string): boolean {
  const settings = allContainers(templateOf(each))
    .flatMap(ownSettings)
    .filter(({ value }) => !value.includes('\n'));
  return [each.metadata.name, ...settings.map(({ value }) => value)].some((value) => holdsWord(value, word));
}

/** The broker's address may be in a Secret, so a telling name counts too. */
function mayBeClient(view: View, each: Controller | CronJob, broker: Pod): boolean {
  const [{ namespace, name }, template] = [each.metadata, templateOf(each)];
  const addresses = view
    .each(allContainers(template), (container) => addressesGivenTo(view, namespace, template, container))
    .flat();
  return (
    /worker|consumer/.test(name) ||
    addresses.some(({ host }) => selects(serviceAt(view, namespace, template, host), broker))
  );
}

export function consumersOfQueue(view: View, broker: Pod, { name, group }: Queue): Consumers {
  const { namespace, labels } = broker.metadata;
  const beside = [
    ...controllersIn(view, namespace).filter(({ kind }) => kind !== 'Job'),
    ...view.held(CronJob, { namespace }),
  ].filter((each) => !hasLabels(labels, templateOf(each).metadata?.labels));
  const word = [group, name].find((each) => each && beside.some((other) => isGiven(other, each)));
  const clients = view
    .each(beside, (each) => ((word ? isGiven(each, word) : mayBeClient(view, each, broker)) ? each : []))
    .flat();
  const workloads = clients.filter((each) => each.kind !== 'CronJob');
  // What serves a Service is more likely to publish than to consume.
  const candidates = workloads.filter(
    (each) =>
      desiredPods(each) === 0 || servicesSelecting(view, namespace, templateOf(each).metadata?.labels).length === 0,
  );
  const stopped = only(candidates.filter((each) => desiredPods(each) === 0));
  const isScheduled = workloads.length < clients.length && (word !== undefined || candidates.length === 0);
  return {
    candidates,
    consumer: stopped ?? (word ? only(word === group ? workloads : candidates) : undefined),
    word,
    sleeper: stopped ? sleeperOf(view, stopped) : isScheduled ? 'A CronJob' : undefined,
  };
}
