import { defineCheck, fromObject } from '../../engine/index.ts';
import { dependenciesOfStuck, isStuck } from '../../facts/stuck-pods.ts';
import { workloads } from '../../facts/subjects/workloads.ts';
import { isActive } from '../../k8s/pods.ts';
import { desiredPods } from '../../k8s/workload.ts';
import { DELETION_GRACE_MS } from './lib/finalizers.ts';

export const replacementBlocked = defineCheck({
  id: 'deletion-blocks-replacement',
  title: 'A new pod waits for an old one that is stuck terminating',
  explanation:
    'A StatefulSet, and a Deployment with the strategy Recreate, start no pod until the old one is gone. This is a symptom: what ' +
    'holds the old pod is reported in its place.',
  subject: workloads,
  aspect: 'availability',
  *run(view, { ref: object, controller, pods }) {
    const waits =
      controller?.kind === 'StatefulSet' ||
      (controller?.kind === 'Deployment' && controller.spec?.strategy?.type === 'Recreate');
    if (!waits || pods.filter(isActive).length >= (desiredPods(controller) ?? 0)) return;
    const stuck = pods.filter((pod) => isStuck(view, pod));
    const [pod] = stuck;
    if (!pod) return;
    yield {
      object,
      severity: 'error',
      confidence: 'confirmed',
      summary: `No new pod starts until ${pod.metadata.name} is gone`,
      evidence: [fromObject(`pod ${pod.metadata.name} is stuck terminating`)],
      fixes: [],
      grace: { since: pod.metadata.deletionTimestamp, ms: DELETION_GRACE_MS },
      dependsOn: dependenciesOfStuck(view, stuck),
    };
  },
});
