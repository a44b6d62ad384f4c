import { byHand } from '../../actions/index.ts';
import { type Explanation, ref, unique } from '../../engine/index.ts';
import type { ProxyReport } from '../../k8s/probes/calls.ts';
import { unescaped } from '../../text/index.ts';
import type { Advice } from '../advice.ts';
import { type ProxyLine, proxyLineIn } from '../lib/envoy.ts';
import { WINDOW } from '../matcher.ts';
import type { Sign } from '../sequence.ts';
import type { ErrorSignature, Seen } from '../signature.ts';

// What Envoy's response flags and details mean. A line counts for the first row that it fits.

/** What a check follows a row to. */
export type ProxyCause =
  'route' | 'endpoints' | 'injection' | 'limits' | 'timeout' | 'tls' | 'server' | 'policy' | 'other';

export interface ProxyRow extends Explanation {
  cause: ProxyCause;
  flags?: string[];
  /** Words of the details, any of which will do as well as a flag. */
  words?: string[];
  /** What must hold besides. */
  where?(report: ProxyReport): boolean;
  /** A working system has a few of these. */
  isSporadic?: true;
  tell(report: ProxyReport, target: string): Advice;
}

const NAMED_POLICY = /ns\[([a-z\d-]{1,63})\]-policy\[([a-z\d][a-z\d.-]{0,252})\]/;

function denied({ details }: ProxyReport, target: string): Advice {
  const [, namespace, name] = NAMED_POLICY.exec(details) ?? [];
  if (name) {
    return {
      severity: 'warning',
      object: ref({ apiVersion: 'security.istio.io/v1', kind: 'AuthorizationPolicy' }, namespace, name),
      summary: `The AuthorizationPolicy ${name} denies requests to ${target}`,
      fixes: [
        byHand(
          'If these callers should get through, narrow that DENY rule',
          'On a TCP port, its HTTP fields count as matched',
        ),
      ],
    };
  }
  return {
    summary: `The proxy denies requests to ${target}, because no AuthorizationPolicy allows them`,
    reasons: ['Once a workload has an ALLOW policy, all that no rule matches is denied.'],
    fixes: [
      byHand(
        "If this caller should get through, add a rule for it to the workload's AuthorizationPolicy",
        'A rule by principals or namespaces needs mutual TLS, so a caller without a sidecar never matches it: give that caller one',
      ),
    ],
  };
}

const told = (summary: string, remedy: string, ...steps: string[]): Advice => ({
  summary,
  fixes: [byHand(remedy, ...steps)],
});

const rows: readonly ProxyRow[] = [
  {
    id: 'log-mesh-denied',
    title: "A mesh's authorization policy denies requests",
    explanation:
      "The callee's proxy answers 403, or closes the connection, and the application never sees the request. This is the mesh's policy, not Kubernetes' RBAC.",
    cause: 'policy',
    words: ['rbac_access_denied'],
    isSporadic: true,
    tell: denied,
  },
  {
    id: 'log-mesh-authorizer-failing',
    title: "A proxy can't check who is calling",
    explanation:
      "It can't reach its external authorizer (UAEX with an error), or can't fetch the keys that sign tokens, so it refuses valid requests too. A token that is missing, expired or refused is the visitor's matter.",
    cause: 'other',
    words: ['ext_authz_error', 'Jwks_remote_fetch', "Jwks_doesn't_have_key"],
    isSporadic: true,
    tell: ({ details }, target) =>
      details.includes('ext_authz')
        ? told(
            `The proxy refuses requests to ${target}, because its external authorizer does not answer`,
            "Restore the authorizer, and check its address in the mesh's extension provider",
          )
        : told(
            `The proxy refuses requests to ${target}, because it lacks the keys that signed their tokens`,
            "Check that the RequestAuthentication's jwksUri is the issuer's, and that istiod can fetch it",
          ),
  },
  {
    id: 'log-mesh-fault-injected',
    title: 'A proxy injects a fault',
    explanation: 'The flags FI and DI say that the proxy failed or delayed a request on purpose, as a rule told it to.',
    cause: 'injection',
    flags: ['FI', 'DI'],
    tell: ({ flags }, target) =>
      told(
        `A fault injection ${flags.includes('FI') ? 'aborts' : 'delays'} requests to ${target}`,
        'Remove the fault from the VirtualService for that host, if its test is over',
      ),
  },
  {
    id: 'log-mesh-host-blocked',
    title: 'A sidecar blocks a host that the mesh does not know',
    explanation:
      'With the outbound policy REGISTRY_ONLY, what no Service or ServiceEntry gives goes to the BlackHoleCluster, and gets 502 or a reset.',
    cause: 'other',
    words: ['BlackHoleCluster', 'block_all'],
    tell: (_, target) =>
      told(
        `The sidecar blocks ${target}, which is not in its registry: the outbound policy is REGISTRY_ONLY`,
        'Add a ServiceEntry for that host and port, if it may be called',
        "If it is a Service or has an entry, check its exportTo, and the egress hosts of the caller's Sidecar",
      ),
  },
  {
    id: 'log-mesh-no-listener',
    title: 'A proxy has no listener for what a client sends',
    explanation:
      'The details filter_chain_not_found mean, at a sidecar, that plain text came to a port which takes only mutual TLS, and at a gateway that no server has the name which the client asked for.',
    cause: 'policy',
    words: ['filter_chain_not_found'],
    isSporadic: true,
    tell: () => ({
      confidence: 'likely',
      ...told(
        'The proxy closes connections that fit none of its listeners, as plain text does where mutual TLS is STRICT',
        'Give the caller a sidecar, and check that no DestinationRule disables TLS: a PeerAuthentication may require it here',
        'At a gateway, check that a server has the host that clients send by SNI, and that its certificate is loaded',
      ),
    }),
  },
  {
    id: 'log-mesh-no-cluster',
    title: 'A proxy routes to a destination that it does not know',
    explanation:
      'The flag NC says that a route took the request, but names a subset, host or port that the proxy has no cluster for.',
    cause: 'route',
    flags: ['NC'],
    tell: (_, target) =>
      told(
        `The route for ${target} names a subset, host or port that the proxy has no cluster for (NC)`,
        "Define the VirtualService's subset in a DestinationRule, or correct its destination's host and port",
      ),
  },
  {
    id: 'log-mesh-no-route',
    title: 'A proxy has no route for a request',
    explanation:
      'The flag NR says that no rule takes that host and path. Requests for a bare address, and stray paths of a host that otherwise works, are what scanners send, and are only a note.',
    cause: 'route',
    flags: ['NR'],
    isSporadic: true,
    tell: (_, target) =>
      told(
        `The proxy has no route for requests to ${target} (NR)`,
        'Check that a VirtualService or HTTPRoute has that host and path, and that its Gateway exists and takes the host',
        'With a status of 503, older proxies say this too of a subset that no DestinationRule defines',
      ),
  },
  {
    id: 'log-mesh-no-healthy-upstream',
    title: 'A proxy has no healthy endpoint to send to',
    explanation:
      "The flag UH says that the Service has no ready pod, that a subset's labels match none, or that outlier detection has ejected all.",
    cause: 'endpoints',
    flags: ['UH'],
    tell: ({ subset }, target) =>
      told(
        `The proxy has no healthy upstream endpoint for ${target} (UH)`,
        subset
          ? `Compare the labels of the subset ${subset} in the DestinationRule with those of the ready pods`
          : 'Find why the Service has no ready pod',
        "If pods are ready, a DestinationRule's outlierDetection may have ejected them",
      ),
  },
  {
    id: 'log-mesh-overflow',
    title: "A proxy's circuit breaker sheds requests",
    explanation:
      'The flag UO says that the limit on connections or waiting requests was reached, so the proxy answered 503 without asking the server.',
    cause: 'limits',
    flags: ['UO'],
    isSporadic: true,
    tell: (_, target) =>
      told(
        `The proxy's circuit breaker for ${target} overflows, and sheds requests (UO)`,
        'Raise the connectionPool limits in its DestinationRule, or find why the server is too slow for them',
      ),
  },
  {
    id: 'log-mesh-tls-failing',
    title: "A proxy's TLS handshake with a server fails",
    explanation: 'The two ends disagree on whether to speak TLS, or on whom to trust.',
    cause: 'tls',
    words: ['TLS_error', 'TLS error'],
    where: ({ flags }) => flags.length > 0,
    isSporadic: true,
    tell: ({ details }, target) =>
      /WRONG_VERSION/.test(details)
        ? told(
            `The proxy speaks TLS to ${target}, which answers in plain text`,
            'Remove the TLS mode from its DestinationRule, or give the server a sidecar',
          )
        : /EXPIRED|has.expired/i.test(details)
          ? told(
              `The proxy's TLS handshake with ${target} fails on an expired certificate`,
              'Renew the certificate. A sidecar gets its own from istiod, so check that it reaches that',
            )
          : told(
              `The proxy's TLS handshake with ${target} fails${/CERTIFICATE|UNKNOWN_CA/.test(details) ? ' on a certificate' : ''}`,
              "Compare its DestinationRule's TLS mode, authority and names with what the server has",
            ),
  },
  {
    id: 'log-mesh-connect-failing',
    title: "A proxy can't connect to a server",
    explanation:
      'The flag UF says that the connection was refused or timed out, and DF that the name did not resolve. On the inbound side, the server is the application beside the proxy.',
    cause: 'server',
    flags: ['UF', 'DF'],
    isSporadic: true,
    tell({ isInbound, port = '', details, flags }, target) {
      if (flags.includes('DF'))
        return told(`The proxy can't resolve ${target} (DF)`, 'Correct the name, or restore DNS');
      const isRefused = /error:.111|refused/i.test(details);
      const how = isRefused
        ? ': the connection is refused'
        : /error:.110|time.?out/i.test(details)
          ? ': the connection times out'
          : '';
      return isInbound
        ? told(
            `The proxy can't connect to its own application on port ${port}${how} (UF)`,
            `Have the application listen on port ${port} of the pod's address and not only on localhost, or correct the Service's targetPort`,
          )
        : told(
            `The proxy can't connect to ${target}${how} (UF)`,
            isRefused
              ? "Check that the server runs, and listens on the Service's targetPort"
              : 'Check that the server runs, that no NetworkPolicy is in the way, and that both ends agree on mutual TLS',
          );
    },
  },
  {
    id: 'log-mesh-timeout',
    title: "A server answers later than its route's time-out",
    explanation: 'The flag UT says that the proxy gave up waiting, and answered 504.',
    cause: 'timeout',
    flags: ['UT'],
    isSporadic: true,
    tell: (_, target) =>
      told(
        `Requests to ${target} take longer than the route's timeout (UT)`,
        'Find why the server is slow, or raise the timeout or perTryTimeout of its VirtualService or HTTPRoute',
      ),
  },
  {
    id: 'log-mesh-reset',
    title: 'A server breaks off before it answers a proxy',
    explanation:
      'The flags UC and UR say that the server closed the connection or reset the stream, and UPE that it did not speak the protocol that the proxy expected. A few among many are the usual race with an idle connection, and only a note.',
    cause: 'server',
    flags: ['UC', 'UR', 'UPE'],
    isSporadic: true,
    tell: ({ flags, details }, target) =>
      flags.includes('UPE') || details.includes('protocol_error')
        ? told(
            `The server ${target} does not answer in the protocol that the proxy expects`,
            "Make the Service port's name or appProtocol say what the server speaks, and check its headers",
          )
        : {
            confidence: 'likely',
            ...told(
              `The connection to ${target} is closed or reset before an answer (${flags.join()})`,
              "If some requests fail, make the server's keep-alive timeout longer than the proxy's idleTimeout, and check that it does not restart",
              'If all do, check that both ends agree on mutual TLS, and on the protocol',
            ),
          },
  },
  {
    id: 'log-mesh-retries-spent',
    title: 'A proxy has used up its retries',
    explanation: 'The flag URX, with no other, says that the server itself answered each attempt with an error.',
    cause: 'server',
    flags: ['URX'],
    isSporadic: true,
    tell: (_, target) =>
      told(
        `The proxy used up its retries: ${target} fails each attempt (URX)`,
        "Read that server's own log: more retries only add to its load",
      ),
  },
  {
    id: 'log-mesh-rate-limited',
    title: "A proxy's rate limit refuses requests",
    explanation: 'The flag RL says that the proxy answered 429 itself, and RLSE that its rate limit service failed.',
    cause: 'other',
    flags: ['RL', 'RLSE'],
    isSporadic: true,
    tell: ({ flags }, target) =>
      flags.includes('RLSE')
        ? told(
            `The proxy refuses requests to ${target}, because its rate limit service fails (RLSE)`,
            'Restore the rate limit service',
          )
        : {
            severity: 'warning',
            ...told(
              `The proxy's rate limit refuses requests to ${target} (RL)`,
              'Slow the caller down, or raise the limit if this load is wanted',
            ),
          },
  },
];

/** A request that was answered well has no fault, whatever happened on the way, unless it was held up on purpose. */
export function proxyRowFor(report: ProxyReport, status: number): ProxyRow | undefined {
  const isAnswered =
    status > 0 && status < 400 && !/^(?:rbac|fault|no_healthy|cluster_not|upstream_reset_before)/.test(report.details);
  if (isAnswered && !report.flags.includes('DI')) return undefined;
  return rows.find(
    (row) =>
      (row.flags?.some((flag) => report.flags.includes(flag)) === true ||
        row.words?.some((word) => report.details.includes(word)) === true) &&
      row.where?.(report) !== false,
  );
}

export function proxyAdvice(row: Pick<ProxyRow, 'tell'>, report: ProxyReport): Advice {
  const { host, subset } = report;
  return row.tell(report, host ? `${subset ? `the subset ${subset} of ` : ''}${host}` : 'its server');
}

const FEWEST = 3;
const LEAST_SHARE = 0.05;

/** Scanners ask for a bare address, or for many paths once each. */
export function isScanning(
  host: string | undefined,
  paths: readonly (string | undefined)[],
  hostWorks: boolean,
): boolean {
  const isProbe = (path = '') => /\/\.|\.(?:php|asp|aspx|cgi)\b|wp-|cgi-bin|favicon|robots\.txt/.test(path);
  const distinct = unique(paths).length;
  return (
    /^[\d.]+$/.test(host ?? '') ||
    paths.filter(isProbe).length >= paths.length / 2 ||
    (hostWorks && distinct === paths.length)
  );
}

/** Whether the end of the log shows these to be a few among many that work. */
function isStray(row: ProxyRow, line: ProxyLine, { count, ending }: Seen): boolean {
  const all = ending.tail.flatMap(({ text }) => proxyLineIn(unescaped(text.slice(0, WINDOW))) ?? []);
  const own = all.filter(({ host }) => !line.host || host === line.host);
  const failed = own.filter((each) => proxyRowFor(each, each.status) === row);
  const good = (some: ProxyLine[]) =>
    some.filter((each) => each.status < 400 && !proxyRowFor(each, each.status)).length;
  if (
    line.flags.includes('NR') &&
    line.status === 404 &&
    good(all) > 0 &&
    isScanning(
      line.host,
      failed.map(({ path }) => path),
      good(own) > 0,
    )
  )
    return true;
  if (count < FEWEST) return good(own) > count || good(all) >= 5 * count;
  return failed.length < LEAST_SHARE * good(own);
}

function signsOf({ flags = [], words = [] }: ProxyRow): Sign[] {
  const inText = flags.flatMap((flag) => [` ${flag} `, ` ${flag},`, `,${flag} `, `,${flag},`]);
  const keyed = new RegExp(String.raw`[fF]lags\W{1,4}[A-Z,]{0,30}\b(?:${flags.join('|')})\b`);
  const inKeys = flags.length > 0 ? ['response_flags', 'responseFlags'].map((cue): Sign => [cue, keyed]) : [];
  return [...[...inText, ...words].map((cue): Sign => [cue]), ...inKeys];
}

function signatureOf(row: ProxyRow): ErrorSignature {
  const { id, title, explanation } = row;
  return {
    ...{ id, title, explanation },
    stage: 'other',
    signs: signsOf(row),
    refine(_names, text) {
      const line = proxyLineIn(text);
      if (!line || proxyRowFor(line, line.status) !== row) return undefined;
      const { host, port, subset, details, flags, status, isInbound } = line;
      const policy = NAMED_POLICY.exec(details)?.[0];
      return {
        host,
        port,
        subset,
        policy,
        details,
        flags: flags.join(),
        status: `${status}`,
        side: isInbound ? 'in' : undefined,
      };
    },
    identity: ['host', 'subset', 'policy'],
    repeats: true,
    advise({ host, port, subset, details = '', flags = '', status, side }, seen) {
      const line = {
        host,
        port,
        subset,
        details,
        flags: flags.split(','),
        status: Number(status),
        isInbound: side === 'in',
      };
      const advice = proxyAdvice(row, line);
      return row.isSporadic && isStray(row, line, seen) ? { ...advice, severity: 'info' } : advice;
    },
  };
}

export const envoySignatures = rows.map(signatureOf);
