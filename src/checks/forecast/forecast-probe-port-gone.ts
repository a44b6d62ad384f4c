import { byHand } from '../../actions/index.ts';
import { defineCheck, type Fault, fromObject, type KubeObject, type ObjectChange } from '../../engine/index.ts';
import { isController } from '../../k8s/workload.ts';
import type { PodTemplate } from '../../k8s/kinds/index.ts';
import { declaredPorts, describePort } from '../../k8s/network/ports.ts';
import { runningContainers } from '../../k8s/pods.ts';
import { listOf } from '../../text/index.ts';
import { objectChanges } from './lib/subject.ts';

function* judge({ target, before, after }: ObjectChange): Iterable<Fault> {
  const templateOf = (object: KubeObject | undefined) =>
    (isController(object) ? object.spec?.template : undefined) ?? {};
  const [old, template] = [templateOf(before), templateOf(after)];
  const numbersOf = (each: PodTemplate) => declaredPorts(each).map(({ containerPort }) => containerPort);
  for (const container of runningContainers(template)) {
    const { name, ports = [], startupProbe, readinessProbe, livenessProbe } = container;
    const [port] = [startupProbe, readinessProbe, livenessProbe]
      .flatMap((probe) => (probe?.httpGet ?? probe?.tcpSocket)?.port ?? [])
      .filter((each) =>
        typeof each === 'string'
          ? !ports.some((own) => own.name === each)
          : ports.length > 0 && numbersOf(old).includes(each) && !numbersOf(template).includes(each),
      );
    if (port === undefined) continue;
    yield {
      object: target,
      key: name,
      when: 'during-rollout',
      severity: 'error',
      confidence: typeof port === 'string' ? 'confirmed' : 'likely',
      summary: `The new pods would fail their probes: container ${name} is probed on port ${port}, which it would not have`,
      evidence: [fromObject(`container ${name} would declare ${listOf(ports.map(describePort)) || 'no port'}`)],
      affects: [target],
      fixes: [byHand('Move the probes along with the port')],
    };
  }
}

export const probePortGone = defineCheck({
  id: 'forecast-probe-port-gone',
  title: 'A probe would ask a port that the container no longer has',
  explanation: `The change renames or moves a container's port, and leaves a probe on the old one, so the new pods never become ready. A
    number that was never declared is no fault, as a program may listen on it all the same.`,
  subject: objectChanges,
  aspect: 'upkeep',
  onManifests: true,
  run: (_view, { objects, isMade }) =>
    objects.flatMap((change) =>
      isMade && !change.refusal && (change.rollsOut || !change.before) ? [...judge(change)] : [],
    ),
});
