import { byHand, inlineCommand, kubectl, sourceOf } from '../../actions/index.ts';
import { callsOf, defineCheck, type Dependency, type Fault, fromLog, type Severity, View } from '../../engine/index.ts';
import { behind, servicesCalledBy } from '../../facts/calls/called.ts';
import { textOfError } from '../../facts/calls/callee.ts';
import { suspectsOf, timingOf } from '../../facts/calls/failing.ts';
import { requestsOf } from '../../facts/calls/served.ts';
import { badNodeUnder, ownThrottling, whatSlows } from '../../facts/calls/waits.ts';
import { RECENT_MS } from '../../k8s/probes/calls.ts';
import { isException, remedyForWords } from '../../logs/own-words.ts';
import { describeShare } from '../../logs/requests/failures.ts';
import { adviceForLine } from '../../signatures/match.ts';
import { isVague } from '../../signatures/signature.ts';
import { badAnswer } from '../../signatures/topics/vague.ts';
import { ageOf, formatDuration, MINUTE, SECOND, uncapitalised } from '../../text/index.ts';
import { afterEditedSetting } from './lib/edited-setting.ts';
import { type Call, calleeName, failingCall, serverOf, sinceRollout } from './lib/failing-call.ts';
import { calleesThatBeganWith, rolloutAt, sinceRevision } from './lib/onset.ts';
import { replaceOdd, REQUESTS } from './lib/replicas.ts';
import { intervalOf, isNew } from './lib/severity.ts';

/** Most programs log an error now and then, while nearly all of their work succeeds. */
const LEAST_SHARE = 0.2;
/** With no requests to go by, a program whose log is nearly all one error is taken not to work. */
const NEARLY_ALL = 0.8;
const LONGEST_INTERVAL_MS = 10 * SECOND;
const STUCK_ON_A_MESSAGE =
  'It logs nothing else now. If it reads a queue, one message may be delivered again and again: move that to a dead-letter queue';
const MAY_BE_WAITING = /timed? ?out|deadline|broken pipe|reset by|lost connection|\bEOF\b|unavailable|blocked/i;

const HUNG_UP = /reset by peer|broken pipe|ECONNRESET|EPIPE/i;

/** A server that calls nothing is hung up on by its clients, and by TCP probes: the kubelet's, and our own. */
function mayBeOfClients(view: View, { error, container, pod, host }: Call): boolean {
  const listens = [container.ports?.[0], container.readinessProbe?.tcpSocket, container.livenessProbe?.tcpSocket].some(
    Boolean,
  );
  return listens && !host && HUNG_UP.test(error.line) && servicesCalledBy(view, pod).length === 0;
}

function severityOf(view: View, call: Call, isOfRelease: boolean): Severity | undefined {
  const { error, felt, isServing, isServer, service, pod, status } = call;
  if (felt && !error.isMild) return 'error';
  if (error.isMild && !service) return undefined;
  const isFresh = isNew(call) || isOfRelease;
  if (error.share < LEAST_SHARE && !(isOfRelease && isException(error.line))) return undefined;
  // A server logs its clients' mistakes, and the platform's own controllers complain all day.
  if (isServer || intervalOf(error) > LONGEST_INTERVAL_MS || mayBeOfClients(view, call)) return 'info';
  // The pods of the last revision may have logged it too.
  if (error.isMild || isServing)
    return isNew(call) || felt || (isOfRelease && !error.isMild && isException(error.line)) ? 'warning' : 'info';
  if (error.share < NEARLY_ALL) return isNew(call) && isException(error.line) ? 'error' : isFresh ? 'warning' : 'info';
  const isYoung = !error.isFromStart && ageOf(status.state?.running?.startedAt, view.now) < RECENT_MS;
  // Some programs log nothing but errors, whatever else they do.
  const hasStopped = isOfRelease || isYoung || (isFresh && (error.hasDisplacedWork ?? isException(error.line)));
  if (hasStopped) return 'error';
  return !isFresh && /^(?:kube|openshift)-/.test(pod.metadata.namespace ?? '') ? 'info' : 'warning';
}

function novelty(view: View, call: Call, revision: string): string {
  const { quietFrom = 0, failingFrom = 0 } = timingOf(call) ?? {};
  if (call.odd?.isOfRevision) return 'it is new with this revision';
  if (revision && !isNew(call)) return 'it has been there since the pods of this revision started';
  if (isNew(call))
    return `it is new: the container ran for ${formatDuration(failingFrom - Math.max(quietFrom, view.now - RECENT_MS))} before without it`;
  const isWhole = failingFrom - Date.parse(call.status.state?.running?.startedAt ?? '') < MINUTE;
  return `${isWhole ? 'it has been there since the container started' : 'it goes back as far as the log was read'}${call.isServing ? ', and requests succeed' : ''}`;
}

/** Ties it to what changed as it began: a setting that it names, its release, its server's, or else any one setting. */
function withChange(view: View, call: Call, fault: Fault, isOfRelease: boolean): Fault {
  const { workload, error, felt } = call;
  const edited = afterEditedSetting(view, call, fault);
  if (edited) return edited;
  const server = isOfRelease ? undefined : serverOf(view, call);
  const revision = server && sinceRevision(rolloutAt(view, server, error.span?.first));
  if (server && revision) {
    const summary = `Its client ${workload.ref.name} fails${revision}: ${error.words}`;
    return sinceRollout(view, call, server, { ...fault, object: sourceOf(server), summary });
  }
  const rolledOut = sinceRollout(view, call, workload, fault);
  const hasCommand = rolledOut.fixes.some(({ actions }) => actions.length > 0);
  return (felt && !hasCommand ? afterEditedSetting(view, call, fault, true) : undefined) ?? rolledOut;
}

/** A better known error of its own, and what it calls or waits for. */
function mayExplain(view: View, call: Call, isOfRelease: boolean): Dependency[] {
  const { workload, container, service, pod, error } = call;
  const own = { ...callsOf(workload.ref), accepts: ({ key }: Fault) => key !== container.name && key !== REQUESTS };
  const mayBeWaiting = MAY_BE_WAITING.test(error.line);
  if (!service && !mayBeWaiting && error.signature !== badAnswer)
    return [own, ...(isOfRelease ? [] : calleesThatBeganWith(view, call))];
  const callees = service ? [service] : servicesCalledBy(view, pod);
  return [
    own,
    ...(service ? suspectsOf(view, call) : behind(view, callees)),
    ...(mayBeWaiting ? [ownThrottling(workload.ref), ...whatSlows(view, [pod], callees)] : []),
  ];
}

export const errorRepeats = defineCheck({
  id: 'call-error-repeats',
  title: 'A Ready pod keeps logging an error that no other check explains',
  explanation: `The error is of no known kind, so the finding is in its own words. It is an error where the pod's requests fail with it,
or where it is new and nearly all that the pod logs. It is a warning where it is new and requests succeed, as is a new warning
about a server that the pod calls. What has always been there while requests succeed is a note, and a rare error is not reported.`,
  subject: failingCall,
  aspect: 'calls',
  run(view, call) {
    const { stage, error, workload, container, pod, felt, odd } = call;
    if (stage !== 'other') return undefined;
    const { signature, names, line, span, isFromStart } = error;
    const revision = sinceRevision(rolloutAt(view, workload, span?.first, isFromStart));
    const severity = severityOf(view, call, revision !== '');
    if (!severity && error.isMild) return undefined;
    const advice = signature && !isVague(signature) ? adviceForLine(signature, names, line) : undefined;
    const words = advice ? uncapitalised(advice.summary) : error.words;
    const logs = kubectl(pod.metadata.namespace, 'logs', pod.metadata.name, '-c', container.name);
    const remedy = advice?.fixes[0] ? byHand(advice.fixes[0].summary) : remedyForWords(textOfError(error));
    const sort = error.isMild ? `a warning about ${calleeName(call)}` : 'an error';
    const isNote = !severity || severity === 'info';
    // Where it logs requests, they show whether the error does harm.
    const mayBeCause =
      requestsOf(view, pod).length === 0 &&
      (!span || (intervalOf(error) < 3 * LONGEST_INTERVAL_MS && (isNew(call) || revision !== '')));
    const isStuck =
      !call.isServer &&
      error.hasDisplacedWork &&
      requestsOf(view, pod).length === 0 &&
      !remedy.steps?.join().includes('dead-letter');
    const fault: Fault = {
      object: sourceOf(workload),
      key: container.name,
      severity: severity ?? 'info',
      confidence: 'likely',
      summary: felt
        ? `It fails ${describeShare(felt)}${revision}: ${words}`
        : `Container ${container.name} is Ready, but keeps logging ${sort}${revision}: ${words}`,
      evidence: span ? [fromLog(novelty(view, call, revision))] : [],
      fixes: [
        ...replaceOdd(odd),
        {
          ...remedy,
          steps: [
            ...(remedy.steps ?? []),
            ...(isStuck ? [STUCK_ON_A_MESSAGE] : []),
            `Read the whole log: ${inlineCommand(view, logs)}`,
          ],
        },
      ],
      // Where its callers fail, it is the best that is known.
      ...(isNote && mayBeCause && { untilNeeded: { isHidden: !severity } }),
      dependsOn: isNote ? [] : [...mayExplain(view, call, revision !== ''), ...badNodeUnder(odd?.failing)],
    };
    if (!severity && !fault.untilNeeded) return undefined;
    return isNote ? fault : withChange(view, call, fault, revision !== '');
  },
});
