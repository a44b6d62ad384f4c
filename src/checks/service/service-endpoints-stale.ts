import { byHand } from '../../actions/index.ts';
import { Cluster, defineCheck, type Fault, fromObject, ref, View } from '../../engine/index.ts';
import { abandonedLease } from '../../facts/leases.ts';
import { wholeCluster } from '../../facts/rights.ts';
import { workOf } from '../../facts/subjects/control-plane.ts';
import { services } from '../../facts/subjects/services.ts';
import { Service } from '../../k8s/kinds/index.ts';
import { familyOf } from '../../k8s/network/addresses.ts';
import { endpointsOf, readyPods, selectedPods } from '../../k8s/network/backends.ts';
import { podPortOf, selectorOf } from '../../k8s/network/ports.ts';
import { notReadySince, podAddresses } from '../../k8s/pods.ts';
import { ageOf, count, listOf, MINUTE } from '../../text/index.ts';

/** That is usual for a moment, so it counts only while the controller manager is known to have stopped. */
function endpointsOfLostPods(view: View, service: Service): Fault[] {
  if (view.origin !== 'cluster' || !selectorOf(service)) return [];
  const names = new Set(selectedPods(view, service).map(({ metadata }) => metadata.name));
  const lost = endpointsOf(view, service).ready.flatMap(({ targetRef }) =>
    targetRef?.name && !names.has(targetRef.name) ? targetRef.name : [],
  );
  if (lost.length === 0 || !abandonedLease(view, 'kube-system', 'kube-controller-manager')) return [];
  const evidence = [
    fromObject(
      `Service ${service.metadata.name} still sends traffic to ${listOf(lost)}, which ${lost.length > 1 ? 'have' : 'has'} gone`,
    ),
  ];
  return [
    {
      object: wholeCluster(view),
      severity: 'error',
      confidence: 'confirmed',
      summary: 'EndpointSlices are not being updated, so traffic goes to pods that have gone',
      evidence,
      passOn: evidence,
      fixes: [byHand('Restart kube-controller-manager')],
      dependsOn: [workOf('kube-controller-manager')],
    },
  ];
}

export const endpointsStale = defineCheck({
  id: 'service-endpoints-stale',
  title: 'Ready pods have not become endpoints',
  explanation: `Pods have matched a Service and been ready for over a minute, yet it has no ready endpoint.
    kube-controller-manager writes EndpointSlices, so it is stopped, has lost its lease or is being refused.`,
  subject: services,
  aspect: 'availability',
  *run(view, service) {
    const { ipFamilies = [], ports = [] } = service.spec ?? {};
    yield* endpointsOfLostPods(view, service);
    // Pods and slices are read a moment apart, so not even --grace shortens this.
    const isOld = (since: string | undefined) => ageOf(since, view.now) > MINUTE;
    const due = readyPods(view, service).filter(
      (pod) =>
        isOld(notReadySince(pod)) &&
        podAddresses(pod).some((address) => familyOf(address) === (ipFamilies[0] ?? 'IPv4')) &&
        ports.every((port) => podPortOf(port, pod) !== undefined),
    );
    if (due.length === 0 || !isOld(service.metadata.creationTimestamp) || endpointsOf(view, service).ready.length > 0)
      return;
    yield {
      object: ref(Cluster, undefined, view.context || 'cluster'),
      severity: 'error',
      confidence: 'likely',
      summary: 'EndpointSlices are not being updated, so ready pods get no traffic',
      evidence: [
        fromObject(
          `Service ${service.metadata.name} matches ${count(due.length, 'ready pod')}, and has no ready endpoint`,
        ),
      ],
      fixes: [byHand('Check kube-controller-manager', 'See that it runs, and read its log for "endpointslice"')],
      dependsOn: [workOf('kube-controller-manager')],
    };
  },
});
