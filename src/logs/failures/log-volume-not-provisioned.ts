import { doctor } from '../../engine/index.ts';
import { PROVISIONING_ERRORS } from '../../vendors/storage-errors.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';
import { withInnerCause } from './lib/inner-cause.ts';

export const volumeNotProvisioned: KnownFailure = {
  id: 'log-volume-not-provisioned',
  title: 'A claim gets no volume',
  explanation:
    'Its StorageClass is missing, or the provisioner is not running or fails. Its pods stay Pending, and an installer that waits for them hangs.',
  signs: [
    ['failed to provision volume', re`with StorageClass "${named('storageClass')}`],
    ['storageclass.storage.k8s.io', re`k8s\.io "${named('storageClass')}" not found`],
    ['waiting for a volume to be created'],
    ['no persistent volumes available for this claim'],
  ],
  recovery: [['successfully provisioned volume']],
  advise: ({ storageClass }, seen) => ({
    confidence: storageClass ? 'confirmed' : 'likely',
    ...withInnerCause(
      `A claim gets no volume${storageClass ? ` from StorageClass ${storageClass}` : ''}`,
      seen,
      PROVISIONING_ERRORS,
      'Give the claim a StorageClass that exists, and check that its provisioner runs',
    ),
    confirm: doctor(undefined, 'preflight', '--probe', 'deep'),
  }),
};
