import { labelValue, matchesSelector, type Labels, type LabelSelector } from '../../engine/index.ts';
import type { Pod, PodSpec } from '../kinds/index.ts';
import { requirementsOf } from './label-index.ts';
import type { NodeSelectorTerm } from './node-index.ts';

type Affinity = NonNullable<PodSpec['affinity']>;
type WrittenTerm = NonNullable<
  NonNullable<Affinity['podAffinity']>['requiredDuringSchedulingIgnoredDuringExecution']
>[number];

/** A required pod affinity or anti-affinity term, with its defaults filled in. */
export interface PodTerm {
  selector: LabelSelector | undefined;
  namespaces: string[];
  namespaceSelector?: LabelSelector;
  topologyKey: string;
}

export type NamespaceLabels = (namespace: string) => Labels | undefined;

/** Narrows a selector by the pod's own labels. A key that it has already was merged by the API server. */
export function withLabelKeys(
  pod: Pod,
  selector: LabelSelector | undefined,
  { matchLabelKeys = [], mismatchLabelKeys = [] }: Pick<WrittenTerm, 'matchLabelKeys' | 'mismatchLabelKeys'>,
): LabelSelector | undefined {
  if (!selector || matchLabelKeys.length + mismatchLabelKeys.length === 0) return selector;
  const written = selector.matchExpressions ?? [];
  const require = (keys: string[], operator: string) =>
    keys.flatMap((key) => {
      const value = labelValue(pod.metadata.labels, key);
      return value === undefined || written.some((each) => each.key === key) ? [] : { key, operator, values: [value] };
    });
  const added = [...require(matchLabelKeys, 'In'), ...require(mismatchLabelKeys, 'NotIn')];
  return { ...selector, matchExpressions: [...written, ...added] };
}

export function writtenTerms(spec: PodSpec | undefined, rule: 'podAffinity' | 'podAntiAffinity'): WrittenTerm[] {
  return spec?.affinity?.[rule]?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
}

export function podTerms(pod: Pod, rule: 'podAffinity' | 'podAntiAffinity'): PodTerm[] {
  return writtenTerms(pod.spec, rule).map((term) => {
    const { namespaces = [], namespaceSelector, topologyKey } = term;
    return {
      selector: withLabelKeys(pod, term.labelSelector, term),
      namespaces: namespaces.length > 0 || namespaceSelector ? namespaces : [pod.metadata.namespace ?? ''],
      namespaceSelector,
      topologyKey,
    };
  });
}

function coversNamespace(term: PodTerm, namespace: string, labelsOf: NamespaceLabels): boolean {
  if (term.namespaces.includes(namespace)) return true;
  const selector = term.namespaceSelector;
  if (!selector) return false;
  return requirementsOf(selector).length === 0 || matchesSelector(labelsOf(namespace), selector);
}

export function matchesTerm({ metadata }: Pod, term: PodTerm, labelsOf: NamespaceLabels): boolean {
  return matchesSelector(metadata.labels, term.selector) && coversNamespace(term, metadata.namespace ?? '', labelsOf);
}

export function nodeTerms(spec: PodSpec | undefined): NodeSelectorTerm[] | undefined {
  return spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
}

/** The one node that a pod is for: by `nodeName`, or as a DaemonSet says it. */
export function pinnedNode(spec: PodSpec | undefined): string | undefined {
  if (spec?.nodeName) return spec.nodeName;
  const [term, ...others] = nodeTerms(spec) ?? [];
  const field = term?.matchFields?.find(({ operator }) => operator === 'In');
  return others.length === 0 ? field?.values?.[0] : undefined;
}
