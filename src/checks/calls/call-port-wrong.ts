import {
  defineCheck,
  describeRef,
  fromObject,
  fromProbe,
  refOf,
  type Evidence,
  type View,
} from '../../engine/index.ts';
import { listeningOn, hasNoListener } from '../../facts/network/listening.ts';
import { byHand, offer } from '../../actions/index.ts';
import type { Service } from '../../k8s/kinds/index.ts';
import { readyPods } from '../../k8s/network/backends.ts';
import { isHeadless, podPortOf, targetOf } from '../../k8s/network/ports.ts';
import { lastEditOf } from '../../k8s/writes.ts';
import { listOf } from '../../text/index.ts';
import { failingCall, type Call } from './lib/failing-call.ts';
import { meantPort } from './lib/meant-address.ts';
import { correctPort, settingFault } from './lib/repoint.ts';

/** Nothing maps the ports of a headless Service, so only its pods can tell. */
function refusedByPods(view: View, service: Service, port: number): Evidence | undefined {
  const [pod] = readyPods(view, service);
  const listening = pod && listeningOn(view, pod, port, { suspect: true });
  return listening && hasNoListener(listening)
    ? fromProbe(`port ${port} ${listening.seen} on ${pod.metadata.name}`)
    : undefined;
}

/** Offering the port leaves the caller as it is. */
function offerIt(view: View, service: Service, port: number, right: number | undefined) {
  const [pod = {}] = readyPods(view, service);
  const meant = service.spec?.ports?.find((each) => each.port === right);
  const podPort = meant && !isHeadless(service) ? podPortOf(meant, pod) : undefined;
  return podPort === undefined ? undefined : { ...offer(service, port, podPort), target: refOf(service) };
}

function movedAway(service: Service, { status }: Call) {
  const edit = lastEditOf(service, 'spec.ports');
  return edit?.time && edit.time > (status.state?.running?.startedAt ?? '') ? edit : undefined;
}

export const portWrong = defineCheck({
  id: 'call-port-wrong',
  title: 'A Ready pod dials a port that the Service does not have',
  explanation: `A Service forwards only the ports that it lists; a connection to any other hangs or is refused. The finding is on
    the setting that holds the port. It is on the Service where its ports were edited after the caller started, or where
    the caller's port is in its image or a Secret.`,
  subject: failingCall,
  aspect: 'calls',
  run(view, call) {
    const { stage, service, port, destination, address, workload } = call;
    if (stage !== 'connection' || !service || !port || service.spec?.type === 'ExternalName') return undefined;
    const ports = service.spec?.ports ?? [];
    const isDirect = isHeadless(service) || destination?.is === 'pod';
    if (ports.length === 0 || ports.some((each) => each.port === port || (isDirect && targetOf(each) === port)))
      return undefined;
    const probed = isDirect && address ? refusedByPods(view, service, port) : undefined;
    if (isDirect && !probed) return undefined;

    const { name } = service.metadata;
    const right = meantPort(call, service);
    const offered = listOf(
      ports.map((each) => each.port),
      6,
    );
    const evidence = [fromObject(`${describeRef(refOf(service))} has port ${offered}`), ...(probed ? [probed] : [])];
    const corrected = right === undefined ? undefined : correctPort(view, call, right);
    const offering = offerIt(view, service, port, right);
    const edit = movedAway(service, call);
    if (offering && (edit ?? !address)) {
      return {
        object: refOf(service),
        key: String(port),
        severity: 'error',
        confidence: 'confirmed',
        summary: `${workload.ref.name} dials this Service on port ${port}, but it has only port ${offered}`,
        evidence: [
          ...evidence,
          ...(edit ? [fromObject(`${edit.manager} changed its ports after ${call.pod.metadata.name} started`)] : []),
        ],
        fixes: [offering, corrected ?? byHand(`Have ${workload.ref.name} dial port ${right ?? offered}`)],
      };
    }
    const fixes = [corrected, offering]
      .flatMap((fix) => fix ?? [])
      .sort((a, b) => Number(b.actions.length > 0) - Number(a.actions.length > 0));
    return settingFault(
      view,
      call,
      address?.portSetting,
      address && !address.port ? `no port, so ${port} is used` : `port ${port}`,
      {
        summary: `${workload.ref.name} dials ${name}:${port}, but that Service has only port ${offered}`,
        evidence,
        fixes: fixes.length > 0 ? fixes : [byHand(`Dial port ${offered}, or add port ${port} to Service ${name}`)],
      },
    );
  },
});
