import { describeRef, only, type Hop, type View } from '../../../engine/index.ts';
import { driftFrom, isByHand } from '../../../facts/helm/drift.ts';
import type { Release } from '../../../k8s/helm/releases.ts';
import { count, listOf } from '../../../text/index.ts';

/** Only a deployed revision says how things should be, and it is compared only where it was named. */
function comparedRelease(name: string | undefined, releases: readonly Release[]): Release | undefined {
  const release = name === undefined ? undefined : only(releases);
  return release?.latest.status === 'deployed' ? release : undefined;
}

export function namedDrift(view: View, name: string | undefined, releases: readonly Release[]) {
  const release = comparedRelease(name, releases);
  const drift = release && driftFrom(view, release);
  if (!drift) return undefined;
  const edited = drift.drifted
    .map(({ object, fields }) => ({ object, fields: fields.filter(isByHand) }))
    .filter(({ fields }) => fields.length > 0);
  return { ...drift, release, edited };
}

export function driftHops(view: View, name: string | undefined, releases: readonly Release[]): Hop[] {
  if (!comparedRelease(name, releases)) return [];
  const label = 'Drift';
  const drift = namedDrift(view, name, releases);
  if (!drift) return [{ label, status: 'untested', text: 'not tested: the live objects could not be compared' }];
  const { compared, unread, missing, edited, drifted } = drift;
  const differing = missing.length + edited.length;
  const ofControllers = drifted.flatMap(({ object, fields }) =>
    fields.filter((field) => !isByHand(field)).map(({ path, by = '' }) => `${by} sets ${path} of ${object.name}`),
  );
  const text = [
    `${differing || 'none'} of ${count(compared, 'object')} changed by hand`,
    ...(ofControllers.length > 0 ? [listOf(ofControllers, 2)] : []),
    ...(unread.length > 0 ? [`not compared: ${listOf(unread.map(describeRef))}`] : []),
  ].join('; ');
  return [{ label, status: differing > 0 ? 'warning' : unread.length > 0 ? 'untested' : 'ok', text }];
}
