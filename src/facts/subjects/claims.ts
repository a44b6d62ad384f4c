import { type Hop, objectSubject } from '../../engine/index.ts';
import { consumersOf } from '../../k8s/claims.ts';
import { PersistentVolumeClaim } from '../../k8s/kinds/index.ts';
import { describePods } from '../../k8s/pods.ts';
import { reserveHop } from '../numbers/reserve.ts';
import { claimReservesOf } from '../numbers/volumes.ts';
import { untested } from '../paths/service.ts';

function bindingHop({ spec, status }: PersistentVolumeClaim): Hop {
  const isBound = status?.phase === 'Bound';
  const size = status?.capacity?.storage;
  const text = isBound
    ? `to ${spec?.volumeName ?? 'a volume'}${size ? `, of ${size}` : ''}`
    : (status?.phase ?? 'Pending');
  return { label: 'Bound', status: isBound ? 'ok' : status?.phase === 'Lost' ? 'failed' : 'warning', text };
}

export const claims = objectSubject(PersistentVolumeClaim, {
  area: 'Storage',
  path(view, claim) {
    if (view.origin === 'manifests') return [];
    if (claim.status?.phase !== 'Bound') return [bindingHop(claim)];
    const running = consumersOf(view, claim).filter(({ status }) => status?.phase === 'Running');
    const use = claimReservesOf(view, claim).flatMap((reserve) =>
      reserveHop(reserve.unit === 'bytes' ? 'Space' : 'Inodes', reserve),
    );
    return [
      bindingHop(claim),
      running.length > 0
        ? { label: 'Mounted', status: 'ok', text: `by ${describePods(running)}` }
        : untested('Mounted', 'no running pod was seen to use it'),
      ...(use.length > 0 || running.length === 0 ? use : [untested('Space', 'no source gave its numbers')]),
    ];
  },
});
