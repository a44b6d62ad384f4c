import { formatLabels, type Hop, unique, type View } from '../../engine/index.ts';
import { Service } from '../../k8s/kinds/index.ts';
import { meshAround } from '../../k8s/mesh.ts';
import { isAddress } from '../../k8s/network/addresses.ts';
import { endpointsOf, portsInQuestion, readyPods, selectedPods } from '../../k8s/network/backends.ts';
import { aliasTarget } from '../../k8s/network/names.ts';
import { podPortOf, protocolOf, selectorOf, targetOf } from '../../k8s/network/ports.ts';
import { count, listOf } from '../../text/index.ts';
import { hasListener, isRefusing, type Listening } from '../network/listening.ts';
import { partyOf, verdictsOn } from '../network/policy-flows.ts';
import { isMeshKind, unjudgedMeshOf } from '../network/policy-set.ts';
import { namePolicies } from '../network/policy-wording.ts';
import { surveyPorts } from '../network/port-survey.ts';
import { silentPortsOf } from '../network/silence.ts';

export const untested = (label: string, why: string): Hop => ({
  label,
  status: 'untested',
  text: `not tested: ${why}`,
});

/** A hop whose objects could not be read says so, and the others are still shown. */
export function readable(view: View, label: string, hops: () => Hop[]): Hop[] {
  return view.optional(hops) ?? [untested(label, 'could not be read')];
}

function selectorHop(view: View, service: Service): Hop {
  const selector = selectorOf(service);
  if (!selector) return { label: 'Selector', status: 'ok', text: 'none: its endpoints are written for it' };
  const { length } = selectedPods(view, service);
  const text = `${formatLabels(selector)} matches ${length > 0 ? count(length, 'pod') : 'no pod'}`;
  return { label: 'Selector', status: length > 0 ? 'ok' : 'failed', text };
}

function endpointsHop(view: View, service: Service): Hop {
  const { all, ready } = endpointsOf(view, service);
  const names = new Set(view.optional(() => selectedPods(view, service))?.map(({ metadata }) => metadata.name));
  const lost =
    selectorOf(service) && view.origin === 'cluster' && names.size > 0
      ? ready.filter(({ targetRef }) => targetRef?.name && !names.has(targetRef.name))
      : [];
  if (lost.length > 0)
    return { label: 'Endpoints', status: 'warning', text: `${lost.length} of ${all.length} for a pod that has gone` };
  const some = ready.length < all.length ? 'warning' : 'ok';
  return {
    label: 'Endpoints',
    status: ready.length > 0 ? some : 'failed',
    text: all.length > 0 ? `${ready.length} of ${all.length} ready` : 'none',
  };
}

/** "8000 refused on 3 of 3 pods" */
export function listeningHop(view: View, port: string | number, samples: readonly Listening[], unreached = 0): Hop {
  const label = 'Pod port';
  const tested = samples.filter(({ state }) => state !== 'untested');
  const share = (some: readonly Listening[]) => `on ${some.length} of ${count(tested.length, 'pod')}`;
  const [refusing, answering] = [tested.filter(isRefusing), tested.filter(hasListener)];
  if (refusing.length > 0) return { label, status: 'failed', text: `${port} refused ${share(refusing)}` };
  if (tested.length === 0)
    return untested(label, view.scope.probe === 'off' ? 'probes are off' : `no probe reached port ${port}`);
  if (answering.length === 0) {
    return {
      label,
      status: 'warning',
      text: `${port} refused on localhost ${share(tested)}; it may be bound to the pod's address alone`,
    };
  }
  const how = answering.every(({ seen }) => seen === answering[0]?.seen) ? (answering[0]?.seen ?? '') : 'open';
  const text = `${port} ${how} ${share(answering)}`;
  if (answering.length < tested.length) return { label, status: 'warning', text };
  if (unreached === 0) return { label, status: 'ok', text };
  return { label, status: 'untested', text: `${text}; no probe reached ${unreached} more` };
}

function portHops(view: View, service: Service): Hop[] {
  const pods = readyPods(view, service);
  const surveys = surveyPorts(view, service);
  if (pods.length === 0) return [untested('Pod port', 'no pod is ready')];
  return portsInQuestion(view, service).map((port): Hop => {
    const target = targetOf(port);
    if (pods.every((pod) => podPortOf(port, pod) === undefined)) {
      return { label: 'Pod port', status: 'failed', text: `no pod has a ${protocolOf(port)} port named "${target}"` };
    }
    const silent = silentPortsOf(view, service).filter(({ pod, podPort }) => podPortOf(port, pod) === podPort);
    if (silent[0])
      return {
        label: 'Pod port',
        status: silent[0].isTelling ? 'failed' : 'untested',
        text: `${silent[0].podPort} opens, but gives no ${silent[0].protocol} answer on ${count(silent.length, 'pod')}`,
      };
    const { samples, unreached } = surveys.find((survey) => survey.port === port) ?? {};
    if (!samples) return untested('Pod port', `${target} is ${protocolOf(port)}`);
    return listeningHop(view, samples[0]?.podPort ?? target, samples, unreached);
  });
}

/** With a client to judge for, the mesh's policies are on the line of all policies. */
function meshHops(view: View, service: Service): Hop[] {
  const meshed = (view.optional(() => selectedPods(view, service)) ?? []).filter(meshAround);
  const [pod] = meshed;
  if (!pod) return [];
  const to = partyOf(view, pod);
  const limits = (service.spec?.ports ?? [])
    .flatMap((port) => podPortOf(port, pod) ?? [])
    .flatMap((port) => verdictsOn(view, { from: { addresses: [] }, to, port, protocol: 'TCP' }).verdicts)
    .flatMap(({ clauses }) => clauses.filter(({ policy, action }) => action === 'deny' && isMeshKind(policy)));
  if (limits.length > 0 && !view.scope.from)
    return [untested('Mesh', `who may connect is limited by ${namePolicies(limits)}; add --from POD`)];
  const names = unique(meshed.flatMap((each) => unjudgedMeshOf(view, each)?.name ?? []));
  return names.length > 0 && limits.length === 0
    ? [untested('Mesh', `${listOf(names)}'s own policies and mutual TLS`)]
    : [];
}

/** From a Service to its pods. */
export function backendHops(view: View, service: Service): Hop[] {
  if (service.spec?.type === 'ExternalName') {
    const target = aliasTarget(service);
    if (isAddress(service.spec.externalName ?? '')) {
      return [
        { label: 'Alias', status: 'failed', text: `${service.spec.externalName ?? ''} is an address, not a name` },
      ];
    }
    const isLost = target && view.optional(() => !view.get(Service, target.namespace, target.name));
    const text = `a DNS alias for ${service.spec.externalName ?? ''}, ${isLost ? 'which does not exist' : 'with no pods of its own'}`;
    // Nothing here says whether a name outside the cluster leads anywhere.
    return [{ label: 'Alias', status: isLost ? 'failed' : isLost === false ? 'ok' : 'untested', text }];
  }
  const parts = [
    () => readable(view, 'Selector', () => [selectorHop(view, service)]),
    () => readable(view, 'Endpoints', () => [endpointsHop(view, service)]),
    () => (selectorOf(service) ? readable(view, 'Pod port', () => portHops(view, service)) : []),
    () => meshHops(view, service),
  ];
  return view.each(parts, (part) => part()).flat();
}
