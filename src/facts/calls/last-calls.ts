import {
  availabilityOf,
  callsOf,
  type Fault,
  fromLog,
  fromObject,
  isDefined,
  memoized,
  refOf,
  unique,
  type View,
} from '../../engine/index.ts';
import type { Service } from '../../k8s/kinds/index.ts';
import { isMeshSidecar } from '../../k8s/mesh.ts';
import { commandLine, hostsInCommand, type NamedHost } from '../../k8s/named-hosts.ts';
import { errorInLastWords, type RepeatedError } from '../../logs/calls/repeated-errors.ts';
import { crashLogged } from '../../signatures/topics/programs.ts';
import { notReached } from '../../signatures/topics/vague.ts';
import { holdsWord } from '../../text/index.ts';
import { logOf } from '../containers/container-log.ts';
import { measuredLackBehind } from '../containers/own-lack.ts';
import { describeContainer, type Trouble } from '../containers/trouble.ts';
import { addressesGivenTo, serviceAt } from './addresses.ts';
import { selects } from './callee.ts';
import { type FailingCall, suspectsOf, toCall } from './failing.ts';

// The calls that a container which crashes, stays unready or waits ends on. They are judged as a Ready pod's are.

/** Programs that wait for something say so in words of their own. */
const CANNOT_REACH =
  /connect|(?:not|n't|to) reach|unreachable|unavailable|refused|timed? ?out|resolve|bad address|no response|waiting for|not (?:ready|reachable|up)|giving up/i;
const PASSING_REMARK = /\b(?:warn(?:ing)?|info|debug)\b|^[IW]\d{4} /i;
const FAILED = /cannot|can't|could not|couldn't|unable|fail|error|fatal|unreachable|timed? ?out/i;
const LAST_LINES = 5;
/** A stack trace may give the cause and the host this many lines apart. */
const AROUND = 12;

const waitFor = (line: string, { host, port }: Partial<NamedHost>): RepeatedError => ({
  signature: notReached,
  names: host ? { host, port: port?.toString() } : {},
  line,
  words: line,
  count: 1,
  share: 1,
  isFromStart: true,
});

/** The known error that a container ends on or is stuck at, rather than one that it got over. */
function lastError(view: View, trouble: Trouble): RepeatedError | undefined {
  const { lines, failures } = logOf(view, trouble);
  const known = failures.find(({ signature }) => signature !== crashLogged && signature !== undefined);
  if (!known)
    return lines
      .slice(-LAST_LINES)
      .map((line) => errorInLastWords([line]))
      .findLast(isDefined);
  const isPassing = PASSING_REMARK.test(known.line) && !CANNOT_REACH.test(lines.at(-1) ?? '');
  if (isPassing && trouble.problem === 'crashing') return undefined;
  const { signature, names, line, place } = known;
  const message = errorInLastWords(lines.slice(Math.max(0, place - AROUND), place + AROUND));
  const error = message?.signature === signature && !names.host ? message : undefined;
  // nslookup reports each name of the search path, and only the command has the one that was asked for.
  const asked = hostsInCommand(trouble.container).find(({ host }) => names.host?.startsWith(`${host}.`) ?? false);
  const peer = asked && { host: asked.host, port: asked.port?.toString() ?? names.port };
  return error ?? { ...waitFor(line, {}), signature, names: { ...names, ...peer }, count: known.count };
}

const wordsOfWaiting = (view: View, trouble: Trouble) =>
  logOf(view, trouble)
    .lines.slice(-LAST_LINES)
    .findLast((text) => CANNOT_REACH.test(text));

/** Where no error is known: the hosts that an init container's command tries, or one that a failing line spells out. */
function waitsOf(view: View, trouble: Trouble): RepeatedError[] {
  const { pod, container, role, problem } = trouble;
  const line = wordsOfWaiting(view, trouble);
  const isLoop = problem === 'initialising' && /\b(?:until|while|wait)/.test(commandLine(container));
  // A loop goes on waiting whatever becomes of each try, even if its tool crashes or complains.
  if (!isLoop && logOf(view, trouble).failures.some(({ signature }) => signature && signature !== crashLogged))
    return [];
  const given =
    line && FAILED.test(line) && !PASSING_REMARK.test(line)
      ? addressesGivenTo(view, pod.metadata.namespace, pod, container)
      : [];
  const spelt = given.find(({ host, port }) => port && holdsWord(line ?? '', `${host}:${port}`));
  if (line && spelt) return [waitFor(line, spelt)];
  const dialled = role === 'init container' && (line ?? isLoop) ? hostsInCommand(container) : [];
  const mentioned = dialled.filter(({ host }) => holdsWord(line ?? '', host.split('.')[0] ?? ''));
  return (mentioned.length > 0 ? mentioned : dialled).map((each) => waitFor(line ?? '', each));
}

export const lastCallsOf = memoized((view, trouble: Trouble): FailingCall[] => {
  const { pod, container, status, role, problem } = trouble;
  if (problem === 'waiting' || isMeshSidecar(container.name)) return [];
  const callsIn = (errors: readonly RepeatedError[]) =>
    view
      .each(errors, (error) => toCall(view, { pod, container, status, role }, error))
      .flat()
      .filter(
        ({ stage, host }) => stage !== 'other' && host !== pod.metadata.name && (!host || host !== pod.spec?.hostname),
      );
  const logged = callsIn([lastError(view, trouble)].filter(isDefined));
  return logged.length > 0 ? logged : callsIn(waitsOf(view, trouble));
});

/** The call that did not get as far as its server. */
export const unreachedCallOf = (view: View, trouble: Trouble): FailingCall | undefined =>
  lastCallsOf(view, trouble).find(({ stage }) => stage === 'lookup' || stage === 'connection');

/** The Services that a container may be waiting for: those that it dials, or else those that its words or settings name. */
export const awaitedServices = memoized((view, trouble: Trouble): Service[] => {
  const { pod, container, problem } = trouble;
  const { namespace } = pod.metadata;
  const calls = lastCallsOf(view, trouble);
  const isOther = (service: Service | undefined): service is Service => !!service && !selects(service, pod);
  if (calls.length > 0) return unique(calls.map(({ service }) => service).filter(isOther));
  const line = isMeshSidecar(container.name) ? undefined : wordsOfWaiting(view, trouble);
  const isOtherFailure = logOf(view, trouble).failures.some(
    ({ signature }) => signature && signature.stage !== 'lookup' && signature.stage !== 'connection',
  );
  if (isOtherFailure || !(line ?? problem === 'initialising')) return [];
  const given = line ? addressesGivenTo(view, namespace, pod, container) : hostsInCommand(container);
  const mentioned = given.filter(({ host }) => holdsWord(line?.toLowerCase() ?? '', host.split('.')[0] ?? ''));
  const said = /(?:waiting for|connect(?:ing)? to|reach) (?:service )?([a-z][a-z\d.-]*[a-z\d])/i.exec(line ?? '')?.[1];
  const hosts = mentioned.length > 0 ? mentioned : [...given, ...(said ? [{ host: said }] : [])];
  return unique(view.each(hosts, ({ host }) => serviceAt(view, namespace, pod, host)).filter(isOther));
});

/** Makes a container's fault a symptom of whatever is wrong with what it can't reach. */
export function waitingOnPeers(view: View, trouble: Trouble): Pick<Fault, 'dependsOn' | 'passOn'> {
  const { pod, problem } = trouble;
  // The container's own Service is down because it is.
  const calls = lastCallsOf(view, trouble).filter(
    ({ service, stage }) => !selects(service, pod) && ['lookup', 'connection', 'answer'].includes(stage),
  );
  const awaited = awaitedServices(view, trouble).filter((service) =>
    lastCallsOf(view, trouble).every((call) => call.service !== service),
  );
  const peers = [
    ...calls.flatMap((call) => suspectsOf(view, call)),
    ...awaited.map((service) => availabilityOf(refOf(service))),
  ];
  // The recent log of a container that runs may show an old setting, or a server that turns it away.
  const lacks = logOf(view, trouble).failures.flatMap(({ signature }) => measuredLackBehind(refOf(pod), signature));
  const dependsOn = [...peers, ...lacks, ...(problem === 'unready' ? [callsOf(refOf(pod))] : [])];
  if (peers.length === 0) return { dependsOn };
  const line = calls[0]?.error.line || wordsOfWaiting(view, trouble);
  const who = `${describeContainer(trouble).toLowerCase()} of ${pod.metadata.name}`;
  return {
    dependsOn,
    passOn: [
      line
        ? fromLog(`${who}: ${line}`)
        : fromObject(`${who} waits for ${calls[0]?.host ?? awaited[0]?.metadata.name ?? 'DNS'}`),
    ],
  };
}
