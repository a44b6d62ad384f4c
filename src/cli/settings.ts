import { explanations } from '../checks/index.ts';
import { parseSelector, PROBE_LEVELS } from '../engine/index.ts';
import type { IgnoreRule, LabelSelector, ProbeLevel, Severity } from '../engine/index.ts';
import type { ConnectionFlags } from '../kube/api.ts';
import { FORMATS, type Format } from '../report/index.ts';
import { listOf, nearest, parseDuration, UserError } from '../text/index.ts';
import { text, texts, type Arguments } from './command.ts';

const DEFAULT_PROBE_IMAGE = 'busybox:1.37';
const FAILING = { error: ['error'], warning: ['error', 'warning'], never: [] } as const;

/** The flags that every command takes, checked. */
export interface Settings {
  connection: ConnectionFlags;
  allNamespaces: boolean;
  selector?: LabelSelector;
  files: string[];
  probe: ProbeLevel;
  from?: string;
  probeImage: string;
  format: Format;
  graceMs?: number;
  /** The severities that make the exit status 1. */
  failing: readonly Severity[];
  ignore: IgnoreRule[];
  watch: boolean;
  waitMs?: number;
}

function choice<Choice extends string>(args: Arguments, flag: string, choices: readonly Choice[], byDefault: Choice) {
  const given = text(args, flag) ?? byDefault;
  const chosen = choices.find((candidate) => candidate === given);
  if (chosen) return chosen;
  throw new UserError(`--${flag} cannot be "${given}"`, `Use ${listOf(choices, choices.length, 'or')}.`);
}

export function duration(args: Arguments, flag: string, unitOfBareNumbers = ''): number | undefined {
  const given = text(args, flag);
  if (given === undefined) return undefined;
  const ms = parseDuration(given) ?? parseDuration(given + unitOfBareNumbers);
  if (ms !== undefined) return ms;
  throw new UserError(`--${flag} cannot be "${given}"`, 'Give a duration with its unit, such as 30s, 5m or 1h30m.');
}

function selector(args: Arguments): LabelSelector | undefined {
  const given = text(args, 'selector');
  const parsed = given ? parseSelector(given) : undefined;
  if (parsed || !given) return parsed;
  throw new UserError(`"${given}" is not a label selector`, "Write it as for kubectl: -l 'app=web,tier in (a,b)'");
}

export function unknownFindingId(id: string): UserError {
  const near = nearest(
    id,
    explanations.map((known) => known.id),
  );
  return new UserError(
    `No finding has the id "${id}"`,
    near ? `Did you mean ${near}?` : 'List them with: kubectl doctor explain',
  );
}

function ignoreRule(given: string): IgnoreRule {
  const [, id = '', objects] = /^([^:]*)(?::(.*))?$/s.exec(given) ?? [];
  if (!explanations.some((known) => known.id === id)) throw unknownFindingId(id);
  return { id, objects };
}

function connectionFlags(args: Arguments): ConnectionFlags {
  const given = (flag: string) => text(args, flag) || undefined;
  const switched = (flag: string) => (typeof args[flag] === 'boolean' ? args[flag] : undefined);
  return {
    kubeconfig: given('kubeconfig'),
    context: given('context'),
    cluster: given('cluster'),
    user: given('user'),
    namespace: given('namespace'),
    server: given('server'),
    requestTimeoutMs: duration(args, 'request-timeout', 's') || undefined,
    disableCompression: switched('disable-compression'),
    certificateAuthority: given('certificate-authority'),
    tlsServerName: given('tls-server-name'),
    insecureSkipTlsVerify: switched('insecure-skip-tls-verify'),
    clientCertificate: given('client-certificate'),
    clientKey: given('client-key'),
    token: given('token'),
    as: given('as'),
    asUid: given('as-uid'),
    asGroup: texts(args, 'as-group'),
    asUserExtra: texts(args, 'as-user-extra'),
    username: given('username'),
    password: given('password'),
  };
}

export function readSettings(args: Arguments): Settings {
  return {
    connection: connectionFlags(args),
    allNamespaces: args['all-namespaces'] === true,
    selector: selector(args),
    files: texts(args, 'filename'),
    probe: choice(args, 'probe', PROBE_LEVELS, 'connect'),
    from: text(args, 'from'),
    probeImage: text(args, 'probe-image') ?? DEFAULT_PROBE_IMAGE,
    format: choice(args, 'output', FORMATS, 'text'),
    graceMs: duration(args, 'grace'),
    failing: FAILING[choice(args, 'fail-on', ['error', 'warning', 'never'], 'error')],
    ignore: texts(args, 'ignore').map(ignoreRule),
    watch: args.watch === true,
    waitMs: duration(args, 'wait'),
  };
}
