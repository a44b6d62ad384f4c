import { describeRef, getOrAdd, isDefined, matchesSelector, refKey } from '../engine/index.ts';
import type { LabelSelector, Ref } from '../engine/index.ts';
import { driftFault } from './checks/federation-drift.ts';
import { memberNotReadyFaults } from './checks/federation-member-not-ready.ts';
import { missingFault } from './checks/federation-object-missing.ts';
import { perClusterNote } from './checks/federation-per-cluster-values.ts';
import { propagationFaults } from './checks/federation-propagation-failed.ts';
import { staticIpFault } from './checks/federation-waits-for-static-ip.ts';
import { compare } from './compare.ts';
import type { FleetFault } from './fault.ts';
import { namesakesOf, type Namesakes } from './fleet.ts';
import type { Delivery } from './hubs/hub.ts';
import { whyLeftOut } from './left-out.ts';
import type { Member } from './member.ts';

export interface Focus {
  /** Only objects of this name, and of this kind if one is given. */
  target?: { kind?: string; name: string };
  selector?: LabelSelector;
  allNamespaces: boolean;
  baseline?: string;
  isIgnoredKey: (key: string) => boolean;
}

export interface Examined {
  faults: FleetFault[];
  compared: Namesakes[];
  /** How many objects a hub reported on. */
  deliveries: number;
  /** Differences and objects that were left out, each with its reason. */
  ignored: string[];
  /** By annotation, the objects in which it holds a credential. */
  masked: Map<string, Ref[]>;
}

export function examine(members: readonly Member[], focus: Focus): Examined {
  const { target, selector } = focus;
  const isNamed = ({ kind, name }: Ref) => !target || (name === target.name && kind === (target.kind ?? kind));
  // One matching copy brings in the rest: a label may be what is missing from them.
  const chosen = namesakesOf(members, focus.baseline).filter(
    ({ ref, copies }) =>
      isNamed(ref) && (!selector || copies.some(({ object }) => matchesSelector(object.metadata.labels, selector))),
  );
  const chosenKeys = new Set(chosen.map(({ ref }) => refKey(ref)));
  const isChosen = ({ delivered, record }: Delivery) =>
    isNamed(delivered) &&
    (!selector || chosenKeys.has(refKey(delivered)) || matchesSelector(record.metadata.labels, selector));

  const found: Examined = { faults: [], compared: [], deliveries: 0, ignored: [], masked: new Map() };
  const stalled = new Set<string>();
  for (const member of members) {
    for (const whole of member.hubs) {
      const hub = { ...whole, deliveries: whole.deliveries.filter(isChosen) };
      found.deliveries += hub.deliveries.length;
      found.faults = [...found.faults, ...memberNotReadyFaults(member, hub), ...propagationFaults(member, hub)];
      for (const { delivered, obstacles } of hub.deliveries) if (obstacles.length > 0) stalled.add(refKey(delivered));
    }
  }

  for (const namesakes of chosen) {
    const { ref } = namesakes;
    const why = stalled.has(refKey(ref))
      ? 'its hub has not propagated it yet'
      : whyLeftOut(namesakes, !focus.allNamespaces || target !== undefined);
    if (why) {
      found.ignored.push(`${describeRef(ref)}: ${why}`);
      continue;
    }
    const { drifts, perCluster, ignored, masked } = compare(namesakes, focus.isIgnoredKey);
    const absence = staticIpFault(namesakes) ?? missingFault(namesakes);
    found.faults.push(
      ...[driftFault(namesakes, drifts), absence, perClusterNote(namesakes, perCluster)].filter(isDefined),
    );
    found.compared.push(namesakes);
    found.ignored.push(...ignored.map(({ key, why: reason }) => `${describeRef(ref)}: ${key}: ${reason}`));
    for (const key of masked) getOrAdd(found.masked, key, () => []).push(ref);
  }
  return found;
}
