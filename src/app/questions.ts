import { customResources } from '../checks/custom/lib/subject.ts';
import { type HelmQuestion, helmRef } from '../checks/helm/lib/overview.ts';
import { ingressArea } from '../checks/ingress/index.ts';
import { visitRef } from '../checks/ingress/lib/url/subject.ts';
import { preflightRef, type Requirements } from '../checks/preflight/lib/requirements.ts';
import { statefulSetNames } from '../checks/service/service-governing-missing.ts';
import { workloadArea } from '../checks/workload/index.ts';
import {
  type Catalog,
  doctor,
  isKind,
  isSelected,
  type Kind,
  type Named,
  pluralName,
  refOf,
  type Sweep,
  typeAndName,
  type View,
} from '../engine/index.ts';
import { callers } from '../facts/calls/subject.ts';
import { isJudged } from '../facts/custom/kinds.ts';
import { connectionRef } from '../facts/network/connection.ts';
import { services } from '../facts/subjects/services.ts';
import { Gateway, HTTPRoute, Ingress, Pod, Service } from '../k8s/kinds/index.ts';
import { hostPort, parseHostPort } from '../k8s/network/addresses.ts';
import { webRequestOf } from '../k8s/routing/match.ts';
import { controllerKinds } from '../k8s/workload.ts';
import { UserError } from '../text/index.ts';
import { parseObject, typeNamed } from './names.ts';
import type { About, Request } from './request.ts';

function aboutCustom(catalog: Catalog, kind: Kind, given: string, namespace: string): Named | Sweep {
  if (given.includes('/')) {
    const target = parseObject(catalog, given, kind, namespace);
    return { target, verify: doctor(target.namespace, typeAndName(target)) };
  }
  if (kind.onDemand)
    throw new UserError(`${pluralName(kind)} are too large to read all at once`, 'Name one: TYPE/NAME');
  const only = (view: View) =>
    view
      .held(kind, { namespace: view.scope.namespace })
      .filter((each) => isSelected(view, each))
      .map(refOf);
  return { subjects: [customResources], title: pluralName(kind), mainKind: kind, only };
}

/** Everything; or, as kubectl takes them, TYPE, TYPE/NAME or TYPE NAME. */
export function aboutAnything(type: string | undefined, name?: string): About {
  return (namespace, catalog) => {
    if (type === undefined)
      return {
        subjects: catalog.subjects,
        title: 'Everything',
        mainKind: Pod,
        alsoNeeds: [...controllerKinds, Service],
      };
    const given = name === undefined ? type : `${type}/${name}`;
    const kind = typeNamed(catalog, given.split('/')[0] ?? '');
    if (isJudged(kind)) return aboutCustom(catalog, kind, given, namespace);
    const subjects = catalog.subjects.filter(({ kinds }) => kinds.some((each) => isKind(each, kind)));
    const nextStep = 'Name what uses it, or check all with: kubectl doctor';
    if (!subjects[0]) throw new UserError(`No check starts from a ${kind.kind}`, nextStep);
    if (given.includes('/')) return { target: parseObject(catalog, given, kind, namespace) };
    return { subjects, title: subjects[0].area, mainKind: kind };
  };
}

/** A sweep; or one object, whose bare name is tried as the sweep's main kind and then as the others. */
function oneOrAll(sweep: Sweep & { mainKind: Kind }, ...otherKinds: Kind[]): (name: string | undefined) => About {
  return (name) => (namespace, catalog) => {
    if (name === undefined) return sweep;
    const as = (kind: Kind) => parseObject(catalog, name, kind, namespace);
    return { target: as(sweep.mainKind), orElse: name.includes('/') ? [] : otherKinds.map(as) };
  };
}

export const aboutServices = oneOrAll({ subjects: [services, statefulSetNames], title: 'Services', mainKind: Service });
export const aboutPods = oneOrAll({
  subjects: [...workloadArea.subjects, callers],
  title: 'Pods',
  mainKind: Pod,
  alsoNeeds: controllerKinds,
});
const ingresses = {
  subjects: ingressArea.subjects.filter(({ abstract }) => !abstract),
  title: 'Ingresses',
  mainKind: Ingress,
};
export const aboutIngresses = oneOrAll(ingresses, HTTPRoute, Gateway);

function parseTarget(host: string, port: string | undefined): { host: string; port: number } {
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  const given = port === undefined ? host : `${bare.includes(':') ? `[${bare}]` : bare}:${port}`;
  const target = parseHostPort(given);
  if (target) return target;
  throw new UserError(
    `"${[host, port].join(' ').trim()}" is not a host and a port`,
    'Write HOST:PORT or HOST PORT, with a port from 1 to 65535 and no scheme or path: web.shop:80',
  );
}

/** HOST:PORT, or HOST and PORT. */
export function aboutConnection({ from }: Request, address: string, givenPort?: string): About {
  const { host, port } = parseTarget(address, givenPort);
  return (namespace) => ({
    target: connectionRef(namespace, host, port),
    title: `TCP to ${hostPort(host, port)} from ${from ?? `namespace ${namespace}`}`,
    port,
  });
}

export const isUrl = (word = ''): boolean => word.includes('://');

/** A URL is looked for in all namespaces, unless one is fixed. Its user and password are dropped. */
export function aboutUrl(given: string, { isTyped, fixed }: { isTyped: boolean; fixed?: string }): About {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    const nextStep = url
      ? `To test its port: kubectl doctor tcp ${url.hostname}:${url.port || 'PORT'}`
      : 'Write it as https://shop.example.com/cart';
    throw new UserError('Only a valid http:// or https:// URL can be followed', nextStep);
  }
  const plain = url.origin + url.pathname;
  return (usualNamespace) => ({
    target: visitRef({ request: webRequestOf(plain) }),
    title: plain,
    url: { href: plain + url.search, isTyped, usualNamespace },
    isEverywhere: fixed === undefined,
    needsNoNamespace: true,
  });
}

/** `flags` are those that ask the same again. */
export function aboutHelm(
  { allNamespaces, connection, files }: Request,
  asked: Pick<HelmQuestion, 'release' | 'tillerNamespace' | 'holdMs'>,
  flags: readonly string[],
): About {
  const isNamespaceGiven = connection.namespace !== undefined && !allNamespaces;
  const words = [...(asked.release === undefined ? [] : [asked.release]), ...flags, ...(allNamespaces ? ['-A'] : [])];
  return (current) => {
    const namespace = allNamespaces ? undefined : current;
    return {
      target: helmRef({ ...asked, namespace, isNamespaceGiven }),
      title: `Helm ${asked.release === undefined ? '' : `release ${asked.release} `}in ${namespace ?? 'all namespaces'}`,
      needsNoNamespace: !isNamespaceGiven,
      // A file's namespace is not that of the reader's context.
      verify: doctor(isNamespaceGiven || files.length > 0 ? namespace : undefined, 'helm', ...words),
    };
  };
}

type Needs = (namespace: string, catalog: Catalog) => Omit<Requirements, 'namespace'>;

export function aboutPreflight(needs: Needs, flags: readonly string[]): About {
  return (namespace, catalog) => ({
    target: preflightRef({ ...needs(namespace, catalog), namespace }),
    title: `Preflight for ${namespace}`,
    needsNoNamespace: true,
    verify: doctor(namespace, 'preflight', ...flags),
  });
}
