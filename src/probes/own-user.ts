import { fieldValue, isRecord } from '../engine/index.ts';
import { oncePerRun } from './once.ts';
import type { ProbeContext } from './runner.ts';

const NOBODY = 65534;
/** OpenShift admits pods here as they are, and gives them no user. */
const EXEMPT = ['default', 'kube-system', 'kube-public', 'openshift', 'openshift-infra', 'openshift-node'];

const once = oncePerRun<boolean>();

async function assignsUsers({ client, signal }: ProbeContext, namespace: string): Promise<boolean> {
  if (EXEMPT.includes(namespace)) return false;
  const read = (path: string) => client.get(path, { signal }).catch(() => undefined);
  const found = await read(`/api/v1/namespaces/${encodeURIComponent(namespace)}`);
  // Any user may ask which APIs are served.
  if (!found) return (await read('/apis/security.openshift.io')) !== undefined;
  const valueIn = (map: string, key: string) => {
    const values = fieldValue(found, `metadata.${map}`);
    return isRecord(values) ? values[key] : undefined;
  };
  return !!valueIn('annotations', 'openshift.io/sa.scc.uid-range') && !valueIn('labels', 'openshift.io/run-level');
}

/** The id that our pod asks for. None on OpenShift, which refuses any outside the namespace's range and picks one itself. */
export async function ownUserId(context: ProbeContext, namespace: string): Promise<number | undefined> {
  return (await once(context, namespace, () => assignsUsers(context, namespace))) ? undefined : NOBODY;
}
