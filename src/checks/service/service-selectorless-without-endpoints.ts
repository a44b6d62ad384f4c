import { defineCheck, describeRef, formatLabels, fromObject, only, refOf, unique } from '../../engine/index.ts';
import type { Fault, View } from '../../engine/index.ts';
import { setSelector } from '../../facts/network/selectors.ts';
import { services } from '../../facts/subjects/services.ts';
import { byHand } from '../../fixes/index.ts';
import type { Service } from '../../k8s/kinds/index.ts';
import { endpointsOf, portsInQuestion, slicesOf } from '../../k8s/network/backends.ts';
import { protocolOf, selectorOf } from '../../k8s/network/ports.ts';
import { controllerRefOf } from '../../k8s/workload.ts';
import { listOf, MINUTE } from '../../text/index.ts';
import { intendedWorkloads } from './lib/intended-workload.ts';
import { editPort } from './lib/other-ports.ts';

function withoutEndpoints(view: View, service: Service): Fault {
  const { name, creationTimestamp } = service.metadata;
  const { all } = endpointsOf(view, service);
  const isManaged = !!controllerRefOf(service);
  const meant = all.length > 0 || isManaged ? undefined : only(intendedWorkloads(view, service));
  const inSweep = isManaged ? 'info' : 'warning';
  const addSlice = byHand(
    `Create an EndpointSlice with the label kubernetes.io/service-name=${name}`,
    "Give its ports the names of the Service's",
    `An Endpoints object counts too, but only if it is named ${name}, as the Service is`,
  );
  return {
    object: refOf(service),
    severity: view.scope.sweep && !meant ? inSweep : 'error',
    confidence: 'confirmed',
    summary: `It has no selector, and ${all.length > 0 ? 'none of its endpoints is ready' : 'nothing has given it endpoints'}`,
    evidence: [
      fromObject(
        all.length > 0
          ? `0 of ${all.length} endpoints are ready`
          : `no EndpointSlice labelled kubernetes.io/service-name=${name} has an address`,
      ),
      ...(meant ? [fromObject(`${describeRef(meant.owner)} looks like its workload`)] : []),
    ],
    fixes: [
      ...(meant?.selector ? [setSelector(service, meant.selector, `Select ${formatLabels(meant.selector)}`)] : []),
      all.length > 0 ? byHand('Mend whatever writes its EndpointSlice, or mark an endpoint ready') : addSlice,
    ],
    grace: { since: creationTimestamp, ms: MINUTE },
  };
}

/** A Service's port finds its endpoints' port by name, whatever the numbers. */
function* unmatchedPorts(view: View, service: Service): Iterable<Fault> {
  const offered = slicesOf(view, service).flatMap(({ ports }) => ports ?? []);
  const taken = (service.spec?.ports ?? []).map(({ name = '' }) => name);
  for (const port of portsInQuestion(view, service)) {
    const alike = unique(offered.filter((each) => protocolOf(each) === protocolOf(port)).map(({ name = '' }) => name));
    if (alike.includes(port.name ?? '') || service.spec?.clusterIP === 'None') continue;
    const spare = only(alike.filter((name) => !taken.includes(name)));
    const named = (name = '') => (name ? `"${name}"` : 'unnamed');
    const rename =
      spare !== undefined &&
      (spare || taken.length === 1) &&
      editPort(service, port, 'name', spare, spare ? `Name the port "${spare}"` : "Drop the port's name");
    yield {
      object: refOf(service),
      key: String(port.port),
      severity: 'error',
      confidence: 'confirmed',
      summary: `Port ${port.port} is ${named(port.name)}, and its endpoints have no port of that name`,
      evidence: [fromObject(`its EndpointSlices' ${protocolOf(port)} ports: ${listOf(alike.map(named)) || 'none'}`)],
      fixes: [rename || byHand('Give the port the same name and protocol in the Service and in its endpoints')],
    };
  }
}

export const selectorlessWithoutEndpoints = defineCheck({
  id: 'service-selectorless-without-endpoints',
  title: 'A Service without a selector has no endpoints',
  explanation: `A Service without a selector forwards to the addresses in EndpointSlices that a person or a controller
    writes. There are none that are ready, or their port has another name than the Service's, which is how the two are
    matched. Where a workload looks like the one that was meant, the selector was probably left out.`,
  subject: services,
  aspect: 'availability',
  run(view, service) {
    // A headless one without ports only reserves a name.
    if (selectorOf(service) || service.spec?.type === 'ExternalName' || !service.spec?.ports?.length) return [];
    return endpointsOf(view, service).ready.length === 0
      ? [withoutEndpoints(view, service)]
      : unmatchedPorts(view, service);
  },
});
