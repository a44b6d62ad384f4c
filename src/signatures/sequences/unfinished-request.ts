import { byHand } from '../../actions/index.ts';
import { formatDuration, SECOND } from '../../text/index.ts';
import type { LoggedFault, Quote } from '../advice.ts';
import { secondsAfter, type Ending } from '../ending.ts';
import { field, re } from '../lib/patterns.ts';
import { remember, type LineWatcher, type MatchedLine, type Sequence, type Sign } from '../sequence.ts';

type Event = 'begun' | 'ended';

interface Begun {
  noun: string;
  name: string;
  /** The request has an id of its own, so its name says nothing about others. */
  unique: boolean;
  open: number;
  quote: Quote;
}

const MAX_OPEN = 1000;
const OVERDUE_SECONDS = 60;
const NOUNS = ['request', 'call', 'task', 'job', 'step', 'migration', 'operation'];
const idOf = field('(?:req(?:uest)?|task|job|operation|correlation|trace)[_.-]?id');
const nameOf = field(String.raw`id|name|task|job|step|migration|grpc\.method`);

/** Both "request received [X]" and "received request X". */
function signsOf(verbs: string[]): Sign[] {
  const name = String.raw`(?::? \[?["'#]?(?!(?:in|for|with|from|to|at|after|on|successfully)\b)(?<name>(?:(?:GET|POST|PUT|PATCH|DELETE) )?[\w/][\w./-]{0,100})(?![\w./-]*=))?`;
  const pattern = re`\b(?:(?:${verbs.join('|')}) (?<after>${NOUNS.join('|')})|(?<before>${NOUNS.join('|')}) (?:${verbs.join('|')}))\b${name}`;
  return verbs.flatMap((verb) =>
    NOUNS.flatMap((noun): Sign[] => [
      [`${verb} ${noun}`, pattern],
      [`${noun} ${verb}`, pattern],
    ]),
  );
}

/** "Job nightly started" */
function signsAround(verbs: string[]): Sign[] {
  const pattern = re`\b(?<before>${NOUNS.join('|')}) ["'[#]?(?<name>[\w/][\w./-]{0,100})["'\]]? (?:${verbs.join('|')})\b`;
  return verbs.map((verb) => [` ${verb}`, pattern]);
}

class RequestWatcher implements LineWatcher<Event> {
  readonly #open = new Map<string, Begun>();
  /** By noun: ends that had a beginning, less those that had none. Only a log that pairs them can show one missing. */
  readonly #pairs = new Map<string, number>();
  readonly #finished = new Map<string, true>();

  see(event: Event, { names, text, quote, cut }: MatchedLine): boolean {
    const noun = (names.before ?? names.after ?? '').toLowerCase();
    const id = idOf(text);
    const name = names.name?.replace(/\.+$/, '') ?? id ?? nameOf(text);
    if (!name) return false;
    const key = `${noun} ${id ?? name}`;
    const known = this.#open.get(key);
    if (event === 'begun') {
      if (/watch|stream|subscribe/i.test(name) || (cut && text.endsWith(name))) return false;
      const unique = id !== undefined || /\d/.test(name);
      // A job that begins again has ended somehow; requests of one name may overlap.
      const open = noun === 'request' ? (known?.open ?? 0) + 1 : 1;
      remember(this.#open, key, { noun, name, unique, open, quote }, MAX_OPEN);
      return false;
    }
    this.#pairs.set(noun, (this.#pairs.get(noun) ?? 0) + (known ? 1 : -0.5));
    if (known && !known.unique) remember(this.#finished, key, true, MAX_OPEN);
    if (known && --known.open === 0) this.#open.delete(key);
    return false;
  }

  conclude(ending: Ending): LoggedFault[] {
    const paired = [...this.#open].filter(([, { noun }]) => (this.#pairs.get(noun) ?? 0) > 0);
    const stuck = paired.slice(0, 25).flatMap(([key, begun]) => {
      const seconds = secondsAfter(ending, begun.quote) ?? 0;
      const overdue = seconds >= OVERDUE_SECONDS;
      // Any busy log ends with requests in flight. Without the time to judge by, only a kind that never ends stands out.
      return overdue || (!begun.unique && !this.#finished.has(key)) ? [{ ...begun, seconds, overdue }] : [];
    });
    return stuck.slice(0, 1).map(({ noun, name, quote, seconds, overdue }) => ({
      id: 'log-request-unfinished',
      severity: overdue && (noun === 'request' || noun === 'call') ? 'error' : 'warning',
      confidence: 'likely',
      names: { request: name },
      quote,
      support: stuck.slice(1, 3).map((other) => other.quote),
      step: name,
      explainedFrom: quote.number,
      summary: `The ${noun} ${name} was ${noun === 'request' ? 'received and never handled' : 'begun and never finished'}`,
      reasons: [
        `This program logs the end of each ${noun}, but none for this one.`,
        overdue
          ? `The log goes on for ${formatDuration(seconds * SECOND)}.`
          : 'The log ends soon after, so it may still be running.',
      ],
      fixes: [byHand(`Find what the ${noun} waits for`, 'Test each address that it calls, from the same pod.')],
    }));
  }
}

export const unfinishedRequests: Sequence<Event> = {
  explanations: [
    {
      id: 'log-request-unfinished',
      title: 'A request or job is begun and never finished',
      explanation:
        'The program logs the beginning and the end of its requests, jobs or steps, and one has no end. Those that were merely in flight when a busy log ended are left out. It usually waits for something that does not answer.',
    },
  ],
  signs: {
    begun: [
      ...signsOf(['received', 'started', 'starting', 'handling', 'processing', 'running', 'incoming']),
      ...signsAround(['started']),
    ],
    ended: [
      ...signsOf([
        'handled',
        'finished',
        'completed',
        'complete',
        'processed',
        'done',
        'succeeded',
        'failed',
        'aborted',
      ]),
      ...signsAround(['finished', 'completed', 'done', 'succeeded', 'failed']),
    ],
  },
  sequels: ['ended'],
  watch: () => new RequestWatcher(),
};
