import { byHand, deletePods, restartRisk } from '../../actions/index.ts';
import { callsOf, defineCheck, type Fault, fromProbe, groupBy, refKey, speedOf, unique } from '../../engine/index.ts';
import { behind, servicesCalledBy } from '../../facts/calls/called.ts';
import { ownThrottling } from '../../facts/calls/waits.ts';
import { isOwnLack } from '../../facts/containers/own-lack.ts';
import { startUpGrace } from '../../facts/network/port-survey.ts';
import { silentPortsOf } from '../../facts/network/silence.ts';
import { services } from '../../facts/subjects/services.ts';
import { GREETING_WAIT_MS } from '../../k8s/probes/network.ts';
import { controllerRefOf } from '../../k8s/workload.ts';
import { formatDuration, listOf } from '../../text/index.ts';

export const portSilent = defineCheck({
  id: 'service-port-silent',
  title: 'A server takes connections, and never answers',
  explanation: `The kernel opens the port for a program that is frozen, deadlocked or has no free thread, so a TCP check passes and
callers hang. The server is asked the harmless first question of its protocol, or its greeting is awaited. A sweep asks only
the servers of workloads that fail. A server that waits for its own callee is that callee's symptom.`,
  subject: services,
  aspect: 'availability',
  run(view, service) {
    const silent = silentPortsOf(view, service).filter(({ isTelling }) => isTelling);
    return view.each([...groupBy(silent, ({ owner }) => refKey(owner)).values()], (ports): Fault => {
      const [{ owner, pod, podPort, protocol }] = ports;
      const pods = unique(ports.map((each) => each.pod));
      const names = pods.map(({ metadata }) => metadata.name);
      const risk = protocol === 'HTTP' ? 'disruptive' : restartRisk(pod);
      const steps = [
        'Save its log and a dump of its threads first, if you want to know why',
        ...(risk === 'destructive' ? ['It has no persistent volume: what it holds is lost'] : []),
      ];
      const summary = `Replace ${pods.length > 1 ? 'the pods that hang' : 'the pod that hangs'}`;
      return {
        object: owner,
        severity: 'error',
        confidence: 'likely',
        summary: `It takes connections on port ${podPort} and never answers: it is frozen, or too busy`,
        evidence: [fromProbe(`${listOf(names)} gave no ${protocol} answer in ${formatDuration(GREETING_WAIT_MS)}`)],
        fixes: [
          controllerRefOf(pod)
            ? { summary, risk, steps, actions: [deletePods(owner.namespace, names)] }
            : byHand(summary, ...steps),
          byHand('Add a liveness probe that needs an answer, and not only an open port'),
        ],
        grace: startUpGrace(ports),
        dependsOn:
          protocol === 'HTTP'
            ? [callsOf(owner), speedOf(owner), ...behind(view, servicesCalledBy(view, pod))]
            : [{ ...callsOf(owner), accepts: ({ key }) => isOwnLack(key) }, ownThrottling(owner)],
      };
    });
  },
});
