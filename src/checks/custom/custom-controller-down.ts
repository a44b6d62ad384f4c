import { defineCheck, pluralName, refOf } from '../../engine/index.ts';
import { controllerDown } from '../../facts/add-on-down.ts';
import { downAmong } from '../../facts/custom/controller.ts';
import { customKindOf } from '../../facts/custom/kinds.ts';
import { MINUTE } from '../../text/index.ts';
import { unattended } from './lib/unattended.ts';

export const customControllerDown = defineCheck({
  id: 'custom-controller-down',
  title: 'The controller of a custom resource is not running',
  explanation:
    'An object has no status, or its status is about an earlier spec, and the operator or controller that goes by its API group ' +
    'has no ready pod. Nothing records which workload serves a kind, so this is likely, not proven. Where that workload has a ' +
    'fault, that is reported instead.',
  subject: unattended,
  run(view, { object, controllers, evidence, isDeclared, isBlank }) {
    const [down, kind] = [downAmong(controllers), customKindOf(view, object)];
    if (!down || !kind) return undefined;
    const fault = controllerDown(down, `nothing acts on ${pluralName(kind)}`);
    return {
      ...fault,
      severity: isDeclared ? 'error' : 'warning',
      confidence: 'likely',
      evidence: [...fault.evidence, ...evidence],
      affects: [refOf(object)],
      grace: isBlank ? { since: object.metadata.creationTimestamp, ms: MINUTE } : undefined,
    };
  },
});
