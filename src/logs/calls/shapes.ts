import { groupBy, isDefined } from '../../engine/index.ts';
import type { LogShape, RecentLog } from '../../k8s/probes/calls.ts';
import type { Redactor } from '../../redact/index.ts';
import { around } from '../../signatures/quote.ts';
import { errorSignatures } from '../../signatures/table.ts';
import {
  clean,
  isFrame,
  LINE_LIMIT,
  MINUTE,
  namesAnError,
  SECOND,
  soundsLikeError,
  stampOf,
} from '../../text/index.ts';
import { isException, tellingLine } from '../own-words.ts';
import { isRelayed } from '../relayed.ts';
import { type AccessLine, requestIn, timedCallIn } from '../requests/access-line.ts';
import { groupRequests, IS_MONITORING } from '../requests/routes.ts';
import { failureInLine, failureKey, failuresIn, wordingIn } from './failures-in.ts';

// Reduces a running container's log to evidence: which messages repeat, how often and when. Nothing is judged here.

/** One thing that the program logged, with its stack trace. */
interface Message {
  place: number;
  time: number | undefined;
  lines: string[];
  request?: AccessLine;
}

const SAME_MESSAGE_MS = 100;
const FEWEST_REPEATS = 3;
const MOST_ERRORS = 300;
const MOST_OTHERS = 40;
const MOST_LINES = 30;
const LONGEST_LINE = 4000;

const STATE_ENDS = errorSignatures.flatMap(({ lasts, recovery = [] }) => (lasts ? recovery.map(([cue]) => cue) : []));
const STAMPED = /^(\d{4}-\d\d-\d\dT\S{8,30})(?: |$)/;
const STARTS_A_MESSAGE = /^(?:\{"|\W?(?:INFO|WARN|ERROR|DEBUG|info|warn|fail)\b|level=|time=|ts=)/;
const STATUS = /(?:" |status\w{0,5}"?[=:] ?"?)([1-5]\d\d)\b/i;

function messagesIn(log: string): Message[] {
  const messages: Message[] = [];
  let before = -Infinity;
  for (const line of log.split('\n').filter(Boolean)) {
    const [stamp = '', written = ''] = STAMPED.exec(line) ?? [];
    const time = Date.parse(written) || undefined;
    const { text: own, source } = clean(line.slice(stamp.length, LINE_LIMIT));
    // A record that names a pod stays whole, since that may be another pod.
    const text = (source ? line.slice(stamp.length, LINE_LIMIT) : own).trimEnd();
    const last = messages.at(-1);
    const request = /^\s/.test(text) ? undefined : requestIn(text);
    // Python names the exception under the last frame, at the margin.
    const isUnder = () =>
      isFrame(text) ||
      (isException(text) &&
        (isFrame(last?.lines.at(-1) ?? 'x') || /^\s/.test(last?.lines.at(-1) ?? '') || text.startsWith('Caused')));
    const continues =
      time === undefined
        ? /^\s/.test(text) || isUnder() || last?.time !== undefined
        : time - before < SAME_MESSAGE_MS && (/^\s/.test(text) || !(STARTS_A_MESSAGE.test(text) || stampOf(text)));
    // Another worker's request may be logged in the middle of a stack trace.
    const open =
      last?.request && !request && (/^\s/.test(text) || isException(text)) && messages.at(-2)?.lines.some(isFrame)
        ? messages.at(-2)
        : last;
    if (continues && open && !request && (!open.request || /^\s/.test(text))) open.lines.push(text);
    else messages.push({ place: messages.length, time, lines: [text], request });
    before = time ?? before;
  }
  return messages;
}

/** A stamp with no zone that is this far behind the capture may be in another zone, and not old. */
const NEAREST_ZONE_MS = 15 * MINUTE;

/** Most dumps lack the kubelet's timestamps. The program's own then serve, where they can be set against the capture. */
function withOwnTimes(messages: Message[], takenAt: number): Message[] {
  if (messages.some(({ time }) => time !== undefined)) return messages;
  const stamps = messages.map(({ lines: [first = ''] }) => {
    const stamp = stampOf(first);
    return stamp?.form === 'date' || stamp?.form === 'epoch' ? stamp : undefined;
  });
  const last = stamps.findLast(isDefined);
  if (!last || stamps.filter(isDefined).length < messages.length / 3) return messages;
  if (!last.hasZone && takenAt - last.moment * SECOND > NEAREST_ZONE_MS) return messages;
  const timed: Message[] = [];
  for (const [at, { lines, request }] of messages.entries()) {
    const stamp = stamps[at];
    const time = stamp ? Math.round(stamp.moment * SECOND) : request && timed.at(-1)?.time;
    if (time) timed.push({ place: timed.length, time, lines, request });
    else timed.at(-1)?.lines.push(...lines);
  }
  return timed;
}

/** All of a message that says something, and the first frame of its trace, which names the library. */
function tellingLines({ lines }: Message): string[] {
  const isCall = (line: string) => /^\s+at /.test(line);
  const firstCall = lines.findIndex(isCall);
  const telling = lines.filter((line, at) => !isCall(line) || at === firstCall);
  const room = MOST_LINES / 2;
  const middle = telling.slice(room, -room).filter((line) => failureInLine(line));
  const kept =
    telling.length > MOST_LINES
      ? [...telling.slice(0, room), ...middle.slice(0, room), ...telling.slice(-room)]
      : telling;
  return kept.map((line) =>
    around(line, line.length > LONGEST_LINE ? (failureInLine(line)?.cue ?? '') : '', LONGEST_LINE),
  );
}

/** Numbers are left out of a shape, but for a status and for what an error names: two hosts are two shapes. */
function describe(message: Message) {
  const lines = tellingLines(message);
  const [first = ''] = lines;
  const failures = failuresIn(lines);

  const telling = tellingLine(lines);
  return {
    ...message,
    lines,
    isError:
      failures.length > 0 || (message.request ? namesAnError(first) : soundsLikeError(first) || isException(telling)),
    key: [
      wordingIn(first),
      telling === first ? '' : wordingIn(telling),
      STATUS.exec(first)?.[1],
      ...failures.map(failureKey),
    ].join('\n'),
  };
}

interface Origin {
  /** The log has earlier lines that were not read. */
  isCut?: boolean;
  /** When the dump that holds it was taken. */
  dumpedAt?: number;
  /** Whose log it is. */
  pod?: string;
}

export function shapesIn(
  log: string,
  redactor: Pick<Redactor, 'text' | 'script'>,
  { isCut, dumpedAt, pod = '' }: Origin = {},
): RecentLog {
  // Masked whole, because a private key spans lines.
  const written = messagesIn(redactor.text(log));
  const messages = (dumpedAt ? withOwnTimes(written, dumpedAt) : written).map(describe);
  const groups = [...groupBy(messages, ({ key }) => key).values()];
  const errors = groups.filter(([{ isError }]) => isError);
  const endsAState = ({ lines: [line = ''] }: Message) => STATE_ENDS.some((cue) => line.includes(cue));
  const others = groups.filter(
    (group) => !group[0].isError && !group[0].request && (group.length >= FEWEST_REPEATS || endsAState(group[0])),
  );
  const latest = (some: typeof groups, most: number) =>
    some.sort((a, b) => (a.at(-1)?.place ?? 0) - (b.at(-1)?.place ?? 0)).slice(-most);
  const shapes = [...latest(errors, MOST_ERRORS), ...latest(others, MOST_OTHERS)].map((group): LogShape => {
    const { lines, isError } = group.at(-1) ?? group[0];
    const times = group.flatMap(({ time }) => time ?? []);
    return {
      // What a working program logs is mostly about its users, so only its plain words are kept.
      lines: isError ? lines : [redactor.script(lines[0]?.slice(0, 500) ?? '')],
      places: group.map(({ place }) => place),
      ...(times.length === group.length && { times }),
    };
  });
  const requests = groupRequests(
    messages.flatMap(({ request, place, time, lines: [line = ''] }) =>
      request && !IS_MONITORING.test(line) && !isRelayed(line, pod) ? { ...request, place, time } : [],
    ),
  );
  const calls = groupRequests(
    messages.flatMap(({ request, place, time, lines: [line = ''] }) => {
      const call = request ? undefined : timedCallIn(line);
      return call ? { ...call, place, time } : [];
    }),
  );
  return {
    shapes,
    ...(requests.length > 0 && { requests }),
    ...(calls.length > 0 && { calls }),
    messages: messages.length,
    ...(isCut && { isCut }),
  };
}
