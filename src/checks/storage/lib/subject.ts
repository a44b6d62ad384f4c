import { objectSubject } from '../../../engine/index.ts';
import { PersistentVolumeClaim } from '../../../k8s/kinds/index.ts';

export const claims = objectSubject(PersistentVolumeClaim, { area: 'Storage' });
