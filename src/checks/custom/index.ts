import type { Area } from '../../engine/index.ts';
import { conversionFailed, unlistedKinds } from './conversion-webhook-failed.ts';
import { customControllerDown } from './custom-controller-down.ts';
import { resourceDegraded } from './custom-resource-degraded.ts';
import { resourceFailed } from './custom-resource-failed.ts';
import { referenceMissing } from './custom-resource-reference-missing.ts';
import { resourceStuck } from './custom-resource-stuck.ts';
import { resourceUnattended } from './custom-resource-unattended.ts';
import { resourceWarning } from './custom-resource-warning.ts';
import { customResources } from './lib/subject.ts';

export const customArea: Area = {
  subjects: [customResources, unlistedKinds],
  checks: [
    referenceMissing,
    resourceFailed,
    resourceStuck,
    resourceDegraded,
    customControllerDown,
    resourceUnattended,
    resourceWarning,
    conversionFailed,
  ],
};
