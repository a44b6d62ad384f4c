import { defineCheck, fromLog, fromObject, uniqueBy, View } from '../../engine/index.ts';
import { replicasCalledBy, servicesCalledBy } from '../../facts/calls/called.ts';
import { selects } from '../../facts/calls/callee.ts';
import { recentLogsOf } from '../../facts/calls/callers.ts';
import { endTogether, failedRequestsOf } from '../../facts/calls/served.ts';
import { callers } from '../../facts/calls/subject.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { ownerOf } from '../../k8s/workload.ts';
import { wordingIn } from '../../logs/calls/failures-in.ts';
import { describeFailures, type FailingRequests } from '../../logs/requests/failures.ts';
import { count, formatDuration, MINUTE } from '../../text/index.ts';

/** What has only just stopped may be between two bursts, so it is noted without --since too. */
const JUST_NOW_MS = MINUTE;
/** Whether the requests of a workload that this one calls stopped failing at the same time. That one's note tells more. */
function endedWithCallee(view: View, pod: Pod, failing: FailingRequests): boolean {
  return replicasCalledBy(view, pod).some((replicas) => {
    const [callee] = replicas;
    const isBeside = callee && callee.metadata.namespace === pod.metadata.namespace;
    const theirs = isBeside ? failedRequestsOf(view, replicas) : undefined;
    const callsBack = isBeside && servicesCalledBy(view, callee).some((service) => selects(service, pod));
    return theirs?.isOver && !callsBack && endTogether(failing, theirs);
  });
}

export const failureStopped = defineCheck({
  id: 'call-failure-stopped',
  title: 'Requests or calls failed a while ago, and do not now',
  explanation: `Always a note. With --since it tells of requests that failed, errors that repeated and containers that crashed within that
time, as far as the logs go back. Without, it tells only of requests that failed within the last minute.`,
  subject: callers,
  aspect: 'calls',
  run(view, pods) {
    const { sinceMs } = view.scope;
    const ago = (time: number) => `${formatDuration(view.now - time)} ago`;
    const failing = failedRequestsOf(view, pods);
    const ended = (failing?.isOver && failing.failed.at(-1)?.time) || 0;
    const requests =
      failing && view.now - ended < (sinceMs ?? JUST_NOW_MS)
        ? [fromLog(`until ${ago(ended)}: ${describeFailures(failing)}`)]
        : [];
    const isWithin = (time = 0) => view.now - time < (sinceMs ?? -Infinity);
    const logs = sinceMs ? pods.flatMap((pod) => recentLogsOf(view, pod)) : [];
    const errors = logs.flatMap(
      ({ log }) => log?.errors.filter(({ isOver, isMild, span }) => isOver && !isMild && isWithin(span?.last)) ?? [],
    );
    const exits = logs.flatMap(({ instance: { pod, status } }) => {
      const exit = status.lastState?.terminated;
      const time = Date.parse(exit?.finishedAt ?? '');
      return exit?.exitCode && isWithin(time)
        ? fromObject(
            `${pod.metadata.name} ended with exit code ${exit.exitCode} (${exit.reason ?? 'Error'}) ${ago(time)}`,
          )
        : [];
    });
    const quoted = uniqueBy(errors, ({ line }) => wordingIn(line))
      .slice(0, 3)
      .map(({ line, count: times, span }) => fromLog(`${count(times, 'time')} until ${ago(span?.last ?? 0)}: ${line}`));
    const [pod, evidence] = [pods[0], [...requests, ...quoted, ...exits]];
    if (!pod || evidence.length === 0) return undefined;
    if (failing && requests.length > 0 && view.scope.sweep && endedWithCallee(view, pod, failing)) return undefined;
    if (!sinceMs) view.doubt();
    const what = requests.length > 0 ? 'Its requests failed' : errors[0] ? 'It kept logging an error' : 'It crashed';
    return {
      object: ownerOf(view, pod),
      severity: 'info',
      confidence: 'confirmed',
      summary: `${what}, and that has stopped`,
      evidence,
      fixes: [],
    };
  },
});
