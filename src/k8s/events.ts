import { compareText } from '../engine/collections.ts';
import { Event } from './kinds/cluster.ts';
import type { KubeObject } from './kinds/kind.ts';
import type { Evidence } from '../engine/report.ts';
import { ageOf, formatDuration } from '../text/time.ts';
import type { View } from '../engine/view.ts';
import { clip } from '../text/words.ts';

export function lastSeen(event: Event): string | undefined {
  return event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp;
}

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
  return { source: 'event', text: `${event.reason ?? 'Event'}: ${clip(event.message ?? '', 500)}${when}` };
}
