import type { Container, PodTemplate } from './kinds/index.ts';

/** A ConfigMap or a Secret that a container takes settings from. */
export interface ConfigUse {
  kind: 'ConfigMap' | 'Secret';
  name: string;
  /** Variables and subPath mounts keep the values that they started with. The kubelet refreshes other files. */
  as: 'variables' | 'subPath' | 'files';
  /** None where it takes them all. */
  keys?: string[];
  /** The variable that holds its one key. */
  variable?: string;
  prefix?: string;
}

const SOURCES = [
  ['ConfigMap', 'configMap'],
  ['Secret', 'secret'],
] as const;

/** Every pod has these, and they hold no settings. */
const AUTHORITIES = /^(?:kube-root-ca\.crt|openshift-service-ca\.crt|istio-ca-root-cert)$/;

/** Optional references too: they count where the object exists. */
export function configUses({ spec }: PodTemplate, container: Container): ConfigUse[] {
  const { env = [], envFrom = [], volumeMounts = [] } = container;
  const uses = SOURCES.flatMap(([kind, field]): ConfigUse[] => [
    ...env.flatMap(({ name: variable, valueFrom }): ConfigUse[] => {
      const source = valueFrom?.[`${field}KeyRef`];
      return source ? [{ kind, name: source.name ?? '', as: 'variables', keys: [source.key], variable }] : [];
    }),
    ...envFrom.flatMap((from): ConfigUse[] => {
      const source = from[`${field}Ref`];
      return source ? [{ kind, name: source.name ?? '', as: 'variables', prefix: from.prefix }] : [];
    }),
    ...volumeMounts.flatMap(({ name: mounted, subPath }) => {
      const volume = spec?.volumes?.find(({ name }) => name === mounted);
      return [volume, ...(volume?.projected?.sources ?? [])].flatMap((each): ConfigUse[] => {
        const source: { name?: string; secretName?: string; items?: { key: string }[] } | undefined = each?.[field];
        if (!source) return [];
        const keys = source.items?.map(({ key }) => key) ?? (subPath ? [subPath] : undefined);
        return [{ kind, name: source.secretName ?? source.name ?? '', as: subPath ? 'subPath' : 'files', keys }];
      });
    }),
  ]);
  return uses.filter(({ name }) => name && !AUTHORITIES.test(name));
}

/** The variable that a key becomes; none for a file. */
export function variableOf({ as, variable, prefix = '' }: ConfigUse, key: string): string | undefined {
  return as === 'variables' ? (variable ?? prefix + key) : undefined;
}

/** Whether the container gets this key. Its own variables win over those of envFrom. */
export function takesKey({ env = [] }: Container, use: ConfigUse, key: string): boolean {
  if (use.keys) return use.keys.includes(key);
  return !env.some(({ name }) => name === variableOf(use, key));
}
