import { Agenda, isKind, ref, unique, View } from '../engine/index.ts';
import type { Catalog, Outcome, Question, Snapshot } from '../engine/index.ts';
import { gather, type Source } from '../gather/gather.ts';
import { Namespace } from '../k8s/kinds/index.ts';
import { isNear, listOf } from '../text/index.ts';

function namespaceNeeded({ about, scope }: Question, { kinds }: Catalog): string | undefined {
  if (!('target' in about)) return scope.namespace;
  const isOutside = kinds.some((kind) => !kind.namespaced && isKind(about.target, kind));
  return isOutside || about.needsNoNamespace ? undefined : scope.namespace;
}

function nearNames(name: string, names: readonly string[]): string | undefined {
  const near = unique(names).filter((other) => isNear(name, other) || other.includes(name) || name.includes(other));
  return near.length > 0 ? listOf(near.slice(0, 3), 3, 'or') : undefined;
}

/**
 * Kubernetes answers a list in a namespace that doesn't exist with an empty one, which would read as all well.
 * The namespace is asked for only where nothing was found in it.
 */
export async function checkNamespace(
  outcome: Outcome,
  snapshot: Snapshot,
  source: Source,
  asked: { question: Question; catalog: Catalog },
): Promise<Outcome> {
  const name = namespaceNeeded(asked.question, asked.catalog);
  const stores = [...snapshot.stores.values()];
  if (name === undefined || stores.some((store) => store.select({ namespace: name }).length > 0)) return outcome;

  const view = new View(snapshot, asked.question.scope);
  const agenda = new Agenda(view);
  let checked = outcome;
  agenda.add(`Namespace ${name}`, () => {
    const found = view.optional(() => view.get(Namespace, undefined, name) ?? null);
    if (found === null) {
      const nearest = nearNames(
        name,
        view.held(Namespace).map(({ metadata }) => metadata.name),
      );
      checked = { ...outcome, missing: { target: ref(Namespace, undefined, name), nearest } };
    } else if (!found && !outcome.blind) {
      const gap = view.gaps.at(-1);
      const skipped = [
        ...outcome.report.skipped,
        ...(gap ? [{ ...gap, what: `Whether namespace ${name} exists` }] : []),
      ];
      // A file of other namespaces holds nothing of what was asked about.
      checked = { ...outcome, report: { ...outcome.report, skipped }, blind: snapshot.provenance.namespace !== name };
    }
  });
  await gather(snapshot, source, () => {
    agenda.advance();
    return view.takeWants();
  });
  return checked;
}
