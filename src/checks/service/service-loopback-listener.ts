import { defineCheck, groupBy } from '../../engine/index.ts';
import { loopbackFault } from '../../facts/network/loopback.ts';
import { surveyPorts } from '../../facts/network/port-survey.ts';
import { services } from '../../facts/subjects/services.ts';

export const loopbackListener = defineCheck({
  id: 'service-loopback-listener',
  title: 'The pods behind a Service listen on loopback only',
  explanation: `The port answers from inside the pod, which is why kubectl port-forward works, but is refused at the
    pod's address, where a Service sends traffic. The program must listen on 0.0.0.0, or on :: for IPv6.

    Where a NetworkPolicy isolates the pod, a refusal may be the policy's doing, and behind a mesh's sidecar there is
    none to see. Then only --probe deep, which reads the pod's sockets, reports this.

    Tiller on localhost is Helm 2's own advice, so that is a note unless tcp asks about its port.`,
  subject: services,
  aspect: 'availability',
  run: (view, service) =>
    surveyPorts(view, service).flatMap(({ samples }) => {
      const bound = samples.filter(({ state }) => state === 'loopback');
      return [...groupBy(bound, ({ backend }) => backend).values()].map((alike) => loopbackFault(view, alike));
    }),
});
