import { kubectl, scale } from '../actions/index.ts';
import {
  availabilityOf,
  describeRef,
  doctor,
  fromObject,
  refOf,
  typeAndName,
  type Fault,
  type ProposedFix,
} from '../engine/index.ts';
import { desiredPods } from '../k8s/workload.ts';
import type { AddOn } from './installed.ts';

/** The fault of an add-on with no ready pod: a symptom of whatever is wrong with its workload. */
export function controllerDown(addOn: AddOn, consequence: string): Omit<Fault, 'severity'> {
  const object = refOf(addOn);
  const isScaledDown = addOn.kind !== 'DaemonSet' && desiredPods(addOn) === 0;
  const fix: ProposedFix = isScaledDown
    ? {
        summary: 'Start it again',
        risk: 'disruptive',
        actions: [scale(object, 1)],
        change: 'set replicas to 1',
      }
    : {
        summary: 'Find out why it has no ready pod',
        actions: [doctor(object.namespace, 'pod', typeAndName(object))],
      };
  return {
    object,
    confidence: 'confirmed',
    summary: `${isScaledDown ? 'It is scaled to zero' : 'No pod is ready'}, so ${consequence}`,
    evidence: [fromObject(`${describeRef(object)} has 0 of ${desiredPods(addOn) ?? 0} pods ready`)],
    fixes: [fix],
    // Being scaled to zero is the whole cause, and only here is it known to be a fault.
    ...(!isScaledDown && {
      dependsOn: [availabilityOf(object)],
      passOn: [fromObject(`While it is down, ${consequence}`)],
    }),
  };
}

export function readLog(addOn: AddOn, name: string): ProposedFix {
  const command = kubectl(
    addOn.metadata.namespace,
    'logs',
    typeAndName(refOf(addOn)),
    '--all-containers',
    '--tail=100',
  );
  return { summary: `Read the log of ${name}`, actions: [command] };
}
