import { ref, type Command, type Fix } from '../../engine/index.ts';
import { byHand, kubectl } from '../../fixes/index.ts';
import { APIService, ServiceAccount } from '../../k8s/kinds/index.ts';
import { listOf } from '../../text/index.ts';
import { SWEEP } from '../advice.ts';
import type { Advice, Names } from '../diagnosis.ts';
import type { KnownFailure, Seen } from '../known-failure.ts';
import { named, re } from '../rule.ts';
import { untilConnected } from './success.ts';

const USER = String.raw`User "(?<user>\w[\w:@./+-]{0,252})"`;
const SCOPE = String.raw`(?: in (?:the namespace|project) "${named('namespace')}")?`;
const READING = ['get', 'list', 'watch'];

function resourceOf({ resource = '', group }: Names): string {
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

function grant(account: string, home: string, denied: Names): Command[] {
  const { verb = '', namespace } = denied;
  const verbs = verb === 'list' || verb === 'watch' ? READING : [verb];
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

export const accessFailures: KnownFailure[] = [
  {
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
  },
  {
    id: 'log-unauthorized',
    title: 'The API server does not accept the credentials',
    explanation:
      'The token or client certificate has expired, belongs to a deleted service account, or is for another cluster. No role can mend that.',
    signs: [
      ['must be logged in to the server'],
      ['asked for the client to provide credentials'],
      [': unauthorized', re`failed to (?:list|watch) \*?v\d.{1,120}: Unauthorized`],
    ],
    repeats: true,
    advise: () => ({
      summary: "The API server does not accept the program's credentials",
      fixes: [byHand('Renew the credentials', 'A pod gets a new token when it is replaced.')],
    }),
  },
  {
    id: 'log-token-not-mounted',
    title: 'A pod has no service account token',
    explanation:
      'The program calls the API, but automountServiceAccountToken is false on its pod or its service account.',
    signs: [
      [
        'serviceaccount/token',
        re`serviceaccount/token: no such file|(?:ENOENT|no such file).{0,80}serviceaccount/token`,
      ],
    ],
    repeats: true,
    advise: () => ({
      summary: 'The program needs a service account token, and none is mounted',
      fixes: [byHand("Set automountServiceAccountToken to true in the pod's template")],
    }),
  },
  {
    id: 'log-login-refused',
    title: 'A database refuses the login',
    explanation:
      'The server is reached, and rejects the user or the password. A database keeps the password that its volume was first set up with, whatever the Secret says later.',
    signs: [
      ['password authentication failed', re`for user "${named('user')}`],
      ['access denied for user', re`for user '${named('user')}`],
      ['WRONGPASS'],
      ['NOAUTH authentication required'],
      ['ACCESS_REFUSED', re`login was refused`],
    ],
    repeats: true,
    ...untilConnected,
    advise: ({ user }) => ({
      summary: `The server refuses the login${user ? ` of user ${user}` : ''}`,
      fixes: [byHand("Make the pod's Secret hold the password that the server has, then restart the pod")],
    }),
  },
  {
    id: 'log-api-missing',
    title: 'The cluster does not serve a kind',
    explanation:
      'Its CustomResourceDefinition is not installed, or this version of Kubernetes has removed that API version.',
    signs: [
      ['no matches for kind', re`no matches for kind "${named('kind')}" in version "(?<version>[\w./-]{1,280})"`],
    ],
    recovery: [['STATUS: deployed'], ['starting workers']],
    advise: ({ kind = '', version = '' }) => ({
      summary: `The cluster does not serve ${kind} in ${version}`,
      fixes: [
        byHand(
          /^(?:[a-z]+|[\w.]+\.k8s\.io)\/v\d+beta/.test(version)
            ? 'Move to a release that uses an API version which this cluster serves'
            : `Install the CustomResourceDefinition for ${kind} first`,
        ),
      ],
      confirm: ['kubectl', 'api-resources', `--api-group=${version.includes('/') ? version.replace(/\/.*/, '') : ''}`],
    }),
  },
  {
    id: 'log-api-unavailable',
    title: 'An aggregated API does not answer',
    explanation:
      'An APIService points at a server that is down. Discovery then fails in part, which stops Helm, some controllers and the removal of namespaces.',
    signs: [
      [
        'complete list of server APIs',
        re`server APIs: ${named('group')}/(?<version>v\w{1,20}): (?:the server is currently|stale)`,
      ],
      ['get resource list for', re`list for ${named('group')}/(?<version>v\w{1,20}): the server is currently`],
    ],
    repeats: true,
    advise: ({ group = '', version = '' }) => ({
      summary: `The API ${group}/${version} is registered, but does not answer`,
      object: ref(APIService, undefined, `${version}.${group}`),
      fixes: [byHand('Bring up its server, or delete the APIService if that was uninstalled')],
      confirm: SWEEP,
    }),
  },
];
