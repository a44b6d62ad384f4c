import { availabilityOf, defineCheck, fromObject, groupBy, isDefined, ref } from '../../engine/index.ts';
import { stoppedWithNode } from '../../facts/nodes/state.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { byHand } from '../../actions/index.ts';
import { instancesOf } from '../../k8s/container-state.ts';
import { eventEvidence, eventsOf } from '../../k8s/events.ts';
import { Node, type Pod } from '../../k8s/kinds/index.ts';
import { describePods, isActive, isReady } from '../../k8s/pods.ts';
import { MINUTE } from '../../text/index.ts';

export const nodeRestarted = defineCheck({
  id: 'node-restarted',
  title: 'A node restarted, and its pods have not come back',
  explanation:
    'When a machine or its container runtime restarts, every container on it is recorded as ended in the same second, with ' +
    'code 255. No program crashed. The kubelet starts them again, so this is a note for two minutes; pods that stay down ' +
    "usually wait for the node's network plugin.",
  subject: workloads,
  aspect: 'availability',
  *run(view, workload) {
    const lostAt = (pod: Pod) =>
      instancesOf(pod)
        .filter(({ status }) => !status.state?.running)
        .map((instance) => stoppedWithNode(view, instance))
        .find(isDefined);
    const down = workload.pods.filter((pod) => isActive(pod) && !isReady(pod) && lostAt(pod));
    for (const [name, pods] of groupBy(down, ({ spec }) => spec?.nodeName ?? '')) {
      const [object, since] = [ref(Node, undefined, name), lostAt(pods[0])];
      const node = view.optional(() => view.get(Node, undefined, name));
      const reboot = node && eventsOf(view, node).find(({ reason }) => reason === 'Rebooted');
      const obstacle = eventsOf(view, pods[0]).find(
        ({ type, reason = '' }) => type === 'Warning' && /Sandbox|Network|Mount/i.test(reason),
      );
      const lost = fromObject(`${describePods(pods)}: ended with code 255 at ${since ?? ''}, and not running since`);
      yield {
        object,
        severity: 'error',
        confidence: reboot ? 'confirmed' : 'likely',
        summary: `The node ${reboot ? 'was rebooted' : 'or its container runtime restarted'}, and pods on it have not started again`,
        evidence: [...[reboot, obstacle].filter(isDefined).map((event) => eventEvidence(view, event)), lost],
        passOn: [lost],
        fixes: [
          byHand(
            `Find what keeps ${name} from starting its pods again`,
            "Check that the network plugin's pod on it is ready, then read `journalctl -u kubelet` there",
            'To learn why it restarted, read `journalctl -b -1 -e`',
          ),
        ],
        grace: { since, ms: 2 * MINUTE },
        dependsOn: [availabilityOf(object)],
      };
    }
  },
});
