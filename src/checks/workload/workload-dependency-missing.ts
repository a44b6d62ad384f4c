import { defineCheck, describeRef, fromLog, fromObject, only, qualifiedName, refKey } from '../../engine/index.ts';
import type { Fault, ProposedFix, View } from '../../engine/index.ts';
import { servicesMeant } from '../../facts/meant-service.ts';
import { byHand, kubectl, withRollout } from '../../fixes/index.ts';
import { Service } from '../../k8s/kinds/index.ts';
import { replaceHost } from '../../k8s/named-hosts.ts';
import { describePods } from '../../k8s/pods.ts';
import type { Workload } from '../../k8s/workload.ts';
import { listOf } from '../../text/index.ts';
import { isUnresolved, networkFailure, ownCalls, peersOf, type Peer } from './lib/peers.ts';
import { rewriteAddress } from './lib/rewrite-settings.ts';
import { failingContainers } from './lib/symptoms.ts';
import { faultOf, named, startingGrace, type Trouble } from './lib/trouble.ts';

/** The Services that may have been meant, and the names that reach them: a near name, or this one elsewhere. */
function meant(view: View, { host, ref }: Peer): { service: Service; host: string }[] {
  const label = new RegExp(`(?<=^|\\.)${ref.name}(?=\\.|$)`);
  return servicesMeant(view, ref).map((service) => {
    const { name, namespace = '' } = service.metadata;
    return { service, host: namespace === ref.namespace ? host.replace(label, name) : `${name}.${namespace}` };
  });
}

function missingService(view: View, workload: Workload, trouble: Trouble, peer: Peer) {
  const { host, ref } = peer;
  const candidates = meant(view, peer);
  const right = only(candidates);
  const absent = fromObject(`there is no Service ${ref.name} in ${ref.namespace ?? ''}`);
  if (!right) {
    return {
      summary: `${named(trouble)} needs ${host}, but ${describeRef(ref)} does not exist`,
      evidence: [
        absent,
        ...(candidates.length > 0
          ? [
              fromObject(
                `other namespaces have one: ${listOf(
                  candidates.map((each) => each.host),
                  5,
                )}`,
              ),
            ]
          : []),
      ],
      fixes: [byHand(`Create ${describeRef(ref)}, or correct the name ${host}`)],
    };
  }
  const { name, namespace = '' } = right.service.metadata;
  const isElsewhere = namespace !== ref.namespace;
  const summary = `Use ${right.host} in place of ${host}`;
  const target = `--external-name=${name}.${namespace}.svc.cluster.local`;
  const alias: ProposedFix = {
    summary: `Make ${host} another name for ${right.host}`,
    risk: 'safe',
    commands: [kubectl(ref.namespace, 'create', 'service', 'externalname', ref.name, target)],
  };
  const edit = rewriteAddress(view, workload, trouble, { host }, summary, (text) =>
    replaceHost(text, host, right.host),
  );
  return {
    summary: isElsewhere
      ? `${named(trouble)} needs ${host}, but that Service is in namespace ${namespace}`
      : `${named(trouble)} needs ${host}, but the Service is named ${name}`,
    evidence: [absent, fromObject(`Service ${qualifiedName(right.service.metadata)} exists`)],
    fixes: edit ? [edit] : [alias, byHand(`${summary}, wherever the container is given it`)],
  };
}

function missingPort(view: View, workload: Workload, trouble: Trouble, { host, port, ref, service }: Peer) {
  const { ports = [], clusterIP, type } = service?.spec ?? {};
  // These names lead straight to pods or hosts, on any port.
  if (!port || clusterIP === 'None' || type === 'ExternalName' || ports.some((each) => each.port === port)) return;
  const right = (ports.find(({ targetPort }) => targetPort === port) ?? only(ports))?.port;
  const summary = `Use port ${right ?? 'a port'} of ${host} in place of ${port}`;
  const rewrite = (text: string) => {
    return text === String(port)
      ? String(right)
      : text.replace(new RegExp(`(\\b${ref.name}[\\w.-]*[: /])${port}\\b`, 'g'), `$1${right}`);
  };
  const offered = listOf(ports.map((each) => each.port));
  return {
    summary: `${named(trouble)} dials ${host}:${port}, but that Service has only port ${offered}`,
    evidence: [fromObject(`${describeRef(ref)} has port ${offered}`)],
    fixes: [
      (right === undefined ? undefined : rewriteAddress(view, workload, trouble, { host, port }, summary, rewrite)) ??
        byHand(`Dial port ${offered}, or add port ${port} to ${describeRef(ref)}`),
    ],
  };
}

export const dependencyMissing = defineCheck({
  id: 'workload-dependency-missing',
  title: 'A container needs a Service, or a port of one, that does not exist',
  explanation:
    'A container crashes, stays unready or waits because the address in its log or command leads nowhere: no Service has that name, the Service is in another namespace, or it lacks the port. Correct the address, or create the Service. Where the Service exists and is broken, the fault is reported there instead.',
  subject: failingContainers,
  run(view, { workload, trouble }) {
    if (trouble.problem === 'waiting') return undefined;
    for (const peer of peersOf(view, trouble).filter(({ isDialled }) => isDialled)) {
      // A name that was refused or timed out did resolve, to something outside the cluster.
      if (!peer.service && networkFailure(view, trouble) && !isUnresolved(view, trouble)) continue;
      const found = peer.service
        ? missingPort(view, workload, trouble, peer)
        : missingService(view, workload, trouble, peer);
      if (!found) continue;
      const dials = fromObject(
        `${describePods(trouble.pods)}: the command of ${trouble.container.name} names ${peer.host}`,
      );
      const fault: Fault = {
        ...faultOf(workload, trouble),
        ...found,
        key: peer.host,
        shared: { cause: [refKey(peer.ref), peer.service && peer.port].join() },
        confidence: 'likely',
        dependsOn: ownCalls(trouble),
        evidence: [peer.line ? fromLog(peer.line) : dials, ...found.evidence],
        ...(trouble.problem !== 'crashing' && { grace: startingGrace(trouble.pods) }),
      };
      return withRollout(view, workload, trouble.pods, fault);
    }
    return undefined;
  },
});
