import { doctor, kubectl, kubectlOn } from '../fixes/commands.ts';
import type { AddOn } from './installed.ts';
import { describeRef, refOf } from '../engine/ref.ts';
import { desiredPods } from '../k8s/workload.ts';
import { availabilityOf, type Fault, type ProposedFix } from '../engine/check.ts';
import { fromObject } from '../engine/evidence.ts';

/** The fault of an add-on with no ready pod: a symptom of whatever is wrong with its workload. */
export function controllerDown(addOn: AddOn, consequence: string): Omit<Fault, 'severity'> {
  const object = refOf(addOn);
  const isScaledDown = addOn.kind !== 'DaemonSet' && desiredPods(addOn) === 0;
  const fix: ProposedFix = isScaledDown
    ? {
        summary: 'Start it again',
        risk: 'safe',
        commands: [kubectlOn(object, 'scale', '--replicas=1')],
        change: 'set replicas to 1',
      }
    : {
        summary: 'Find out why it has no ready pod',
        risk: 'safe',
        commands: [doctor(object.namespace, 'pod', `${object.kind.toLowerCase()}/${object.name}`)],
      };
  return {
    object,
    confidence: 'confirmed',
    summary: `${isScaledDown ? 'Scaled to zero' : 'No pod is ready'}, so ${consequence}`,
    evidence: [fromObject(`${describeRef(object)} has 0 of ${desiredPods(addOn) ?? 0} pods ready`)],
    fixes: [fix],
    // Being scaled to zero is the whole cause, and only here is it known to be a fault.
    ...(!isScaledDown && {
      dependsOn: [availabilityOf(object)],
      passOn: [fromObject(`While it is down, ${consequence}`)],
    }),
  };
}

export function readLog({ kind, metadata }: AddOn, name: string): ProposedFix {
  const target = `${kind.toLowerCase()}/${metadata.name}`;
  const command = kubectl(metadata.namespace, 'logs', target, '--all-containers', '--tail=100');
  return { summary: `Read the log of ${name}`, risk: 'safe', commands: [command] };
}
