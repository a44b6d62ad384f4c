import { byHand } from '../actions/index.ts';
import type { Explanation } from '../engine/index.ts';
import type { LoggedFault } from '../signatures/advice.ts';
import type { Ending } from '../signatures/ending.ts';
import { crashLogged } from '../signatures/topics/programs.ts';
import { isFrame, levelOf, type NumberedLine, soundsWell, unstamped } from '../text/index.ts';
import { wordingIn } from './calls/failures-in.ts';
import { repeatedErrorsIn } from './calls/repeated-errors.ts';
import { shapesIn } from './calls/shapes.ts';
import {
  ENDS_RUBY,
  isException,
  ownWordsOf,
  remedyForWords,
  SAYS_ONLY_THAT_IT_ENDS,
  tellingLine,
} from './own-words.ts';
import { requestIn } from './requests/access-line.ts';
import { describeFailures, describeShare, failingAmong, GRAVE_SHARE, requestsIn } from './requests/failures.ts';

// What the end of a log shows where no error in it is known: last words, requests that fail, an error that has taken over.

export const noticedExplanations: Explanation[] = [
  {
    id: 'log-requests-failing',
    title: 'A share of the requests in a log fail',
    explanation:
      'Among the last lines, a tenth of the requests, or a third of those to one route, get a status of 500 or more. An error that repeats with them is quoted. A few among many are not reported.',
  },
  {
    id: 'log-error-repeats',
    title: 'A new error takes over a log',
    explanation:
      'The error is of no known kind. The log begins without it, and it is then a large part of the messages up to the end. One that has always been there is only listed.',
  },
];

const ENDS_BADLY =
  /Main process exited, code=\w+, status=[1-9]|\bexit(?:ed)?(?: with)? (?:code|status):? [1-9]|\bexiting\W*$|^npm (?:ERR|error)|Application (?:run|startup) failed/i;
const NEAR_THE_END = 40;
const NEAR_THE_EXIT = 60;
const LEAST_SHARE = 0.3;

type Told = Omit<LoggedFault, 'quote' | 'names' | 'confidence'> & { line: NumberedLine };

function lastWords({ tail }: Ending): Told | undefined {
  const messages = tail.filter(({ text }) => !isFrame(text) && !/^\s/.test(unstamped(text)));
  const exits = messages.filter(({ text }) => ENDS_BADLY.test(text));
  const [exit, final] = [exits.at(-1), messages.at(-1)];
  const isWell = ({ text }: NumberedLine) => soundsWell(text) && /listening|ready|serving|started server/i.test(text);
  const after = messages.filter(({ number }) => number > (exit?.number ?? 0));
  const hasEnded = exit && !after.some(isWell) && (exits.length > 1 || after.length < NEAR_THE_END / 4);
  const isUncaught =
    final &&
    tail.some(
      ({ text, number }) => unstamped(text).startsWith('Traceback ') && final.number - number < NEAR_THE_EXIT,
    ) &&
    isException(unstamped(final.text));
  const isFatal = final && levelOf(final.text) === 'fatal' && !/^\W*(?:\S+ ){0,5}FATAL: {2}/.test(final.text);
  const end =
    final && ENDS_RUBY.test(unstamped(final.text))
      ? final
      : hasEnded
        ? exit
        : isUncaught || isFatal
          ? final
          : undefined;
  const before = messages.filter(
    ({ number, text }) =>
      end && number <= end.number && end.number - number < NEAR_THE_EXIT && !SAYS_ONLY_THAT_IT_ENDS.test(text),
  );
  // Spring first says that it has failed, and then why.
  const thrown = end === exit && hasEnded ? after.findLast(({ text }) => isException(unstamped(text))) : undefined;
  const line =
    thrown ??
    before.findLast(
      ({ text }) => levelOf(text.replace(/^.{0,80}?\[\d+\]: /, '')) !== 'other' || isException(unstamped(text)),
    );
  if (!line) return undefined;
  const words = ownWordsOf(line.text);
  return {
    id: crashLogged.id,
    severity: 'error',
    line,
    summary: `The program ends on: ${words}`,
    fixes: [remedyForWords(words)],
  };
}

function failures({ head, tail }: Ending): Told | undefined {
  const plain = { text: (text: string) => text, script: (text: string) => text };
  const log = shapesIn(tail.map(({ text }) => text).join('\n'), plain, { isCut: true });
  const times = [...log.shapes, ...(log.requests ?? [])].map((each) => each.times?.at(-1) ?? 0);
  const now = Math.max(0, ...times);
  const [error] = repeatedErrorsIn(log, now).filter(
    ({ isOver, isMild, signature }) => !isOver && !isMild && !signature,
  );
  const requests = failingAmong(requestsIn(log, ''), now);
  // With no times, too few to count as repeating may still be as many as the requests that fail.
  const thrown = log.shapes.find(
    ({ lines, places }) => requests && isException(tellingLine(lines)) && places.length >= requests.failed.length / 2,
  );
  const words = error?.words ?? (thrown && ownWordsOf(tellingLine(thrown.lines)));
  const said = (line: NumberedLine) => words !== undefined && wordingIn(ownWordsOf(line.text)) === wordingIn(words);
  const failed = tail.findLast(({ text }) => (requestIn(unstamped(text))?.status ?? 0) >= 499);
  if (requests && !requests.isOver && failed) {
    const fix = words
      ? remedyForWords(words)
      : byHand('Undo the last change to its code, settings or data, or restore what it passes requests to');
    const severity = requests.only || requests.share >= GRAVE_SHARE ? 'error' : 'warning';
    const summary = `It fails ${describeShare(requests)}${words ? `: ${words}` : ''}`;
    return {
      id: 'log-requests-failing',
      severity,
      line: tail.findLast(said) ?? failed,
      summary,
      reasons: [describeFailures(requests)],
      fixes: [fix],
    };
  }
  const line = tail.findLast(said);
  if (!error || !line || error.share < LEAST_SHARE || head.some(said)) return undefined;
  return {
    id: 'log-error-repeats',
    severity: 'warning',
    line,
    summary: `A new error repeats to the end: ${error.words}`,
    reasons: [
      `It is logged ${error.count} times in the last ${tail.length} lines, and not in the first ${head.length}.`,
    ],
    fixes: [remedyForWords(error.words)],
  };
}

/** The lines of `ending` are masked. */
export function noticedIn(ending: Ending, source: string | undefined): LoggedFault[] {
  const found = failures(ending) ?? lastWords(ending);
  if (!found) return [];
  const { line, ...told } = found;
  return [{ ...told, confidence: 'likely', names: {}, quote: { ...line, cue: '', source } }];
}

/** A crash is told in its own words too. */
export function withOwnWords(fault: LoggedFault): LoggedFault {
  const words = fault.id === crashLogged.id ? ownWordsOf(fault.quote.text) : undefined;
  return words ? { ...fault, summary: `${fault.summary}: ${words}`, fixes: [remedyForWords(words)] } : fault;
}
