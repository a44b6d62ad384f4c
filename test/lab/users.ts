import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { kinds } from '../../src/k8s/kinds/index.ts';
import { rolesIn } from '../support/roles.ts';
import { uniqueName, type Cluster } from './cluster.ts';
import { words, type Args } from './doctor.ts';
import { object } from './manifests.ts';
import { eventually } from './process.ts';
import type { Stage } from './stage.ts';

const RBAC = 'rbac.authorization.k8s.io';
const [read, connect, [exec, deep]] = [rolesIn('read'), rolesIn('connect'), rolesIn('deep')];

/** The roles in rbac/ that these arguments call for, and no others. */
export function rolesFor(args: Args) {
  const given = words(args).join(' ');
  const level = /--probe[ =](\w+)/.exec(given)?.[1] ?? 'connect';
  const inPods = level === 'deep' ? [exec, deep] : given.includes('--from') ? [exec] : [];
  return [...read, ...rolesIn('custom'), ...(level === 'off' ? [] : [...connect, ...rolesIn('kubelets')]), ...inPods];
}

/** No role can foresee the CRDs that other scenarios have left in the cluster. */
export function isAboutOtherKinds(needs = '') {
  const resource = needs.split(' ').at(-1);
  return needs.startsWith('list on ') && resource.includes('.') && !kinds.some((kind) => kind.resource === resource);
}

/** A copy of the administrator's kubeconfig, with the same context, for a token. Gives its path. */
export function kubeconfigWith(cluster: Cluster, token: string, clusterFields = {}) {
  const config = parse(readFileSync(cluster.kubeconfig, 'utf8'));
  config.users[0].user = { token };
  Object.assign(config.clusters[0].cluster, clusterFields);
  const path = `${cluster.directory}/${uniqueName('kubeconfig')}`;
  writeFileSync(path, stringify(config), { mode: 0o600 });
  return path;
}

/** The API server learns of roles and bindings from watches, a moment after they are written. */
export function awaitRight({ api }: Cluster, user: string, namespace: string, { apiGroups, resources, verbs }) {
  const [resource, subresource] = resources[0].split('/');
  const resourceAttributes = { namespace, group: apiGroups[0], resource, subresource, verb: verbs[0] };
  const review = { spec: { user, resourceAttributes } };
  const isAllowed = async () =>
    (await api.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', review)).status.allowed;
  return eventually(isAllowed, { every: 0.05, what: `${user} to get its rights` });
}

/**
 * A service account that has these roles, and further `rules`, in the whole cluster; or, as a `tenant`, in the stage's
 * namespace alone. It lives in "default", so that it changes nothing that is diagnosed, and goes with the stage.
 */
export async function userWith(stage: Stage, roles, { tenant = false, rules = [] } = {}) {
  const { cluster, namespace } = stage;
  const name = uniqueName('doctor');
  const all = [...roles.flatMap((role) => role.rules), ...rules];
  const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name };
  const subjects = [{ kind: 'ServiceAccount', namespace: 'default', name }];
  const account = `/api/v1/namespaces/default/serviceaccounts/${name}`;
  const binding = object(`${RBAC}/v1`, tenant ? 'RoleBinding' : 'ClusterRoleBinding', name, { roleRef, subjects });
  await stage.apply(
    object('v1', 'ServiceAccount', name, { metadata: { namespace: 'default' } }),
    object(`${RBAC}/v1`, 'ClusterRole', name, { rules: all }),
    binding,
  );
  const username = `system:serviceaccount:default:${name}`;
  const [{ status }] = await Promise.all([
    cluster.api.request('POST', `${account}/token`, { spec: {} }),
    awaitRight(cluster, username, namespace, all[0]),
  ]);
  const kubeconfig = kubeconfigWith(cluster, status.token);
  stage.defer(() => rmSync(kubeconfig));
  return { username, token: status.token, kubeconfig };
}
