// Where Argo CD or Flux takes an object from, which is where a lasting change belongs.
import { fieldValue, fromObject, groupOf, isDefined, isKind, memoized, only, ref } from '../../engine/index.ts';
import type { Fault, KubeObject, TypeMeta, View } from '../../engine/index.ts';
import { listAt, textAt } from '../../k8s/custom/details.ts';
import { roleOf } from '../../k8s/custom/references.ts';
import type { CustomObject } from '../../k8s/kinds/index.ts';
import { argoApplicationOf } from '../managers.ts';
import { customKindOf, customObjectAt } from './kinds.ts';

const APPLICATION = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' };
const KUSTOMIZATION = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization' };
const HELM_RELEASE = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease' };

const said = (object: CustomObject | undefined, path: string) => textAt(object?.signals?.details, path);

function place(repository: string | undefined, parts: Record<string, string | undefined>): string | undefined {
  const known = Object.entries(parts).flatMap(([label, value]) => (value ? `${label} ${value}` : []));
  return repository && [repository, ...known].join(', ');
}

const applications = memoized((view) => {
  const kind = customKindOf(view, APPLICATION);
  return kind ? view.held(kind) : [];
});

function fromArgo(view: View, object: KubeObject): string | undefined {
  const tracked = argoApplicationOf(object);
  // One outside Argo CD's own namespace is tracked as NAMESPACE_NAME.
  const isIt = ({ metadata: { namespace = '', name } }: KubeObject) =>
    [name, `${namespace}_${name}`].includes(tracked ?? '');
  const application = isKind(object, APPLICATION)
    ? (object as CustomObject)
    : tracked
      ? only(applications(view, undefined).filter(isIt))
      : undefined;
  const details = application?.signals?.details;
  const places = [fieldValue(details, 'spec.source'), ...listAt(details, 'spec.sources')].map((source) =>
    place(textAt(source, 'repoURL'), {
      path: textAt(source, 'path'),
      chart: textAt(source, 'chart'),
      revision: textAt(source, 'targetRevision') ?? 'HEAD',
    }),
  );
  return places.filter(isDefined).join('; and ') || undefined;
}

function fluxOwner(view: View, object: KubeObject, type: TypeMeta): CustomObject | undefined {
  if (isKind(object, type)) return object;
  const [name, namespace] = ['name', 'namespace'].map(
    (key) => object.metadata.labels?.[`${groupOf(type.apiVersion)}/${key}`],
  );
  return name && namespace ? view.optional(() => customObjectAt(view, ref(type, namespace, name))) : undefined;
}

function fluxSource(view: View, { metadata, signals }: CustomObject): CustomObject | undefined {
  const named = signals?.mentions?.find((mention) => /^(?:source|chart)Ref$/.test(roleOf(mention)));
  const type = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: named?.kind ?? '' };
  return named?.kind
    ? view.optional(() => customObjectAt(view, ref(type, named.namespace ?? metadata.namespace, named.name)))
    : undefined;
}

function fromFlux(view: View, object: KubeObject): string | undefined {
  // A release's values are in the HelmRelease, which a Kustomization most often applies.
  const release = fluxOwner(view, object, HELM_RELEASE);
  const kustomization = fluxOwner(view, release ?? object, KUSTOMIZATION);
  const owner = kustomization ?? release;
  const source = owner && fluxSource(view, owner);
  return place(said(source, 'spec.url'), {
    path: said(owner, 'spec.path'),
    chart: said(owner, 'spec.chart.spec.chart'),
    revision: said(owner, 'status.lastAttemptedRevision') ?? said(source, 'status.artifact.revision'),
  });
}

export function withGitSource(view: View, fault: Fault): Fault {
  const object =
    fault.severity === 'info' || view.origin === 'manifests'
      ? undefined
      : view.find(fault.fixes[0]?.target ?? fault.object);
  const source = object && (fromArgo(view, object) ?? fromFlux(view, object));
  if (!source) return fault;
  return {
    ...fault,
    evidence: [...fault.evidence, fromObject(`the source of ${object.kind} ${object.metadata.name} is ${source}`)],
  };
}
