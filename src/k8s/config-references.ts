import type { Container, PodTemplate } from './kinds/index.ts';
import { allContainers } from './pods.ts';

type Path = (string | number)[];

/** A ConfigMap or a Secret, or one key of it, without which a pod does not start. */
export interface ConfigReference {
  kind: 'ConfigMap' | 'Secret';
  name: string;
  key?: string;
  /** None for a volume, which holds up every container. */
  container?: string;
  /** "variable PASSWORD of container web", "volume certs" */
  user: string;
  /** Where the pod's spec has the name, and the key. */
  namePath: Path;
  keyPath?: Path;
}

const SOURCES = [
  ['ConfigMap', 'configMap'],
  ['Secret', 'secret'],
] as const;

function ofContainer({ name: container, env = [], envFrom = [] }: Container, at: Path): ConfigReference[] {
  return SOURCES.flatMap(([kind, field]) => [
    ...env.flatMap(({ name: variable, valueFrom }, index) => {
      const { name, key, optional } = valueFrom?.[`${field}KeyRef`] ?? {};
      const path = [...at, 'env', index, 'valueFrom', `${field}KeyRef`];
      const user = `variable ${variable} of container ${container}`;
      if (!name || optional) return [];
      return [{ kind, name, key, container, user, namePath: [...path, 'name'], keyPath: [...path, 'key'] }];
    }),
    ...envFrom.flatMap((source, index) => {
      const { name, optional } = source[`${field}Ref`] ?? {};
      const namePath = [...at, 'envFrom', index, `${field}Ref`, 'name'];
      return name && !optional ? [{ kind, name, container, user: `envFrom of container ${container}`, namePath }] : [];
    }),
  ]);
}

interface Projection {
  name?: string;
  secretName?: string;
  optional?: boolean;
  items?: { key: string }[];
}

function ofProjection(kind: ConfigReference['kind'], source: Projection | undefined, at: Path, volume: string) {
  const name = source?.secretName ?? source?.name;
  if (!source || !name || source.optional) return [];
  const whole = { kind, name, user: `volume ${volume}`, namePath: [...at, source.secretName ? 'secretName' : 'name'] };
  const items = (source.items ?? []).map(({ key }, index) => ({ key, keyPath: [...at, 'items', index, 'key'] }));
  return items.length > 0 ? items.map((item) => ({ ...whole, ...item })) : [whole];
}

/** Optional references are left out, and so are volumes that no container mounts: the kubelet ignores those. */
export function configReferences(template: PodTemplate): ConfigReference[] {
  const { containers = [], initContainers = [], volumes = [] } = template.spec ?? {};
  const mounted = new Set(allContainers(template).flatMap(({ volumeMounts = [] }) => volumeMounts.map((m) => m.name)));
  return [
    ...initContainers.flatMap((container, index) => ofContainer(container, ['initContainers', index])),
    ...containers.flatMap((container, index) => ofContainer(container, ['containers', index])),
    ...volumes.flatMap((volume, index) => {
      if (!mounted.has(volume.name)) return [];
      return SOURCES.flatMap(([kind, field]) => [
        ...ofProjection(kind, volume[field], ['volumes', index, field], volume.name),
        ...(volume.projected?.sources ?? []).flatMap((source, at) =>
          ofProjection(kind, source[field], ['volumes', index, 'projected', 'sources', at, field], volume.name),
        ),
      ]);
    }),
  ];
}
