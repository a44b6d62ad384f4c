import type { V1ObjectMeta } from '@kubernetes/client-node';
import { fieldValue } from '../../engine/index.ts';
import type { Wire } from '../../k8s/kinds/index.ts';
import { leftovers, type Leftover } from '../../k8s/probes/cluster.ts';
import { METADATA_LIST } from '../../kube/api.ts';
import { defineRunner, NotTested, type ProbeContext } from '../runner.ts';

// Metadata alone, since what is left may be a Secret.
const MOST = '20';

function listAt(value: unknown, path: string): unknown[] {
  const found = fieldValue(value, path);
  return Array.isArray(found) ? found : [];
}

/** Where a resource is served, and its kind. A group's preferred version need not have all its resources. */
async function discover(plural: string, group: string, { client, signal }: ProbeContext) {
  const versions = group ? listAt(await client.get(`/apis/${group}`, { signal }), 'versions') : [];
  const roots = group
    ? versions.map((each) => `/apis/${group}/${encodeURIComponent(String(fieldValue(each, 'version')))}`)
    : ['/api/v1'];
  for (const root of roots) {
    const served = listAt(await client.get(root, { signal }), 'resources').find(
      (each) => fieldValue(each, 'name') === plural,
    );
    if (served) return { root, kind: String(fieldValue(served, 'kind')) };
  }
  throw new NotTested(`this cluster no longer serves ${plural}`);
}

function reduce(kind: string, item: unknown): Leftover {
  const {
    name = '',
    finalizers = [],
    managedFields = [],
    deletionTimestamp,
  } = (fieldValue(item, 'metadata') ?? {}) as Wire<V1ObjectMeta>;
  const managers = managedFields
    .filter(({ fieldsV1 }) => fieldValue(fieldsV1, 'f:metadata.f:finalizers'))
    .flatMap(({ manager }) => manager ?? []);
  return { kind, name, finalizers, managers, deletionTimestamp };
}

export const leftoversRunner = defineRunner({
  probe: leftovers,
  needs: 'list on the resources that remain',
  async run({ namespace, resource }, context) {
    const [, plural, group = ''] = /^([a-z\d-]+)(?:\.([a-z\d][a-z\d.-]*))?$/.exec(resource) ?? [];
    if (!plural) throw new NotTested('the namespace names something that is no resource');
    const { root, kind } = await discover(plural, group, context);
    const path = `${root}/namespaces/${encodeURIComponent(namespace)}/${plural}`;
    const page = await context.client.get(path, {
      query: { limit: MOST },
      accept: METADATA_LIST,
      signal: context.signal,
    });
    return {
      objects: listAt(page, 'items').map((item) => ({
        apiVersion: root.replace(/^\/apis?\//, ''),
        ...reduce(kind, item),
      })),
    };
  },
});
