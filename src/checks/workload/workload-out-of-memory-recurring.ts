import { sourceOf } from '../../actions/index.ts';
import { defineCheck, fromObject } from '../../engine/index.ts';
import { moreMemory } from '../../facts/containers/more-memory.ts';
import { describeContainer, livePods, troublesOf } from '../../facts/containers/trouble.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { type Instance, instancesOf, lastExit, runTime } from '../../k8s/container-state.ts';
import { ageOf, formatDuration, HOUR } from '../../text/index.ts';
import { ranOutOfMemory } from './workload-out-of-memory.ts';

export const memoryRunsOutAgain = defineCheck({
  id: 'workload-out-of-memory-recurring',
  title: 'A running container keeps running out of memory',
  explanation:
    'The container works now, but it has restarted at least three times, was killed for its memory within the last hour, and has not yet outlived that run. This is how a leak looks.',
  subject: workloads,
  aspect: 'upkeep',
  *run(view, workload) {
    const isRecurring = ({ status: { state, lastState, restartCount } }: Instance) => {
      const exit = lastState?.terminated;
      if (exit?.reason !== 'OOMKilled' || restartCount < 3 || !state?.running) return false;
      return ageOf(exit.finishedAt, view.now) < Math.min(HOUR, 1.5 * runTime(exit));
    };
    const found = livePods(view, workload).flatMap(instancesOf).find(isRecurring);
    const exit = found && lastExit(found.status);
    if (!exit || troublesOf(view, workload).some(ranOutOfMemory)) return;
    const ago = formatDuration(ageOf(exit.finishedAt, view.now));
    yield {
      object: sourceOf(workload),
      severity: 'warning',
      confidence: 'likely',
      summary: `${describeContainer(found)} ran out of memory after ${formatDuration(runTime(exit))}, and will again`,
      evidence: [fromObject(`${found.pod.metadata.name}: OOMKilled ${ago} ago, ${found.status.restartCount} restarts`)],
      fixes: moreMemory(workload, found),
    };
  },
});
