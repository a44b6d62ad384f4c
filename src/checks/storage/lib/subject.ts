import { consumersOf } from '../../../k8s/claims.ts';
import { PersistentVolumeClaim } from '../../../k8s/kinds/storage.ts';
import { isReady } from '../../../k8s/pods.ts';
import { ownersOf } from '../../../k8s/workload.ts';
import { objectSubject } from '../../../engine/object-subject.ts';

export const claims = objectSubject(PersistentVolumeClaim, {
  area: 'Storage',
  dependents: (view, claim) =>
    ownersOf(
      view,
      consumersOf(view, claim).filter((pod) => !isReady(pod)),
    ),
});
