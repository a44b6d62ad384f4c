// What a single line says about itself: its time, its level, and whether it is a message at all.

/** A line of a text, and its number there. */
export interface NumberedLine {
  number: number;
  text: string;
}

/** Only this many characters of a log's line are read. */
export const LINE_LIMIT = 65_536;

export interface Stamp {
  /** From the start of the year, which klog leaves out; from midnight for the form `clock`. */
  seconds: number;
  /** Orders the lines of one form. It counts the year, the time zone and parts of a second, where they are given. */
  moment: number;
  /** Two forms in one log may be in different time zones. */
  form: 'date' | 'klog' | 'epoch' | 'clock';
  /** The stamp names one moment, wherever it was written. */
  hasZone?: boolean;
}

const DATED =
  /(?:(\d{4})[-/](\d\d)[-/](\d\d)[T ]|\b[IWEF](\d\d)(\d\d) )(\d\d):(\d\d):(\d\d)(?:[.,](\d{1,9}))?(?:([+-]\d\d):?(\d\d)|Z)?/;
const COMMON = /\[(\d\d)\/([A-Z][a-z]{2})\/(\d{4})[: ](\d\d:\d\d:\d\d)(?:\.\d+)?( [+-]\d{4})?\]/;
const EPOCH = /"(?:ts|time|timestamp)": ?(\d{10})\.?(\d{0,9})|^(\d)\.(\d{9})\d{0,9}e\+09/;
const CLOCK = /^.{0,48}?(?<![\d:])(\d\d):(\d\d):(\d\d)(?![\d:])/;

const secondsOf = (...[year = 2000, month = 1, day = 1, hour = 0, minute = 0, second = 0]: number[]): number =>
  Date.UTC(year, month - 1, day, hour, minute, second) / 1000;
const fractionOf = (digits = '') => Number(`0.${digits}`);

export function stampOf(text: string): Stamp | undefined {
  // JSON has its keys in any order.
  const head = text.slice(0, text.startsWith('{') ? 2000 : 80);
  const dated = DATED.exec(head);
  if (dated) {
    const [, year, month, day, klogMonth, klogDay, hour, minute, second, fraction, zoneHours = '+0', zoneMinutes] =
      dated;
    const numbers = [month ?? klogMonth, day ?? klogDay, hour, minute, second].map(Number);
    const zone = Number(zoneHours) * 3600 + Number(`${zoneHours.charAt(0)}${zoneMinutes ?? 0}`) * 60;
    const moment = secondsOf(Number(year ?? 2000), ...numbers) - zone + fractionOf(fraction);
    return {
      seconds: secondsOf(2000, ...numbers) - secondsOf(2000),
      moment,
      form: year ? 'date' : 'klog',
      hasZone: zoneMinutes !== undefined || dated[0].endsWith('Z'),
    };
  }
  const common = COMMON.exec(head);
  const logged = common && Date.parse(`${common.slice(1, 5).join(' ')}${common[5] ?? ' +0000'}`) / 1000;
  if (logged) return { seconds: logged, moment: logged, form: 'epoch', hasZone: common[5] !== undefined };
  const [, whole, fraction, first, others = ''] = EPOCH.exec(head) ?? [];
  const epoch = Number(whole ?? (first && first + others));
  if (epoch) return { seconds: epoch, moment: epoch + fractionOf(fraction), form: 'epoch', hasZone: true };
  const clock = CLOCK.exec(head)?.slice(1).map(Number);
  const seconds = clock && secondsOf(1970, 1, 1, ...clock);
  return seconds === undefined ? undefined : { seconds, moment: seconds, form: 'clock' };
}

export function secondsBetween(earlier: string, later: string): number | undefined {
  const [from, to] = [stampOf(earlier), stampOf(later)];
  return from && from.form === to?.form && to.seconds >= from.seconds ? to.seconds - from.seconds : undefined;
}

type Level = 'fatal' | 'error' | 'other';

const KLOG_LEVEL = /^(?:\S{20,35} )?([IWEF])\d{4} \d/;
const KEYED_LEVEL = /\b(?:level|lvl|severity|levelname)"?[=:] ?"?(\w{1,12})/i;
const WORD_LEVEL =
  /\b(TRACE|DEBUG|DBG|INFO?|NOTICE|WARN(?:ING)?|WRN|ERR(?:OR)?|SEVERE|FATAL|FTL|PANIC|CRIT(?:ICAL)?)\b|[[\t](debug|info|notice|warn(?:ing)?|error|crit|alert|emerg|fatal)[\]\t]/;
const FATAL_WORDS =
  /\b(?:(?<!non-|not )fatal|(?<!\bfrom (?:a )?)panic(?:ked)?|unhandled|uncaught|segmentation fault|out of memory)\b/i;
const ERROR_WORDS =
  /(?:error|exception)\b(?!"?[=:] ?"?(?:false|null|nil|<nil>|none|0\b|"))|\b(?:failed(?![=:] ?0)|failure|cannot|can't|unable to|could not|denied|refused|not found|no such|invalid)\b/i;

/** The level that the line states, else the one that its words suggest. */
export function levelOf(text: string): Level {
  const head = unstamped(text.slice(0, 400));
  const word = KLOG_LEVEL.exec(head) ?? KEYED_LEVEL.exec(head) ?? WORD_LEVEL.exec(head.slice(0, 100));
  const stated = word?.[1] ?? word?.[2];
  if (!stated) return FATAL_WORDS.test(head) ? 'fatal' : ERROR_WORDS.test(head) ? 'error' : 'other';
  // 50 and 60 are the numbers of pino and bunyan.
  if (/^(?:f|panic|crit|emerg|alert|60)/i.test(stated)) return 'fatal';
  return /^(?:e|severe|50)/i.test(stated) ? 'error' : 'other';
}

const IS_WARNING =
  /^(?:\S{20,35} )?W\d{4} \d|^.{0,100}?(?:\b(?:WARN(?:ING)?|WRN)\b|[[\t]warn(?:ing)?[\]\t])|\b(?:level|lvl|severity|levelname)"?[=:] ?"?(?:[Ww]arn|WARN|40\b)/;

export const isLoggedAsWarning = (text: string): boolean => IS_WARNING.test(text);

/** An error, or a warning that something failed. */
export const soundsLikeError = (text: string): boolean =>
  levelOf(text) !== 'other' ||
  (IS_WARNING.test(text) &&
    (ERROR_WORDS.test(text.slice(0, 400)) || /timed? ?out|unreachable|unavailable/i.test(text)));

/** For the line of a request, whose status or path may be the only word of failure in it. */
export const namesAnError = (text: string): boolean => /\b(?:err|error|exception)"?[=:] ?(?:"[^"]|\{)/i.test(text);

export const isKlogError = (text: string): boolean => /^(?:\d{4}-[^ ]+ )?[EF]\d{4} \d/.test(text);

const FRAME =
  /^(?:\s*$|\s*(?:at |from \S+:\d|File "|\.\.\. \d+ |\^|[\]}],?$|\d+: +(?:0x|\w+::))|\s+(?:\/|\S+\.go:\d)|goroutine \d|created by |[\w./*()[\]-]+\(.*\)$|Traceback \(|During handling of|The above exception|\[signal |exit status \d|Node\.js v\d|stack backtrace|note: run with)/;

/** Without what `kubectl logs --timestamps` puts before every line. */
export const unstamped = (text: string): string => text.replace(/^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{9}\S{1,6}(?: |$)/, '');

/** A part of a stack trace, or another line that says nothing by itself. */
export const isFrame = (text: string): boolean => FRAME.test(unstamped(text.slice(0, 400)));

/** The line without what differs between its repeats. */
export const shapeOf = (text: string): string => text.slice(0, 240).replace(/\d[\da-f.:-]*/g, '#');

const DOUBT = /\b(?:not|no|never|fail\w*|unable|cannot|error|wait\w*|until|before|if|lost|unavailable)\b|n't/i;

/** Whether a line that holds a word such as "connected" really reports a success. */
export const soundsWell = (text: string): boolean => !DOUBT.test(text.slice(0, 400)) && levelOf(text) === 'other';
