import { groupBy, groupOf, memoized, OWN_API_VERSION } from '../../engine/index.ts';
import type { Kind, Ref, TypeMeta, View } from '../../engine/index.ts';
import { typeKey } from '../../k8s/custom/details.ts';
import { knownKind, servedKind, type CustomObject, type ServedKind } from '../../k8s/kinds/index.ts';
import { discovery, kindsInUse } from '../../k8s/probes/discovery.ts';
import { isNeverSwept, operatorOf } from '../../vendors/operators/index.ts';

export type CustomKind = Kind<CustomObject>;

const judgedKinds = new WeakMap<Kind, boolean>();

/** Whether its objects are judged by convention. Kinds such as Gateway have checks of their own. */
export function isJudged(kind: Kind): boolean {
  if (!judgedKinds.has(kind)) judgedKinds.set(kind, kind.fields.includes('signals'));
  return judgedKinds.get(kind) === true;
}

const discovered = memoized((view) => {
  const { kinds = [], down = [] } = view.observe(discovery, {}, { suspect: true }) ?? {};
  return { down, byType: new Map(kinds.map((served) => [typeKey(served), { served, kind: servedKind(served) }])) };
});

/** What discovery, or the input, says of a type. */
export const servedAs = (view: View, type: TypeMeta): ServedKind | undefined =>
  discovered(view, undefined).byType.get(typeKey(type))?.served;

/** The Kind of any type. Undefined where neither we, nor discovery or the input, know it. */
export function kindOf(view: View, type: TypeMeta): Kind | undefined {
  if (type.apiVersion === OWN_API_VERSION) return undefined;
  return discovered(view, undefined).byType.get(typeKey(type))?.kind ?? knownKind(type);
}

/** Asks discovery only about a type that may be custom. */
export function customKindOf(view: View, type: TypeMeta): CustomKind | undefined {
  const byType = view.memo(customKindOf) as Map<string, CustomKind | undefined>;
  const key = typeKey(type);
  if (!byType.has(key)) {
    const kind = knownKind(type) ?? kindOf(view, type);
    byType.set(key, kind && isJudged(kind) ? kind : undefined);
  }
  return byType.get(key);
}

export function customObjectAt(view: View, target: Ref): CustomObject | undefined {
  const kind = customKindOf(view, target);
  return kind && view.get(kind, target.namespace, target.name);
}

/** "cert-manager.io" of "acme.cert-manager.io/v1": what the API groups of one project share. */
export function projectOf(apiVersion: string): string {
  const labels = groupOf(apiVersion).split('.');
  return labels.slice(/k8s$/.test(labels.at(-2) ?? '') ? -3 : -2).join('.');
}

export const servedKinds = memoized((view): Kind[] =>
  [...discovered(view, undefined).byType.values()].map(({ kind }) => kind),
);

/** The kinds whose objects may say how they are. */
const telling = memoized((view) =>
  [...discovered(view, undefined).byType.values()].filter(({ served, kind }) => {
    if (!isJudged(kind)) return false;
    return view.origin !== 'cluster' || !(served.isComputed || isNeverSwept(served));
  }),
);

/** A CRD may keep a status without the subresource, but most such kinds are only settings or reports, and can be large. */
const needsLook = ({ served }: { served: ServedKind }) => served.hasStatus === false && !operatorOf(served);

const tellingByProject = memoized((view) =>
  groupBy(telling(view, undefined), ({ kind }) => projectOf(kind.apiVersion)),
);

/** The kinds of a type's own project that report a status. */
export function kindsAlongside(view: View, { apiVersion }: TypeMeta): CustomKind[] {
  const all = tellingByProject(view, undefined).get(projectOf(apiVersion)) ?? [];
  return all.filter((each) => !needsLook(each)).map(({ kind }) => kind);
}

/** The kinds that report a status, and whose name passes a test. */
export function kindsNamed(view: View, test: (kind: Kind) => boolean): CustomKind[] {
  return telling(view, undefined).flatMap((each) => (!needsLook(each) && test(each.kind) ? each.kind : []));
}

/** The kinds that a sweep lists. A namespace's sweep has none outside namespaces: it reaches those by references. */
export const sweptKinds = memoized((view): CustomKind[] => {
  const { namespace } = view.scope;
  for (const apiVersion of discovered(view, undefined).down) {
    if (!/\bmetrics\./.test(apiVersion))
      view.skip({ code: 'failed', what: `Kinds of ${apiVersion}`, reason: 'its API does not answer' });
  }
  const all = telling(view, undefined).filter(({ kind }) => kind.namespaced || namespace === undefined);
  const unsure = all.filter(needsLook);
  const kinds = unsure.map(({ served: { apiVersion, plural } }) => ({ apiVersion, plural }));
  const looked = kinds.length > 0 ? view.observe(kindsInUse, { namespace, kinds }, { suspect: true }) : undefined;
  const mute = new Set(looked ? looked.withoutStatus.map((at) => unsure[at]) : unsure);
  return all.filter((each) => !mute.has(each)).map(({ kind }) => kind);
});
