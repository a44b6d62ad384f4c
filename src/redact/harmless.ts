// Settings are kept by what they are known to be, since no list of bad names is ever complete.
import { nameWords } from '../text/index.ts';
import { MASK } from './mask.ts';

/** Longer text is a document or a key, and no setting that a check reads. */
const LONGEST = 16_384;

const AMOUNT = /^[+-]?\d{1,6}(?:\.\d{1,6}){0,3}(?:[a-zA-Z%]{1,3}(?:\d{1,2}[ms]){0,2})?$/;
const TIME = /^\d{4}-\d\d-\d\d(?:T[\d:.]{5,18}(?:Z|[+-][\d:]{5}))?$/;
const VARIABLE = /^\$(?:\(\w+\)|\{\w+\}|[A-Z_\d]+)$/;
const IP = /^(?:\d{1,3}(?:\.\d{1,3}){3}|\[?[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}\]?)(?:\/\d{1,3}|:\d{1,5})?$/;
const WITH_PORT = /^(?:[a-z\d$][a-z\d.-]{0,252}|\$\(\w+\)|\*)?:(?:\d{1,5}|\$\(\w+\))(?:\/(?:tcp|udp))?$/;
const CLUSTER_NAME = /^[a-z\d][a-z\d.-]{0,252}\.(?:svc|local|internal|com|net|org|io|test|example|arpa)\.?$/;
const URL =
  /^((?:jdbc:)?[a-z][a-z\d+]{1,15}:\/{2,3})(?:([^\s/]{0,512})@)?([\w.,:$(){}[\]*-]{0,1024})(\/[^?#;]*)?(.*)$/s;
const COMMON =
  /^(?:|true|false|yes|no|on|off|none|null|auto|all|always|never|default|(?:en|dis)abled?|required?|prefer|verify-(?:ca|full)|trace|debug|info|warn(?:ing)?|error|json|text|prod(?:uction)?|staging|dev(?:elopment)?|test|localhost|https?|grpcs?|tcp|udp|utc|utf-?8)$/i;

/** What stands alone in a Corefile, which a fix must be able to set back whole. */
const OF_COREDNS =
  /^(?:\.|\.:\d+|errors|log|health|ready|loop|reload|loadbalance|cache|fallthrough|insecure|verified|success|denial)$/;

/** A word of a language or a tool's name, where a password mixes letters, cases and digits. */
const WORD =
  /^(?:[A-Z]?[a-z]{1,24}(?:[A-Z][a-z]{1,16})?|[A-Z]{1,24}|\d{1,6}[a-zA-Z]{0,2}|[a-zA-Z]{1,4}\d{1,3}[a-z]?|v\d+(?:alpha|beta)\d|(?:python|postgres(?:ql)?|mysql|redis|apache|oauth)\d{1,2}|)$/;
export const isWords = (text: string) => text.split(/[_./:@+*-]/).every((part) => WORD.test(part));

/** The last word of a name whose value a check reads or a report should show: a place, an identity or a mode. */
const NAMES_A_SETTING =
  /(?:^|_)(?:[a-z]*(?:host|hostname|addr|address|server|endpoint|service|namespace|name|class|user|database|port|path|dir|file|url|uri|mode|level)e?s?|svc|upstreams?|backends?|targets?|peers?|seeds?|brokers?|nodes?|domain|bind|listen|db|ns|env|environment|profiles?|active|format|driver|provisioner|provider|region|zone|tz|lang|queue|topic|group|group_id|subscription|bucket|schema|type|protocol|scheme|policy|strategy|version|image|tag|selector|labels?|prefix|storage|config|configmap|role|[hnuUdc])$/;
/** These hold a command line. */
const NAMES_OPTIONS = /(?:^|_)(?:opts|options|args|flags|cmd|command|dsn|connection_?strings?)(?:_|$)/;
const isName = (text: string) => /^[a-z\d][\w.:/=-]{0,252}$/i.test(text) && !isRandom(text);

const namesSetting = (name: string) =>
  name.length === 1 ? /[hnuUdc]/.test(name) : NAMES_A_SETTING.test(nameWords(name));

function keepUrl([, scheme = '', user, host = '', path = '', rest = '']: RegExpExecArray): string {
  const [name = '', ...password] = user?.split(':') ?? [];
  const hidden = (text: string) => (text === '' || VARIABLE.test(text) ? text : MASK);
  // Over HTTP a user with no password is a token.
  const who = isWords(name) && (password.length > 0 || !scheme.startsWith('http')) ? name : hidden(name);
  const login = password.length > 0 ? `${who}:${hidden(password.join(':'))}` : who;
  const segments = path.split('/').map((segment) => (isWords(segment) ? segment : hidden(segment)));
  const query = rest.replace(/([\w.-]{1,64}=)?([^?#&;]+)/g, (_, key: string | undefined, value: string) =>
    key ? key + keepValue(key.slice(0, -1), value) : MASK,
  );
  // With no "@" found, what follows a colon may be the start of a password.
  const place = /:(?![\d$]|[\da-f]*[:\]])/.test(host) ? MASK : host;
  return `${scheme}${user === undefined ? '' : `${login}@`}${place}${segments.join('/')}${query}`;
}

/** The value, where its form alone shows that it is no credential. */
function byForm(value: string): string | undefined {
  if ([COMMON, OF_COREDNS, AMOUNT, VARIABLE, IP, WITH_PORT, CLUSTER_NAME, TIME].some((form) => form.test(value)))
    return value;
  if (/^\.{0,2}\//.test(value) && isWords(value.replace(/\$\(\w+\)/g, ''))) return value;
  const url = /\s/.test(value) ? null : URL.exec(value);
  return url ? keepUrl(url) : undefined;
}

function keepValue(name: string, value: string): string {
  const known = byForm(value);
  if (known !== undefined) return known;
  const isSetting = namesSetting(name);
  if (!isSetting && !/[,=]/.test(value)) return MASK;
  const items = value.split(/, ?/);
  const isPair = (item: string) => {
    const [, key = '', inner = ''] = /^([\w.-]{1,64})=([^=]*)$/.exec(item) ?? [];
    return key !== '' && isWords(key) && keepValue(key, inner) === inner;
  };
  const isKept = (item: string) =>
    byForm(item) === item || isPair(item) || (isSetting && isName(item.replace(/\$\(\w+\)/g, 'x')));
  return items.every(isKept) ? value : MASK;
}

export const isHarmlessValue = (name: string, value: string): boolean => keepValue(name, value) === value;

const isRandom = (text: string) =>
  text.split(/[^a-z\d]/i).some((part) => !WORD.test(part) && (/[A-Z]/.test(part) || part.length > 20));

/** Words in a command are programs, hosts and paths. */
function keepWord(word: string, before: string, after: string): string {
  const [, name, value] = /^(-{0,2}[A-Za-z_][\w.-]{0,127}=)(.*)$/s.exec(word) ?? [];
  if (name)
    return (
      (!name.startsWith('-') && isRandom(name.toLowerCase()) ? `${MASK}=` : name) +
      keepValue(name.replace(/^-+|=$/g, ''), value ?? '')
    );
  const flag = /^(?:--([\w.-]+)|-([a-z][\w.-]{3,}|[hpPakK]))$/.exec(before);
  if (flag && !word.startsWith('-')) return keepValue(flag[1] ?? flag[2] ?? '', word);
  const isHost = /^[a-z][a-z\d.-]{0,62}$/.test(word) && /^\d{2,5}$/.test(after);
  const isFlag = /^(?:--[a-z][a-zA-Z\d.-]{0,127}|-[a-zA-Z]{1,8}-?|-Xm[sx]\d+[kmg]?)$/i.test(word);
  const bare = word.replace(/\$(?:\(\w+\)|\{\w+\}|\w+)|[$!?,%#~^=]+/g, '-');
  return byForm(word) ?? (isHost || isFlag || isWords(bare) ? word : MASK);
}

const TOKEN = /(?:\$\(\w+\)|\$\{\w+\}|\[[\da-f:]+\]|[?&]\w+=|[^\s"'`;|&<>(){}[\]\\])+/g;

/** A script or another free text keeps its punctuation, and the words that are plain. */
export function keepScript(masked: string, first = '', last = ''): string {
  if (masked.length > LONGEST) return MASK;
  const words = [first, ...(masked.match(TOKEN) ?? []), last];
  let at = 0;
  return masked.replace(TOKEN, (word) => {
    const before = words[at++] ?? '';
    // NAME="value" is two tokens.
    return /^[\w.-]+=$/.test(before)
      ? keepValue(before.slice(0, -1), word)
      : keepWord(word, before, words[at + 1] ?? '');
  });
}

/** A key in a file of settings, and what parts it from its value: `port: `, `"host": `, `listen `, `<level>`. */
const KEY_IN_FILE = /^(\s*(?:- |export |[[<])?["']?)([A-Za-z][\w.-]{0,127})(["']?(?:\s*[:=](?!\/\/)>?\s*|[\]>]|\s+|$))/;
const WORD_IN_FILE = /<\/[\w.-]+>|\$\{\w+\}|[^\s"';{}<>]+/g;

function keepLine(line: string, isContinued: boolean): string {
  const [start = '', before = '', key = '', after = ''] = KEY_IN_FILE.exec(line) ?? [];
  // A lone word may be a value whose key is on the line above.
  const isKey = !isContinued && isWords(key) && after !== '';
  const keepWordOf = (word: string) => {
    const [, bare = word, comma = ''] = /^(.*?)(,?)$/s.exec(word) ?? [];
    return /^(?:<\/[\w.-]+>|[-|[\],]+)$/.test(word) ? word : keepValue(isKey ? key : '', bare) + comma;
  };
  return (isKey ? before + key + after : '') + line.slice(isKey ? start.length : 0).replace(WORD_IN_FILE, keepWordOf);
}

/** A file keeps its keys and its punctuation. Each value is judged under its own key. */
function keepFile(text: string): string {
  // The depth of the key whose value goes on over further lines, as YAML's | and > do.
  let open = Infinity;
  return text.replace(/^.*\S.*$/gm, (line) => {
    const depth = line.search(/\S/);
    if (depth > open) return keepLine(line, true);
    open = /: +[|>][+-]?\s*$/.test(line) ? depth : Infinity;
    return keepLine(line, false);
  });
}

/** What is kept of a variable's value, or of any other under a name. Its credentials are masked already. */
export function keepSetting(name: string, masked: string): string {
  if (masked === MASK || masked.length > LONGEST) return MASK;
  const isScript = NAMES_OPTIONS.test(nameWords(name)) || name.endsWith('.sh');
  if (masked.includes('\n') && !isScript && /[\s:=]/.test(masked.trim())) return keepFile(masked);
  return isScript || /\b(?:host|server)=\S+[ ;]/i.test(masked) ? keepScript(masked) : keepValue(name, masked);
}
