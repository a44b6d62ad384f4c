import { catalog, explain } from '../app/catalog.ts';
import { openProject } from '../app/project/open.ts';
import { DEFAULT_PROBE_IMAGE, type Request } from '../app/request.ts';
import { parseSelector, PROBE_LEVELS, type Catalog, type IgnoreRule, type LabelSelector } from '../engine/index.ts';
import type { ConnectionFlags } from '../kube/api.ts';
import { FORMATS, type Format } from '../report/index.ts';
import { listOf, parseDuration, UserError } from '../text/index.ts';
import { text, texts, type Arguments } from './arguments.ts';

const FAILING = { error: ['error'], warning: ['error', 'warning'], never: [] } as const;

/** The flags that every command takes, checked. */
export interface Settings extends Request {
  format: Format;
  full: boolean;
  watch: boolean;
  stableMs?: number;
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

function prometheus(args: Arguments): Request['prometheus'] {
  const given = text(args, 'prometheus') ?? 'auto';
  if (given === 'auto' || given === 'off') return given === 'off' ? given : undefined;
  const [, namespace, service, port, prefix] =
    /^([a-z\d-]+)\/([a-z\d-]+):(\d{1,5})((?:\/[\w-]+)*)\/?$/.exec(given) ?? [];
  if (namespace && service) return { namespace, service, port: Number(port), ...(prefix && { prefix }) };
  const url = /^https?:\/\//.test(given) && URL.canParse(given) ? new URL(given) : undefined;
  if (!url) {
    const forms =
      'Use auto, off, a URL such as http://localhost:9090, or a Service such as monitoring/prometheus:9090.';
    throw new UserError(`--prometheus cannot be "${given}"`, forms);
  }
  // The URL is printed in reports and saved in snapshots.
  if (url.username || url.password || url.search) {
    const nextStep = 'Give the address alone. Reach a server that needs a login through a local proxy that adds it.';
    throw new UserError('The URL of --prometheus cannot hold a login or a query', nextStep);
  }
  return { url: url.origin + url.pathname.replace(/\/(?:graph|query)?$/, '') };
}

function ignoreRule(known: Catalog, given: string): IgnoreRule {
  const [, id = '', objects] = /^([^:]*)(?::(.*))?$/s.exec(given) ?? [];
  return { id: explain(known, id).id, objects };
}

function connectionFlags(args: Arguments): ConnectionFlags {
  const given = (flag: string) => text(args, flag) || undefined;
  const switched = (flag: string) => (typeof args[flag] === 'boolean' ? args[flag] : undefined);
  return {
    kubeconfig: given('kubeconfig'),
    kuberc: given('kuberc'),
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

export async function readSettings(args: Arguments): Promise<Settings> {
  if (text(args, 'stable') !== undefined && text(args, 'wait') === undefined) {
    throw new UserError('--stable needs --wait', 'Say how long to wait too, as in: --wait 5m --stable 1m');
  }
  const project = await openProject(catalog, text(args, 'config'));
  const known = project?.catalog ?? catalog;
  return {
    catalog: known,
    project,
    connection: connectionFlags(args),
    allNamespaces: args['all-namespaces'] === true,
    selector: selector(args),
    files: texts(args, 'filename'),
    probe: choice(args, 'probe', PROBE_LEVELS, 'connect'),
    from: text(args, 'from'),
    probeImage: text(args, 'probe-image') ?? DEFAULT_PROBE_IMAGE,
    format: choice(args, 'output', FORMATS, 'text'),
    prometheus: prometheus(args),
    graceMs: duration(args, 'grace'),
    sinceMs: duration(args, 'since'),
    failing: FAILING[choice(args, 'fail-on', ['error', 'warning', 'never'], 'error')],
    ignore: [...texts(args, 'ignore').map((given) => ignoreRule(known, given)), ...(project?.ignore ?? [])],
    full: args.full === true,
    watch: args.watch === true,
    waitMs: duration(args, 'wait'),
    stableMs: duration(args, 'stable'),
  };
}
