// Which failed call, if any, one line of a running program's log tells of.
import { unescape } from '../clean.ts';
import { CueFinder } from '../cue-finder.ts';
import type { Names } from '../diagnosis.ts';
import { withPeer } from '../failures/lib/peer.ts';
import { untilConnected } from '../failures/lib/success.ts';
import { certificateExpired } from '../failures/log-certificate-expired.ts';
import { certificateUntrusted } from '../failures/log-certificate-untrusted.ts';
import { certificateWrongName } from '../failures/log-certificate-wrong-name.ts';
import { connectionRefused } from '../failures/log-connection-refused.ts';
import { connectionTimedOut } from '../failures/log-connection-timed-out.ts';
import { databaseMissing } from '../failures/log-database-missing.ts';
import { diskFull } from '../failures/log-disk-full.ts';
import { dnsNotAnswering } from '../failures/log-dns-not-answering.ts';
import { fileNotWritable } from '../failures/log-file-not-writable.ts';
import { forbiddenLogged } from '../failures/log-forbidden.ts';
import { hostUnreachable } from '../failures/log-host-unreachable.ts';
import { loginRefused } from '../failures/log-login-refused.ts';
import { nameNotResolved } from '../failures/log-name-not-resolved.ts';
import { outOfMemory } from '../failures/log-out-of-memory.ts';
import { serverAtLimit } from '../failures/log-server-at-limit.ts';
import { tlsRequired } from '../failures/log-tls-required.ts';
import { tlsToPlainPort } from '../failures/log-tls-to-plain-port.ts';
import { tokenNotMounted } from '../failures/log-token-not-mounted.ts';
import { unauthorizedLogged } from '../failures/log-unauthorized.ts';
import type { KnownFailure } from '../known-failure.ts';
import { around } from '../quote.ts';
import { re } from '../rule.ts';

type Failure = Pick<KnownFailure, 'id' | 'signs' | 'refine'>;

/** What the program itself lacks. The table's own advice fits, as no other party is involved. */
export const OWN_LACKS: readonly KnownFailure[] = [
  tokenNotMounted,
  unauthorizedLogged,
  diskFull,
  fileNotWritable,
  outOfMemory,
];

// These two say too little for a log by itself. With the cluster at hand, the callee tells the rest.
const CANNOT = String.raw`(?:fail(?:ed|ure)?|unable|(?:could|can) ?(?:not|n?'t)|(?:not|n't) (?:able|possible)|error)`;
const notReached: Failure = {
  id: 'not-reached',
  signs: [
    [
      'connect',
      re`${CANNOT}(?: to| while)? (?:re)?connect|connect(?:ion)?(?: attempt| to \S{1,200})? (?:failed|failure|error|timeout)`,
    ],
    [' reach', re`${CANNOT}(?: to)? reach`],
    ['connection', re`${CANNOT} to (?:open|establish|obtain|acquire|get) (?:\w+ ){0,2}connection`],
    ['could not be established'],
    ['connection is not available'],
    ['communications link failure'],
    ['ServerSelection'],
    ['server selection', re`time`],
    ['no reachable servers'],
    ['available brokers'],
    ['no living connections'],
    ['no healthy upstream'],
    ['no_healthy_upstream'],
    ['upstream_reset_before_response'],
    ['unavailable', /(?:code ?[=:] ?"?|StatusCode[.=]"?|\b14 |Exception: )Unavailable/i],
    ['operation not permitted', re`dial tcp|connect`],
    ['connect EPERM'],
  ],
};

const SERVER_ERROR = String.raw`(?<status>50[0234])\b(?![.,]\d| ?ms| [a-z]+s\b)`;
const badAnswer: Failure = {
  id: 'bad-answer',
  signs: [
    ...['returned', 'responded', 'replied', 'answered', 'received'].map(
      (cue) => [cue, re`${cue}[^\d]{0,40}${SERVER_ERROR}`] as const,
    ),
    ['status', re`(?:upstream.?|unexpected |bad |with |response )status[^\d]{0,40}${SERVER_ERROR}`],
    ['status code', re`status code[^\d]{0,40}${SERVER_ERROR}`],
    ['HTTP Error 5', re`Error ${SERVER_ERROR}`],
    ['server error', re`${SERVER_ERROR} (?:Internal )?Server Error(?=.{0,80}://)|://.{0,200}${SERVER_ERROR} Internal`],
    ['bad gateway', re`://`],
    ['service unavailable', re`://`],
    ['gateway time', re`://`],
    ['rpc error', /code = (?<status>Internal|Unknown|FailedPrecondition|DataLoss|Unimplemented|ResourceExhausted)/],
    ['RBAC: access denied'],
    ['against a read only replica'],
    ['in a read-only transaction'],
    ['NotWritablePrimary'],
    ['deadline', re`(?<slow>deadline.?exceeded)`],
    ['timed out', re`(?<slow>(?:read|upstream|request|command) timed out)`],
    ['timeout', re`(?<slow>timeout of \d+ ?ms exceeded|Client\.Timeout exceeded|upstream request timeout)`],
  ],
};

/** A 401 from a callee may be for the caller's own key, or for a user's that it passed on. */
export const UNAUTHORIZED = 'login-unauthorized';
const unauthorized: Failure = {
  id: UNAUTHORIZED,
  signs: [
    ['unauthorized', re`(?:returned|responded|replied|answered|HTTP Error|://)[^\n]{0,120}\b401\b|401 Client Error`],
    ['code 401', re`status code 401`],
    ['unauthenticated', /code = Unauthenticated|UNAUTHENTICATED:/],
  ],
};

/** The more exact come first. */
const FAILURES: readonly Failure[] = [
  ...[forbiddenLogged, tlsRequired, loginRefused, databaseMissing, serverAtLimit],
  ...[certificateExpired, certificateWrongName, certificateUntrusted, tlsToPlainPort],
  ...[dnsNotAnswering, nameNotResolved, connectionRefused, connectionTimedOut, hostUnreachable],
  ...OWN_LACKS,
  ...[notReached, unauthorized, badAnswer],
];

const RETRIED = re`succe\w+ (?:after|on) (?:\w+ )?(?:retr|attempt)|retry\w* (?:\w+ )?(?:succe|ok\b)|(?:ok|succe\w+)\W+(?:attempt|retr(?:y|ies))\W+[1-9]`;
export const RECOVERY = 'recovery';
const recovery: Failure = {
  id: RECOVERY,
  signs: [...untilConnected.recovery, ...(forbiddenLogged.recovery ?? []), ['retr', RETRIED], ['attempt', RETRIED]],
};

const signs = [...FAILURES, recovery].flatMap((failure, rank) =>
  failure.signs.map(([cue, pattern]) => ({ failure, rank, cue, pattern })),
);
let finder: CueFinder | undefined;

const WINDOW = 2000;

export interface Sight {
  id: string;
  /** Lower is more exact. */
  rank: number;
  cue: string;
  names: Names;
  /** Around the cue, without the escapes of JSON. */
  text: string;
}

/** A request that the program served, and that did not fail by its fault. What it quotes is the user's. */
const USERS_REQUEST =
  /\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) \/\S*(?:.{0,200} HTTP\/[\d.]+)?"? (?:- )?[234]\d\d\b|\b(?:status|status_?code)"?[=:] ?"?[234]\d\d\b/i;
const FOR_DEVELOPERS = /\b(?:level|lvl|severity)"?[=:] ?"?(?:debug|trace)|^.{0,60}\b(?:DEBUG|TRACE)\b/;

const FOR_INFORMATION = /\b(?:level|lvl|severity)"?[=:] ?"?info|^.{0,60}\b(?:INFO\b|info:)|^I\d{4} /;

export function sight(line: string): Sight | undefined {
  finder ??= new CueFinder(signs.map(({ cue }) => cue));
  for (const hit of finder.find(line) ?? []) {
    const sign = signs[hit];
    if (!sign) continue;
    const { failure, rank, cue, pattern } = sign;
    const text = unescape(around(line, cue, WINDOW));
    const match = pattern?.exec(text);
    if (match === null) continue;
    const given = { ...match?.groups };
    const names = failure.refine ? failure.refine(given, text) : given;
    // A web server says "permission denied" of any file that a visitor asks for.
    if (!names || (failure === fileNotWritable && !names.readOnly)) continue;
    if (failure === recovery) return { id: RECOVERY, rank, cue, names, text };
    // These two come with a status of 400 or 403 from the callee.
    const isAnswer = failure === forbiddenLogged || failure === tlsRequired || text.includes('security_exception');
    if (FOR_DEVELOPERS.test(text) || (!isAnswer && USERS_REQUEST.test(text))) return undefined;
    if ((failure === notReached || failure === badAnswer) && FOR_INFORMATION.test(text)) return undefined;
    return { id: failure.id, rank, cue, names, text };
  }
  return undefined;
}

/** Messages that name the client's own host, and links to documentation, name no callee. */
const NO_CALLEE =
  /for host "[^"]*"|'@'[^']*'|\bclient: \S+|\b(?:referr?er|host): "[^"]*"|\d[\d.]+:\d+->| on \S+:53\b|https?:\/\/(?:sqlalche\.me|docs\.|aka\.ms|developer\.|github\.com)\S*/gi;

export function peerIn(text: string): Names {
  const { host, port } = withPeer({}, text.replace(NO_CALLEE, ' '));
  return host ? { host, port } : {};
}
