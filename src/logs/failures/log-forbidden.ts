import { ref, type Command, type Fix } from '../../engine/index.ts';
import { byHand, kubectl } from '../../fixes/index.ts';
import { ServiceAccount } from '../../k8s/kinds/index.ts';
import { listOf } from '../../text/index.ts';
import type { Advice, Names } from '../diagnosis.ts';
import type { KnownFailure, Seen } from '../known-failure.ts';
import { named, re } from '../rule.ts';

const USER = String.raw`User "(?<user>\w[\w:@./+-]{0,252})"`;
const SCOPE = String.raw`(?: in (?:the namespace|project) "${named('namespace')}")?`;
const READING = ['get', 'list', 'watch'];

/** An informer that lists also gets and watches. */
export const verbsFor = (verb: string) => (verb === 'list' || verb === 'watch' ? READING : [verb]);

export function resourceOf({ resource = '', group }: Names): string {
  const [plural = '', subresource] = resource.split('/');
  return `${plural}${group ? `.${group}` : ''}${subresource ? `/${subresource}` : ''}`;
}

/** A log can be forged, so no command is printed for rights that lead to more rights. */
function isHarmless({ verb = '', resource = '', group }: Names): boolean {
  return (
    group === 'coordination.k8s.io' ||
    resource === 'events' ||
    (READING.includes(verb) && !/^secrets$|\/(?!status$)/.test(resource))
  );
}

export function grant(account: string, home: string, denied: Names): Command[] {
  const { verb = '', namespace } = denied;
  const verbs = verbsFor(verb);
  const name = `${namespace === home ? '' : `${home}-`}${account}-${verbs.length > 1 ? 'read' : verb}-${resourceOf(denied).replace('/', '-')}`;
  const role = namespace ? 'role' : 'clusterrole';
  const create = kubectl(namespace, 'create');
  return [
    [...create, role, name, `--verb=${verbs.join(',')}`, `--resource=${resourceOf(denied)}`],
    [...create, `${role}binding`, name, `--${role}=${name}`, `--serviceaccount=${home}:${account}`],
  ];
}

function forbidden(names: Names, { variants }: Seen): Advice {
  const { user = '', verb = '', namespace } = names;
  const [, home, account] = /^system:serviceaccount:([a-z\d][a-z\d-]*):([a-z\d][a-z\d.-]*)$/.exec(user) ?? [];
  const rights = variants.map(
    (one) => `${one.verb ?? ''} ${resourceOf(one)} ${one.namespace ? `in ${one.namespace}` : 'cluster-wide'}`,
  );
  const fix: Fix = byHand('Grant those rights with a role and a binding, if it should have them');
  if (home && account && variants.every(isHarmless)) {
    const commands = variants.flatMap((denied) => grant(account, home, denied));
    fix.commands = [...new Map(commands.map((command) => [command.join(' '), command])).values()];
  }
  if (account === 'default')
    fix.steps = ['All pods that name no service account share "default". This one may lack its serviceAccountName.'];
  const [resource = '', subresource] = resourceOf(names).split('/');
  const scope = [...(subresource ? [`--subresource=${subresource}`] : []), ...(namespace ? ['-n', namespace] : ['-A'])];
  return {
    summary: `${home && account ? `Service account ${home}/${account}` : `User ${user}`} may not ${listOf([...new Set(rights)], 4)}`,
    object: account ? ref(ServiceAccount, home, account) : undefined,
    fixes: [fix],
    confirm: ['kubectl', 'auth', 'can-i', verb, resource, ...scope, `--as=${user}`],
  };
}

export const forbiddenLogged: KnownFailure = {
  id: 'log-forbidden',
  title: 'RBAC forbids a request',
  explanation:
    'The API server knows the caller, but no role grants it that verb on that resource. Grant just that, or run the pod under the service account that has it. Denials that end once caches have synced are no fault.',
  signs: [
    [
      'cannot ',
      re`${USER} cannot (?<verb>[a-z]{1,20}) resource "(?<resource>[a-z][a-z\d/-]{0,80})" in API group "(?<group>[a-z\d.-]{0,253})"${SCOPE}`,
    ],
    [
      'cannot ',
      re`${USER} cannot (?<verb>[a-z]{1,20}) (?!path|resource )(?<resource>[a-z][a-z\d/-]{0,80})(?:\.${named('group')})?${SCOPE}`,
    ],
  ],
  identity: ['user'],
  recovery: [['caches are synced'], ['caches populated'], ['successfully acquired lease']],
  advise: forbidden,
};
