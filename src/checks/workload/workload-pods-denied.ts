import { defineCheck } from '../../engine/index.ts';
import { refusalOf } from '../../facts/refused-creation.ts';
import { byHand, withRollout } from '../../fixes/index.ts';
import { clip } from '../../text/index.ts';
import { missingPods } from './lib/symptoms.ts';

const DENIALS: [RegExp, (name: string) => string][] = [
  [/admission webhook "([^"]+)" denied the request:?(.*)/s, (name) => `admission webhook ${name}`],
  [/ValidatingAdmissionPolicy '([^']+)'.*? denied request:?(.*)/s, (name) => `ValidatingAdmissionPolicy ${name}`],
  [/unable to validate against any (security context constraint|pod security policy):(.*)/s, (name) => `every ${name}`],
  [/(Pod) "[^"]*" is invalid:(.*)/s, () => 'the API server'],
];

export const podsDenied = defineCheck({
  id: 'workload-pods-denied',
  title: 'An admission webhook or policy denies the pods',
  explanation:
    "A webhook, a ValidatingAdmissionPolicy, an OpenShift security context constraint or the API server's own validation looks at each pod and refuses it, for the reason that is quoted. Change the pod to comply, or ask the policy's owner for an exception. A webhook that does not answer at all is another fault.",
  subject: missingPods,
  run(view, { workload, shortfall: { message, evidence } }) {
    for (const [words, describe] of DENIALS) {
      const [, name, reason = ''] = words.exec(message) ?? [];
      if (!name) continue;
      return withRollout(view, workload, [], {
        ...refusalOf(workload),
        summary: `No pod can be created: ${describe(name)} denies it: ${clip(reason.replace(/\s+/g, ' ').trim(), 160)}`,
        evidence,
        fixes: [byHand(`Change the pod template so that ${describe(name)} accepts it`)],
      });
    }
    return undefined;
  },
});
