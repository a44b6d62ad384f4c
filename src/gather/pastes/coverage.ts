import { groupBy, hasLabels, type Labels, type Read } from '../../engine/index.ts';
import { EndpointSlice, kindNamed, PersistentVolumeClaim, Pod, Service } from '../../k8s/kinds/index.ts';
import type { Block } from './blocks.ts';
import type { Draft } from './draft.ts';
import type { Shown } from './drafts.ts';

const SERVICE_NAME = 'kubernetes.io/service-name';

/** `kubectl describe pods` shows them all, provided that the paste has the end of the last one. */
function wholeLists(blocks: readonly Block[], drafts: readonly Draft[]): Read[] {
  const described = groupBy(
    blocks.filter(({ form, command }) => form === 'description' && command?.isWhole),
    ({ command }) => command,
  );
  return [...described].flatMap(([command, own]) => {
    const namespace = command?.namespace;
    if (!namespace || !own.every(({ lines }) => lines.some(({ text }) => /^\s*Events:/.test(text)))) return [];
    const kinds = (command.words[1] ?? '').split(',').flatMap((type) => kindNamed(type) ?? []);
    return kinds
      .filter((kind) => kind === Pod || kind === Service)
      .filter(({ kind }) => drafts.every((draft) => draft.kind !== kind || !draft.row))
      .map(({ id }) => ({ kind: id, query: { namespace } }));
  });
}

/** A Service's pods are all there where each of its endpoints is, or where it has none and a pod comes close. */
function podsOfService({ spec, endpoints, metadata: { namespace } }: Draft, pods: readonly Draft[]): Read[] {
  const labels = spec?.selector as Labels | undefined;
  if (!labels || !endpoints) return [];
  const isClose = ({ metadata }: Draft) => Object.keys(labels).some((key) => key in (metadata.labels ?? {}));
  const isHeld = (address: string) =>
    pods.some(({ metadata, status }) => status?.podIP === address && hasLabels(metadata.labels, labels));
  const areHeld = endpoints.length > 0 ? endpoints.every(isHeld) : pods.some(isClose);
  return areHeld ? [{ kind: Pod.id, query: { namespace, labels } }] : [];
}

/** The scheduler says which claim it did not find. */
function missingClaim({ draft, events }: Shown): Read[] {
  const name = /persistentvolumeclaim "([a-z\d.-]+)" not found/.exec(events.at(-1)?.message ?? '')?.[1];
  return draft && name
    ? [{ kind: PersistentVolumeClaim.id, query: { namespace: draft.metadata.namespace, name } }]
    : [];
}

/** The queries that a paste answers in full. All else is unknown. */
export function coveredBy(blocks: readonly Block[], shown: readonly Shown[]): Read[] {
  const drafts = shown.flatMap(({ draft }) => draft ?? []);
  const pods = groupBy(
    drafts.filter(({ kind, row }) => kind === Pod.kind && !row),
    ({ metadata }) => metadata.namespace,
  );
  return [
    ...wholeLists(blocks, drafts),
    ...shown.flatMap(missingClaim),
    ...drafts.flatMap((draft) => {
      const { name, namespace } = draft.metadata;
      const slices = { kind: EndpointSlice.id, query: { namespace, labels: { [SERVICE_NAME]: name } } };
      return [
        ...podsOfService(draft, pods.get(namespace) ?? []),
        ...(draft.endpoints?.length === 0 ? [slices] : []),
        ...(draft.lacks ?? []).map((missing) => ({ kind: Service.id, query: { namespace, name: missing } })),
      ];
    }),
  ];
}
