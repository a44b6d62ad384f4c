import {
  isDefined,
  isKind,
  Log,
  ref,
  refKey,
  unique,
  type Hop,
  type Ref,
  type Subject,
  type View,
} from '../../../engine/index.ts';
import { Pod } from '../../../k8s/kinds/index.ts';
import { givenTexts, wholeLog, type GivenText, type WholeLog } from '../../../k8s/probes/reads.ts';
import { saysAnything } from '../../../logs/analysis.ts';
import { isRelayed } from '../../../logs/relayed.ts';
import { explainerOf, gistOf, standingAmong } from '../../../logs/standing.ts';
import { analysisOf, type LogAnalysis } from '../../../logs/whole-log.ts';
import type { LoggedFault, Quote } from '../../../signatures/advice.ts';
import { cite, placeOf } from '../../../signatures/quote.ts';
import { count, isLoggedAsWarning, unstamped } from '../../../text/index.ts';
import { runsBehind } from './runs.ts';

const MOST_LISTED = 5;
/** In lines: a broken connection is often logged just before the first refused one. */
const OUTAGE_BEGINS_WITHIN = 3;

/** One log, and whose it is. */
export interface OneLog {
  count: number;
  whole: WholeLog;
  analysis: LogAnalysis;
  /** What a fault is reported on, where its line names no object. */
  owner: Ref;
  /** Tells a live log from the others of a report. */
  label?: string;
  /** The container has run well since this log ended. */
  isOutlived?: boolean;
  /** The log came as text. `eventsOf` is set where its lines are the pasted events of that object. */
  given?: { eventsOf?: Ref };
}

export type FaultInLog = LoggedFault & { log: OneLog };

/** All the logs that a question is about. */
export interface AskedLogs {
  target: Ref;
  logs: OneLog[];
  faults: FaultInLog[];
  standing: FaultInLog[];
}

/** A quote as a reader finds it: by the number of its line, in the log that it is from. */
export function asWritten({ analysis: { writtenAt }, label }: OneLog, quote: Quote): Quote {
  const { number, source = label, repeats } = quote;
  return {
    ...quote,
    source,
    number: writtenAt(number),
    repeats: repeats && { ...repeats, first: writtenAt(repeats.first) },
  };
}

export const keyOfLogged = (fault: FaultInLog): string =>
  `${fault.id} ${fault.object ? '' : refKey(fault.log.owner)} ${gistOf(fault)}`;

/** The standing faults of the same log. */
export const besides = ({ log }: FaultInLog, { standing }: AskedLogs): FaultInLog[] =>
  standing.filter((other) => other.log === log);

function opened(view: View, log: WholeLog) {
  for (const gap of log.gaps) view.skip(gap);
  const analysis = analysisOf(log);
  for (const gap of analysis.skipped) view.skip(gap);
  return { count: log.count, whole: log, analysis };
}

export const textsGiven = (view: View): GivenText[] => view.peek(() => view.observe(givenTexts, {}))?.texts ?? [];

function givenLogs(view: View): OneLog[] {
  return textsGiven(view).flatMap(({ name, log, events }) => {
    const own = opened(view, log);
    const owner = own.analysis.pod ?? ref(Log, undefined, name.replace(/^.*[/\\]/, ''));
    // The checks of pods read all that a pod's events say.
    const others = events.filter(({ object }) => !isKind(object, Pod));
    return [
      { ...own, owner, given: {} },
      ...others.map((each) => ({ ...opened(view, each.log), owner, given: { eventsOf: each.object } })),
    ];
  });
}

function liveLogs(view: View, target: Ref): OneLog[] {
  const runs = view.optional(() => runsBehind(view, target)) ?? [];
  const isOnly = runs.length === 1 && isKind(target, Pod);
  const read = view.each(runs, ({ pod: { metadata }, container, previous, outlived, workload }) => {
    const request = { namespace: metadata.namespace ?? '', pod: metadata.name, container, previous };
    const log = view.observe(wholeLog, { ...request, sinceMs: view.scope.logs?.sinceMs });
    const label = isOnly ? undefined : `${metadata.name}/${container}${previous ? ' before its restart' : ''}`;
    if (!log) return undefined;
    const { count: lines, whole, analysis } = opened(view, log);
    const diagnoses = analysis.diagnoses.filter(
      ({ quote }) => !isRelayed(quote.source ? `[${quote.source}] ` : unstamped(quote.text), metadata.name),
    );
    return { count: lines, whole, analysis: { ...analysis, diagnoses }, owner: workload, label, isOutlived: outlived };
  });
  return read.filter(isDefined);
}

function load(view: View, target: Ref): AskedLogs {
  const logs = view.scope.logs ? liveLogs(view, target) : givenLogs(view);
  const faults = logs.flatMap((log) =>
    log.analysis.diagnoses.map((fault) => ({
      ...fault,
      log,
      over: fault.over ?? (log.isOutlived ? 'the container has run well since' : undefined),
    })),
  );
  const asked = { target, logs, faults, standing: standingAmong(faults) };
  if (unknownErrorsIn(asked).length > 0) view.doubt();
  return asked;
}

const hasFault = ({ standing }: AskedLogs) => standing.some(({ severity }) => severity !== 'info');
const pastOf = ({ faults }: AskedLogs) =>
  faults.filter(({ over, step }) => over && !step).sort((a, b) => b.quote.number - a.quote.number);
/** An error that was last logged during an outage which then ended is taken for a part of it. */
function endedWithOutage({ number, source }: Quote, log: OneLog): boolean {
  return log.analysis.diagnoses.some(
    ({ quote, overAt = 0 }) =>
      quote.source === source &&
      number < overAt &&
      number >= (quote.repeats?.first ?? quote.number) - OUTAGE_BEGINS_WITHIN,
  );
}

const unknownErrorsIn = ({ logs }: AskedLogs) =>
  logs.flatMap((log) =>
    log.analysis.unknownErrors.filter((quote) => !endedWithOutage(quote, log)).map((quote) => asWritten(log, quote)),
  );

/** What recovered earlier says nothing of the warnings that a log ends on. */
function endsOnWarnings({ analysis, whole }: OneLog): boolean {
  const overAt = Math.max(0, ...analysis.diagnoses.map((fault) => analysis.writtenAt(fault.overAt ?? 0)));
  return whole.lines.slice(-2).every(({ number, text }) => number > overAt && isLoggedAsWarning(text));
}

/** Only a failure that is seen to end is a sign of health. */
const isUnclear = (asked: AskedLogs) =>
  !hasFault(asked) &&
  (pastOf(asked).length === 0 || unknownErrorsIn(asked).length > 0 || asked.logs.some(endsOnWarnings));

function verdictOn(asked: AskedLogs): Omit<Hop, 'label'> {
  const causes = asked.standing.filter(
    (fault) => fault.severity !== 'info' && !explainerOf(fault, besides(fault, asked)),
  );
  if (hasFault(asked)) return { status: 'failed', text: `${unique(causes.map(keyOfLogged)).length} recognised` };
  if (!isUnclear(asked)) return { status: 'ok', text: 'all recovered' };
  const noError = unknownErrorsIn(asked).length > 0 ? '' : ', and no line reads as an error';
  return { status: 'untested', text: `no known fault recognised${noError}` };
}

function howItEnded({ summary, quote, over = '', overAt, log }: FaultInLog): string {
  const line = overAt === undefined ? '' : `line ${log.analysis.writtenAt(overAt)} `;
  return `${placeOf(asWritten(log, quote))}: ${summary}; ${line}${over}`;
}

/** The text that was given as a file, or the live logs that `logs` asks for. */
export const wholeLogs: Subject<AskedLogs> = {
  area: 'Logs',
  kinds: [Log],
  abstract: true,
  all: (view) =>
    givenLogs(view).some(({ analysis }) => saysAnything(analysis)) ? [ref(Log, undefined, 'the input')] : [],
  load,
  path(_view, asked) {
    const lines = asked.logs.reduce((sum, log) => sum + log.count, 0);
    const read: Hop = { label: 'Read', status: lines > 0 ? 'ok' : 'untested', text: count(lines, 'line') };
    return lines > 0 ? [read, { label: 'Failures', ...verdictOn(asked) }] : [read];
  },
  isInconclusive: (_view, asked) => isUnclear(asked),
  appendices: (_view, asked) =>
    [
      { title: 'Over by the end of the log, so no fault', lines: pastOf(asked).map(howItEnded) },
      {
        title: 'The most frequent errors',
        lines: hasFault(asked) ? [] : unknownErrorsIn(asked).slice(0, MOST_LISTED).map(cite),
      },
    ].flatMap(({ title, lines }) => (lines.length > 0 ? { title, lines: lines.slice(0, MOST_LISTED) } : [])),
};
