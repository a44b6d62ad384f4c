import { doctor, isDefined, isSelected, memoized, type Ref, type Subject, type View } from '../../../engine/index.ts';
import { isMigrated, isTroubled, releasesIn, tillerReleasesIn, type Release } from '../../../k8s/helm/releases.ts';
import { tillerNamespaces } from '../../../k8s/helm/tiller.ts';
import { Deployment, HelmRelease } from '../../../k8s/kinds/index.ts';

/** Leaves out what only seems to be in trouble, because Helm 3 has taken it over. */
export function withoutMigrated(view: View, releases: readonly Release[]): Release[] {
  return view
    .each(releases, (release) => (isTroubled(release) && isMigrated(view, release) ? undefined : release))
    .filter(isDefined);
}

const byName = (found: readonly Release[]) => new Map(found.map((release) => [release.ref.name, release]));
const releasesByName = memoized((view, namespace: string | undefined) => byName(releasesIn(view, namespace)));
const tillerReleasesByName = memoized((view, namespace: string | undefined) =>
  byName(tillerReleasesIn(view, namespace)),
);

function releaseAt(view: View, { namespace, name }: Ref): Release | undefined {
  return releasesByName(view, namespace).get(name) ?? tillerReleasesByName(view, namespace).get(name);
}

export const releases: Subject<Release> = {
  area: 'Helm',
  kinds: [HelmRelease],
  all(view) {
    const { namespace } = view.scope;
    const current = releasesIn(view, namespace);
    // Without a tiller, Helm 2's records are history.
    const mayHaveTiller = view.origin === 'dump' && !view.canRead(Deployment, { namespace });
    const homes = mayHaveTiller ? [namespace] : tillerNamespaces(view, namespace);
    const old = view.each(homes, (found) => tillerReleasesIn(view, found)).flat();
    return [...current, ...withoutMigrated(view, old)]
      .filter(({ latest }) => isSelected(view, latest.record))
      .map(({ ref }) => ref);
  },
  load: releaseAt,
  verify: ({ namespace, name }) => doctor(namespace, 'helm', name),
};
