import {
  defineCheck,
  doctor,
  groupBy,
  isKind,
  memoized,
  ownKind,
  ref,
  refKey,
  refOf,
  uniqueBy,
  type Dependency,
  type Fault,
  type Ref,
  type Subject,
  type View,
} from '../../engine/index.ts';
import { warningsThatRepeat } from '../../facts/repeating-warnings.ts';
import { eventEvidence, firstSeen, timesSeen } from '../../k8s/events.ts';
import { kinds, Pod, refTo, type Event } from '../../k8s/kinds/index.ts';
import { hasEnded } from '../../k8s/pods.ts';
import { controllerRefOf, ownerOf } from '../../k8s/workload.ts';
import { causeOf } from '../../signatures/match.ts';
import { ageOf, count, formatDuration } from '../../text/index.ts';

const MOST_OBJECTS = 50;
const WARNINGS = ref(ownKind('Warnings'), undefined, 'events');

/** What an event is about, then what owns that. None where it is gone, or is outside the namespace of a sweep. */
function subjectsOf(
  view: View,
  { involvedObject: { apiVersion, kind = '', name = '', namespace, uid } }: Event,
): Ref[] {
  if (view.scope.namespace !== undefined && namespace !== view.scope.namespace) return [];
  const about = refTo({ apiVersion, kind, name }, namespace);
  const known = kinds.find((each) => isKind(about, each));
  if (!known || known.onDemand) return [about];
  const object = view.optional(() => view.get(known, namespace, name) ?? null);
  // A dump may hold the events of a kind and not its objects. Pods and their like are soon gone.
  if (object === undefined && view.origin === 'dump' && known !== Pod && !known.numerous) return [about];
  if (!object || (uid && kind !== 'Node' && object.metadata.uid && uid !== object.metadata.uid)) return [];
  const pod = known === Pod ? view.get(Pod, namespace, name) : undefined;
  if (pod && hasEnded(pod)) return [];
  const owner = pod ? ownerOf(view, pod) : known.numerous && controllerRefOf(object);
  return uniqueBy([refOf(object), ...(owner ? [owner] : [])], refKey);
}

const repeating = memoized((view) => {
  return view
    .each(warningsThatRepeat(view, undefined), (event) => ({ event, about: subjectsOf(view, event) }))
    .filter(({ about }) => about.length > 0);
});

export const repeatedWarnings: Subject<ReturnType<typeof repeating>> = {
  area: 'Events',
  kinds: [WARNINGS],
  abstract: true,
  all: (view) =>
    !view.scope.selector && view.origin !== 'manifests' && repeating(view, undefined).length > 0 ? [WARNINGS] : [],
  load: (view) => repeating(view, undefined),
  verify: () => doctor(undefined),
};

export const eventRepeating = defineCheck({
  id: 'event-repeating',
  title: 'A Warning event keeps repeating, and no finding explains it',
  explanation:
    'A controller or a kubelet has given the same warning at least five times, for two minutes or more, and still does. No check ' +
    'accounts for it, so it is only a note, with its cause where the error is a known one. It is left out where its object has a finding.',
  subject: repeatedWarnings,
  aspect: 'upkeep',
  run(view, warnings) {
    const alike = groupBy(warnings, ({ event, about }) => `${event.reason ?? ''} ${about.map(refKey).at(-1) ?? ''}`);
    if (alike.size > MOST_OBJECTS) {
      const what = count(alike.size - MOST_OBJECTS, 'more repeating warning');
      view.skip({
        code: 'limit',
        what,
        reason: `a sweep looks at the ${MOST_OBJECTS} most frequent; name a namespace`,
      });
    }
    return [...alike.values()].slice(0, MOST_OBJECTS).flatMap(([{ event, about }]): Fault[] => {
      const object = about.at(-1);
      if (!object) return [];
      const span = formatDuration(ageOf(firstSeen(event), view.now));
      const known = causeOf(event.message ?? '');
      const aspects = ['availability', 'address', 'upkeep'] as const;
      return [
        {
          object,
          key: event.reason,
          severity: 'info',
          confidence: 'confirmed',
          summary: `The warning ${event.reason ?? ''} has come ${count(timesSeen(event), 'time')} in ${span}${known ? `: ${known.cause}` : ''}`,
          evidence: [eventEvidence(view, event)],
          fixes: known ? [known.fix] : [],
          since: firstSeen(event),
          general: true,
          dependsOn: aspects.map((aspect): Dependency => ({ ref: object, aspect })),
        },
      ];
    });
  },
});
