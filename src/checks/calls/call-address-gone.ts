import { byHand, restart } from '../../actions/index.ts';
import { defineCheck, fromObject, only } from '../../engine/index.ts';
import { servicesCalledBy } from '../../facts/calls/called.ts';
import { vacancyAt } from '../../facts/network/bare-address.ts';
import { Service } from '../../k8s/kinds/index.ts';
import { isLoopbackHost } from '../../k8s/named-hosts.ts';
import { isAddress } from '../../k8s/network/addresses.ts';
import { readyPods } from '../../k8s/network/backends.ts';
import { clusterIPsOf, isHeadless } from '../../k8s/network/ports.ts';
import { ageOf, formatDuration, latest } from '../../text/index.ts';
import { failingCall } from './lib/failing-call.ts';

export const addressGone = defineCheck({
  id: 'call-address-gone',
  title: 'A proxy still dials the address that a Service had before',
  explanation: `nginx, and any program that looks a name up only when it starts, keeps the address that it got then. The Service that its
settings name was made again since, or has other pods now, and nothing has the old address. A restart looks the name up again.`,
  subject: failingCall,
  aspect: 'calls',
  run(view, call) {
    const { stage, host = '', port, destination, address, pod, status, workload } = call;
    if (
      (stage !== 'connection' && stage !== 'answer') ||
      destination?.is !== 'outside' ||
      !isAddress(host) ||
      isLoopbackHost(host) ||
      address?.host === host
    )
      return undefined;
    const started = status.state?.running?.startedAt ?? '';
    const changedAt = (service: Service) =>
      (isHeadless(service)
        ? latest(readyPods(view, service).map(({ metadata }) => metadata.creationTimestamp))
        : service.metadata.creationTimestamp) ?? '';
    const service = only(
      servicesCalledBy(view, pod).filter(
        (each) => each.spec?.ports?.some((offered) => offered.port === port) && changedAt(each) > started,
      ),
    );
    const isNearby = service && clusterIPsOf(service).some((ip) => ip.split('.')[0] === host.split('.')[0]);
    const vacancy = service && vacancyAt(view, host);
    if (!service || !(vacancy ?? isNearby)) return undefined;
    const { name } = service.metadata;
    return {
      object: workload.ref,
      key: name,
      severity: 'error',
      confidence: vacancy ? 'confirmed' : 'likely',
      summary: `It still dials ${host}, the address that Service ${name} had when it started`,
      evidence: [
        fromObject(
          `Service ${name} ${isHeadless(service) ? 'got a new pod' : `was created anew, with ${clusterIPsOf(service).join(' and ')},`} ${formatDuration(ageOf(changedAt(service), view.now))} ago; ${pod.metadata.name} started before that`,
        ),
        fromObject(`nothing has the address ${host} now`),
      ],
      fixes: [
        restart(workload, `Restart ${workload.ref.name}, so that it looks ${name} up again`),
        byHand('Have it look names up while it runs: in nginx, with a resolver and a variable in proxy_pass'),
      ],
    };
  },
});
