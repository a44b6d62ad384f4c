import {
  availabilityOf,
  defineCheck,
  describeRef,
  doctor,
  fromObject,
  refKey,
  refOf,
  uniqueBy,
} from '../../engine/index.ts';
import { services } from '../../facts/subjects/services.ts';
import { backendsOf, selectedControllers, selectedPods } from '../../k8s/network/backends.ts';
import { isReady, notReadySince } from '../../k8s/pods.ts';
import { desiredPods, workloadRefOf } from '../../k8s/workload.ts';
import { count, latest, listOf, MINUTE } from '../../text/index.ts';

export const noReadyEndpoints = defineCheck({
  id: 'service-no-ready-endpoints',
  title: 'None of the pods behind a Service is ready',
  explanation: `The selector is right, but its pods are not ready, or have not been created. This is a symptom: it is
    folded into whatever is wrong with the workload, and is shown by itself only where no cause could be found.`,
  subject: services,
  aspect: 'availability',
  *run(view, service) {
    const pods = selectedPods(view, service);
    if (pods.some(isReady) || (pods.length > 0 && service.spec?.publishNotReadyAddresses)) return;
    const idle =
      pods.length > 0 ? [] : selectedControllers(view, service).filter((controller) => desiredPods(controller));
    const owners = uniqueBy(
      [...backendsOf(view, service).map(({ owner }) => owner), ...idle.map(workloadRefOf)],
      refKey,
    );
    if (owners.length === 0) return;
    const names = listOf(owners.map(describeRef));
    const since = latest([...pods.map(notReadySince), ...idle.map(({ metadata }) => metadata.creationTimestamp)]);
    yield {
      object: refOf(service),
      severity: 'error',
      confidence: 'confirmed',
      summary: `It has no ready endpoints: ${names} has no ready pod`,
      evidence: [
        fromObject(
          pods.length > 0 ? `the selector matches ${count(pods.length, 'pod')}, none ready` : `${names} has no pods`,
        ),
      ],
      fixes: [
        {
          summary: 'See why the pods are not ready',
          risk: 'safe',
          commands: [doctor(service.metadata.namespace, 'pod')],
        },
      ],
      grace: { since, ms: MINUTE },
      dependsOn: owners.map(availabilityOf),
    };
  },
});
