import { availabilityOf, refOf, type View } from '../../../engine/index.ts';
import { isDefaultClass } from '../../../k8s/claims.ts';
import { PersistentVolumeClaim, StorageClass } from '../../../k8s/kinds/index.ts';
import { ageOf, count, listOf } from '../../../text/index.ts';
import type { Line } from './line.ts';
import type { Requirements } from './requirements.ts';

/** The named class, or the default one. Of several defaults, Kubernetes takes the newest. */
export function chosenClass(view: View, { storageClass }: Requirements): StorageClass | undefined {
  const age = ({ metadata }: StorageClass) => ageOf(metadata.creationTimestamp, view.now);
  return view
    .list(StorageClass)
    .filter((each) => (storageClass ? each.metadata.name === storageClass : isDefaultClass(each)))
    .sort((a, b) => age(a) - age(b))[0];
}

export function pendingClaims(view: View, namespace: string): PersistentVolumeClaim[] {
  return view.held(PersistentVolumeClaim, { namespace }).filter(({ status }) => status?.phase === 'Pending');
}

export function claimsLine(view: View, { namespace }: Requirements): Line | undefined {
  const pending = pendingClaims(view, namespace);
  if (pending.length === 0) return undefined;
  const names = listOf(pending.map(({ metadata }) => metadata.name));
  return {
    state: ['warning', `${count(pending.length, 'claim')} Pending here: ${names}`],
    follow: pending.map((claim) => availabilityOf(refOf(claim))),
  };
}
