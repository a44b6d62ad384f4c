import { withRollout } from '../../actions/index.ts';
import { availabilityOf, defineCheck, ref } from '../../engine/index.ts';
import { exitEvidence } from '../../facts/containers/container-log.ts';
import { limitOfPod, moreMemory } from '../../facts/containers/more-memory.ts';
import { describeContainer, failingContainers, faultOf } from '../../facts/containers/trouble.ts';
import { type Instance, lastExit } from '../../k8s/container-state.ts';
import { Node } from '../../k8s/kinds/index.ts';

/** Runtimes say OOMKilled too when the kernel kills the starting container itself; some only say it in words. */
export function ranOutOfMemory({ status }: Instance): boolean {
  const exit = lastExit(status);
  const words = `${exit?.message ?? ''} ${status.state?.waiting?.message ?? ''}`;
  return exit?.reason === 'OOMKilled' || words.includes('container init was OOM-killed');
}

export const workloadOutOfMemory = defineCheck({
  id: 'workload-out-of-memory',
  title: 'A container is killed for using too much memory',
  explanation:
    'The kernel kills a container that goes over its memory limit, or, where it has none, when its node runs out. How much it needs cannot be read from the cluster, so the fix doubles the limit. A container that was killed once and has run well since is not reported.',
  subject: failingContainers,
  run(view, { workload, trouble }) {
    if (trouble.problem !== 'crashing' || !ranOutOfMemory(trouble)) return undefined;
    const own = trouble.container.resources?.limits?.memory;
    const limit = own ?? limitOfPod(trouble);
    const node = trouble.pod.spec?.nodeName ?? '';
    const fault = {
      ...faultOf(workload, trouble),
      summary: limit
        ? `${describeContainer(trouble)} runs out of memory at ${own ? 'its' : "its pod's"} limit of ${limit}`
        : `${describeContainer(trouble)} has no memory limit, and is killed when node ${node} runs out of memory`,
      evidence: [exitEvidence(trouble)],
      fixes: moreMemory(workload, trouble),
      ...(!limit && { dependsOn: [availabilityOf(ref(Node, undefined, node))] }),
    };
    return withRollout(view, workload, trouble.pods, fault, { undoFirst: true });
  },
});
