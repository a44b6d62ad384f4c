import { compareText, type Evidence, type KubeObject, type View } from '../engine/index.ts';
import { abridge, ageOf, formatDuration } from '../text/index.ts';
import { Event } from './kinds/index.ts';

export function lastSeen(event: Event): string | undefined {
  return event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp;
}

export function firstSeen(event: Event): string | undefined {
  return event.firstTimestamp ?? event.eventTime ?? event.lastTimestamp ?? event.metadata.creationTimestamp;
}

export const timesSeen = (event: Event): number => event.series?.count ?? event.count ?? 1;

/** An object's events, newest first, without those of an earlier object of its name. None where they can't be read. */
export function eventsOf(view: View, { kind, metadata }: KubeObject): Event[] {
  // Events about objects outside namespaces are kept in "default".
  const query = { namespace: metadata.namespace ?? 'default', fields: { 'involvedObject.name': metadata.name } };
  const isOurs = ({ involvedObject: about }: Event) =>
    about.kind === kind && (kind === 'Node' || !about.uid || !metadata.uid || about.uid === metadata.uid);
  const age = (event: Event) => ageOf(lastSeen(event), view.now);
  // Times are in whole seconds; names end in a finer clock.
  return view
    .held(Event, query)
    .filter(isOurs)
    .sort((a, b) => age(a) - age(b) || compareText(b.metadata.name, a.metadata.name));
}

export function eventEvidence(view: View, event: Event): Evidence {
  const age = ageOf(lastSeen(event), view.now);
  const when = Number.isFinite(age) ? ` (${formatDuration(age)} ago)` : '';
  return { source: 'event', text: `${event.reason ?? 'Event'}: ${abridge(event.message ?? '', 700)}${when}` };
}

/** What is left of a message without the words that only say that something failed. */
const NO_CAUSE =
  /^(?:\(combined from similar events\)|(?:error|failed) (?:\w+ |to \w+ )?(?:load ?balancer|model|volume)[^:]*?(?::|due to|$)|rpc error: code = \w+ desc =|context (?:deadline exceeded|canceled)|timed out waiting for the condition|<?nil>?|[\s:.])+/i;

/**
 * The failure that stands, of events with the newest first: none after a success. One that names no cause, as the
 * retries of a long call do, does not hide an earlier one that does.
 */
export function standingFailure(
  events: readonly Event[],
  isFailure: (event: Event) => boolean,
  isSuccess: (event: Event) => boolean,
): Event | undefined {
  const success = events.findIndex(isSuccess);
  const failures = (success < 0 ? events : events.slice(0, success)).filter(isFailure);
  return failures.find(({ message = '' }) => message.replace(NO_CAUSE, '') !== '') ?? failures[0];
}
